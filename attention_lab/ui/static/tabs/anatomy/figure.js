/** A model as boxes and arrows, in the manner of the paper's figure 1. Data flows upwards. */
/** @import { ComponentChildren } from "../../vendor/preact.js" */
import { classes } from "../../core/hooks.js";
import { html } from "../../vendor/preact.js";

/** @typedef {number[][]} Points */
/** A box, by its middle and height in the figure's units. @typedef {{id: string, name: string, hue: string, x: number, y: number, tall: number, notes?: string[]}} Laid */
/** @typedef {{points: Points, style?: string}} Line */
/** The frame around what is repeated. Its name stands on `side`: -1 or 1. @typedef {{x: number, top: number, foot: number, side: number, name: string}} Frame */
/** @typedef {{width: number, height: number, boxes: Laid[], lines: Line[], frames: Frame[]}} Layout */

export const [HALF_BOX, HALF_FRAME] = [70, 94];

/** @param {Laid} laid */
export const topOf = ({ y, tall }) => y - tall / 2;
/** @param {Laid} laid */
export const footOf = ({ y, tall }) => y + tall / 2;

/** Returns a line through points that are given as x, y, x, y… @param {number[]} numbers @returns {Line} */
export const through = (numbers, style = "") => ({
  points: numbers.flatMap((x, index) => (index % 2 ? [] : [[x, numbers[index + 1]]])),
  style,
});

/** Returns the residual path, from `fork` on the main line round to the side of `sum`. @param {number} fork @param {Laid} sum */
export function shortcut(fork, { x, y }, side = -1) {
  const outside = x + side * (HALF_BOX + 16);
  return through([x, fork, outside, fork, outside, y, x + side * HALF_BOX, y]);
}

/** Returns a branch from the height `from` into the foot of a box, `aside` from its middle. @param {number} from @param {Laid} laid @param {number} aside */
export function branch(from, laid, aside) {
  const [{ x }, foot] = [laid, footOf(laid)];
  return through([x, from, x, foot + 13, x + aside, foot + 13, x + aside, foot]);
}

/** @param {Pick<Layout, "width" | "height">} layout @param {number} x @param {number} y */
export const position = ({ width, height }, x, y) => ({ left: `${(100 * x) / width}%`, top: `${(100 * y) / height}%` });

/** A line with rounded corners, and unless it is "plain" an arrowhead. @param {Line} props */
function Arrow({ points, style }) {
  /** @type {(from: number[], to: number[], length: number) => number[]} */
  const towards = (from, to, length) => from.map((each, axis) => each + length * Math.sign(to[axis] - each));
  const [start, end] = [points[0], points[points.length - 1]];
  const corners = points
    .slice(1, -1)
    .map((at, index) => `L${towards(at, points[index], 4)}Q${at} ${towards(at, points[index + 2], 4)}`);
  const [x, y] = towards(end, points[points.length - 2], 6);
  const [dx, dy] = [(y - end[1]) * 0.6, (x - end[0]) * 0.6];
  return html`<g class=${style}>
    <path d="M${start}${corners.join("")}L${end}" />
    ${style !== "plain" && html`<polygon points="${end} ${x + dx},${y + dy} ${x - dx},${y - dy}" />`}
  </g>`;
}

/**
 * With no `onPick` the boxes are no buttons. `flowing` names the style of the lines that are in use.
 * @param {{layout: Layout, lit: string[], onPick?: (id: string) => void, flowing?: string, children?: ComponentChildren}} props
 */
export function Figure({ layout, lit, onPick, flowing, children }) {
  const { width, height, boxes, lines, frames } = layout;
  /** @param {Frame} frame */
  function framed({ x, top, foot, side, name }) {
    const middle = [x + side * (HALF_FRAME + 10) + 5, (top + foot) / 2];
    return html`
      <rect x=${x - HALF_FRAME} y=${top} width=${2 * HALF_FRAME} height=${foot - top} rx="12" />
      <text class="repeated" transform="translate(${middle}) rotate(-90)">${name}</text>`;
  }
  /** @param {Laid} laid */
  function box({ id, name, hue, x, y, tall }) {
    const style = {
      ...position(layout, x, y),
      width: `${(200 * HALF_BOX) / width}%`,
      height: `${(100 * tall) / height}%`,
    };
    const pressing = onPick && { type: "button", "aria-pressed": lit.includes(id), onClick: () => onPick(id) };
    return html`<${onPick ? "button" : "div"} key=${id} class=${classes("box", lit.includes(id) && "picked")} data-id=${id}
      data-hue=${hue} style=${style} ...${pressing}>${name}<//>`;
  }
  const notes = boxes.flatMap(({ x, y, notes = [] }) =>
    notes.map(
      (note, index) => html`<text x=${x + HALF_FRAME + 6} y=${y + 12 + 15 * (index - notes.length / 2)}>${note}</text>`,
    ),
  );
  return html`<div class="diagram" data-flowing=${flowing} style=${{ "--width": width, "--height": height }}>
    <svg viewBox="0 0 ${width} ${height}" preserveAspectRatio="none">
      ${frames.map(framed)}${lines.map((line) => html`<${Arrow} ...${line} />`)}${notes}
    </svg>
    ${boxes.map(box)}${children}
  </div>`;
}
