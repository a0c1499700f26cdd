/** Zooming in on a map with too many tokens to label: a window on it, and two sliders that move the window. */
/** @import { Along, CellAt, Matrix } from "../../core/types.js" */
/** @import { Box } from "./layout.js" */

import { clamped, range } from "../../core/arrays.js";
import { lengthOf } from "../../core/matrices.js";
import { say } from "../../core/settings.js";
import { html } from "../../vendor/preact.js";

/** @typedef {{start: number, count: number, spare: number}} Span which rows or columns show, and how many do not */

/** @param {Along} axis @param {Span} span */
const sliced = (axis, { start, count }) =>
  "groups" in axis ? { ...axis, groups: axis.groups.slice(start, start + count) } : axis;

/** @param {Matrix} matrix @param {Span[]} spans @returns {Matrix} */
function cropped(matrix, [rows, columns]) {
  const starts = range(rows.count).map((row) => (rows.start + row) * lengthOf(matrix.columns) + columns.start);
  /** @param {Matrix["values"]} cells */
  const cut = (cells) =>
    Float32Array.from(starts.flatMap((start) => [...cells.subarray(start, start + columns.count)]));
  return {
    ...matrix,
    rows: sliced(matrix.rows, rows),
    columns: sliced(matrix.columns, columns),
    values: cut(matrix.values),
    mask: matrix.mask && cut(matrix.mask),
    partly: matrix.partly && cut(matrix.partly),
  };
}

/** Returns the part of `matrix` around `centre` that fits with every label. @param {Matrix} matrix @param {Box} box @param {CellAt} centre */
export function windowOn(matrix, { fitting }, centre) {
  const spans = [matrix.rows, matrix.columns].map((axis, at) => {
    const count = "groups" in axis ? Math.min(fitting[at], lengthOf(axis)) : axis.count;
    const spare = lengthOf(axis) - count;
    return { count, spare, start: clamped(centre[at] - (count >> 1), 0, spare) };
  });
  return { matrix: cropped(matrix, spans), spans };
}

/** @param {Span} span */
export const spanText = ({ start, count }) => `${start}–${start + count - 1}`;

/** @param {{spans: Span[], onMove: (centre: number[]) => void}} props */
export function WindowSliders({ spans, onMove }) {
  const centre = spans.map(({ start, count }) => start + (count >> 1));
  const sliders = ["rows", "columns"].map((name, at) => {
    const { count, spare } = spans[at];
    /** @param {{currentTarget: HTMLInputElement}} event */
    const move = ({ currentTarget }) => onMove(centre.with(at, currentTarget.valueAsNumber));
    return html`
      <label class="slider" hidden=${!spare}>
        <span>${say(`heatmap.${name}`)}</span>
        <input type="range" aria-label=${say(`heatmap.${name}`)} min=${count >> 1} max=${(count >> 1) + spare} value=${centre[at]} onInput=${move} />
        <output>${spanText(spans[at])}</output>
      </label>`;
  });
  return html`<div class="row window">${sliders}</div>`;
}
