/** A model as boxes and arrows, in the manner of the paper's figure 1. Data flows upwards from y = 0, so y is negative. */
/** @import { ComponentChildren } from "../../vendor/preact.js" */
import { classes } from "../../core/hooks.js";
import { html } from "../../vendor/preact.js";

/**
 * One box of a stack. It is `repeated` in every layer. A sum's shortcut `skips` that many boxes under it.
 * `forks` says which of its three inputs, from -1 to 1, come from the box below: attention has several.
 * @typedef {{id: string, name: string, hue: string, repeated: boolean, skips?: number, forks?: number[], notes?: string[]}} Block
 */
/** @typedef {Block & {x: number, top: number, foot: number}} Laid */
/** @typedef {{points: number[][], style?: string}} Line */
/** The frame around what is repeated. Its name stands on `side`: -1 or 1. @typedef {{x: number, top: number, foot: number, side: number, name: string}} Frame */
/** @typedef {{width: number, height: number, boxes: Laid[], lines: Line[], frames: Frame[]}} Layout */

export const [HALF_BOX, HALF_FRAME] = [70, 94];
/** The room under a box: the usual, and more for a fork into Q, K and V, a shortcut's start, or the frame's edge. */
const [GAP, FORK, SHORTCUT, EDGE] = [12, 11, 7, 8];

/** Returns a line through points that are given as x, y, x, y… @param {number[]} numbers @returns {Line} */
export const through = (numbers, style = "") => ({
  points: numbers.flatMap((x, index) => (index % 2 ? [] : [[x, numbers[index + 1]]])),
  style,
});

/** @param {Laid} box */
export const middleOf = ({ top, foot }) => (top + foot) / 2;

/** Returns the height at which a shortcut leaves the way up, under that box. @param {Laid} box */
const startUnder = ({ foot, forks }) => foot + GAP + (forks ? FORK : 0);

/**
 * Stands blocks on each other at `x`, with the lines between them. Shortcuts and the frame's name go on `side`.
 * @param {Block[]} blocks from the bottom up @param {number} x @param {number} side @param {string} name
 */
export function stacked(blocks, x, side, name) {
  const skipped = blocks.flatMap(({ skips }, index) => (skips ? [index - skips] : []));
  let top = GAP - 2;
  const boxes = blocks.map((block, index) => {
    const atEdge = index > 0 && block.repeated !== blocks[index - 1].repeated;
    const foot = top - GAP - (block.forks ? FORK : 0) - (skipped.includes(index) ? SHORTCUT : 0) - (atEdge ? EDGE : 0);
    top = foot - (block.hue === "add" ? 18 : block.name.length > 17 ? 36 : 23);
    return { ...block, x, top, foot };
  });
  const lines = boxes.slice(1).flatMap((box, below) => {
    const { foot, forks, skips } = box;
    const from = boxes[below].top;
    if (forks) return forks.map((at) => through([x, from, x, foot + 13, x + 44 * at, foot + 13, x + 44 * at, foot]));
    const up = through([x, from, x, foot]);
    if (!skips) return [up];
    const start = startUnder(boxes[below + 1 - skips]);
    const end = middleOf(box);
    const outside = x + side * (HALF_BOX + 16);
    return [up, through([x, start, outside, start, outside, end, x + side * HALF_BOX, end])];
  });
  const layer = boxes.filter(({ repeated }) => repeated);
  const frame = { x, side, name, top: layer[layer.length - 1].top - 7, foot: startUnder(layer[0]) + 7 };
  return { height: 2 - top, boxes, lines, frames: [frame] };
}

/** @param {Layout} layout @param {number} x @param {number} y */
export const position = ({ width, height }, x, y) => ({
  left: `${(100 * x) / width}%`,
  bottom: `${(-100 * y) / height}%`,
});

/** A line with rounded corners and an arrowhead. @param {Line} props */
function Arrow({ points, style }) {
  /** @type {(from: number[], to: number[], length: number) => number[]} */
  const towards = (from, to, length) => from.map((each, axis) => each + length * Math.sign(to[axis] - each));
  const end = points[points.length - 1];
  const corners = points
    .slice(1, -1)
    .map((at, index) => `L${towards(at, points[index], 4)}Q${at} ${towards(at, points[index + 2], 4)}`);
  const [x, y] = towards(end, points[points.length - 2], 6);
  const [dx, dy] = [(y - end[1]) * 0.6, (x - end[0]) * 0.6];
  return html`
    <g class=${style}>
      <path d="M${points[0]}${corners.join("")}L${end}" /><polygon points="${end} ${x + dx},${y + dy} ${x - dx},${y - dy}" />
    </g>`;
}

/** @param {Frame} frame */
const framed = ({ x, top, foot, side, name }) => html`
  <rect x=${x - HALF_FRAME} y=${top} width=${2 * HALF_FRAME} height=${foot - top} rx="12" />
  <text class="repeated" transform="translate(${x + side * (HALF_FRAME + 10) + 5} ${(top + foot) / 2}) rotate(-90)">${name}</text>`;

/** @param {Laid} box */
const notesBeside = ({ x, top, foot, notes = [] }) =>
  notes.map(
    (note, index) =>
      html`<text x=${x + HALF_FRAME + 6} y=${(top + foot) / 2 + 12 + 15 * (index - notes.length / 2)}>${note}</text>`,
  );

/**
 * With no `onPick` the boxes are no buttons. `flowing` names the style of the lines that are in use.
 * @param {{layout: Layout, lit: string[], onPick?: (id: string) => void, flowing?: string, children?: ComponentChildren}} props
 */
export function Figure({ layout, lit, onPick, flowing, children }) {
  const { width, height, boxes, lines, frames } = layout;
  /** @param {Laid} laid */
  function box(laid) {
    const { id, name, hue, x, top, foot } = laid;
    const size = { width: `${(200 * HALF_BOX) / width}%`, height: `${(100 * (foot - top)) / height}%` };
    const pressing = onPick && { type: "button", "aria-pressed": lit.includes(id), onClick: () => onPick(id) };
    return html`
      <${onPick ? "button" : "div"} key=${id} class=${classes("box", lit.includes(id) && "picked")} data-id=${id} data-hue=${hue}
        style=${{ ...position(layout, x, middleOf(laid)), ...size }} ...${pressing}>${name}<//>`;
  }
  return html`
    <div class="diagram" data-flowing=${flowing} style=${{ "--width": width, "--height": height }}>
      <svg viewBox="0 ${-height} ${width} ${height}" preserveAspectRatio="none">
        ${frames.map(framed)}${lines.map((line) => html`<${Arrow} ...${line} />`)}${boxes.map(notesBeside)}
      </svg>
      ${boxes.map(box)}${children}
    </div>`;
}
