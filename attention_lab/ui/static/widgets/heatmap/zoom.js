/** Zooming in on a map with too many tokens to label: a window on it, and two sliders that move the window. */
/** @import { Axis } from "../../core/api.js" */
/** @import { CellAt, Matrix, Numbered } from "../../core/types.js" */
/** @import { Box } from "./layout.js" */

import { clamped } from "../../core/arrays.js";
import { lengthOf } from "../../core/matrices.js";
import { say } from "../../core/settings.js";
import { html } from "../../vendor/preact.js";

/** @param {Axis | Numbered} axis @param {number} start @param {number} count */
const sliced = (axis, start, count) =>
  "groups" in axis ? { ...axis, groups: axis.groups.slice(start, start + count) } : axis;

/** @param {Matrix} matrix @param {number[]} starts @param {number[]} counts @returns {Matrix} */
function cropped(matrix, [top, left], [down, across]) {
  const width = lengthOf(matrix.columns);
  /** @param {ArrayLike<number>} cells */
  const cut = (cells) =>
    Float32Array.from(
      { length: down * across },
      (_, cell) => cells[(top + Math.floor(cell / across)) * width + left + (cell % across)],
    );
  return {
    ...matrix,
    rows: sliced(matrix.rows, top, down),
    columns: sliced(matrix.columns, left, across),
    values: cut(matrix.values),
    mask: matrix.mask && cut(matrix.mask),
    partly: matrix.partly && cut(matrix.partly),
  };
}

/** @typedef {{start: number, count: number, spare: number}} Span which rows or columns show, and how many do not */

/** The part of `matrix` around `centre` that fits with every label. @param {Matrix} matrix @param {Box} box @param {CellAt} centre */
export function windowOn(matrix, { fitting }, centre) {
  const spans = [matrix.rows, matrix.columns].map((axis, at) => {
    const count = "groups" in axis ? Math.min(fitting[at], lengthOf(axis)) : axis.count;
    const spare = lengthOf(axis) - count;
    return { count, spare, start: clamped(centre[at] - (count >> 1), 0, spare) };
  });
  const [starts, counts] = [spans.map(({ start }) => start), spans.map(({ count }) => count)];
  return { matrix: cropped(matrix, starts, counts), spans };
}

/** @param {Span} span */
export const spanText = ({ start, count }) => `${start}–${start + count - 1}`;

/** @param {{spans: Span[], onMove: (centre: number[]) => void}} props */
export function WindowSliders({ spans, onMove }) {
  const centre = spans.map(({ start, count }) => start + (count >> 1));
  const sliders = ["rows", "columns"].map((name, at) => {
    const [half, { spare }] = [spans[at].count >> 1, spans[at]];
    /** @param {{currentTarget: HTMLInputElement}} event */
    const move = ({ currentTarget }) => onMove(centre.with(at, currentTarget.valueAsNumber));
    return html`
      <label class="slider" hidden=${!spare}>
        <span>${say(`heatmap.${name}`)}</span>
        <input type="range" aria-label=${say(`heatmap.${name}`)} min=${half} max=${half + spare} value=${centre[at]} onInput=${move} />
        <output>${spanText(spans[at])}</output>
      </label>`;
  });
  return html`<div class="row window">${sliders}</div>`;
}
