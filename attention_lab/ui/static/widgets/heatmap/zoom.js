/** Zooming in on a map with too many tokens to label: a window on it, and two sliders that move the window. */
/** @import { Axis } from "../../core/api.js" */
/** @import { CellAt, Matrix, Numbered, Page } from "../../core/types.js" */
/** @import { Box } from "./layout.js" */

import { clamped } from "../../core/arrays.js";
import { h, showIf } from "../../core/dom.js";
import { lengthOf } from "../../core/matrices.js";
import { say } from "../../core/settings.js";
import { html } from "../../vendor/preact.js";
import { toggle } from "../controls.js";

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

/** @param {Page} page @param {string} id of this map among its `zooms` @param {() => void} onChange */
export function zoomWindow(page, id, onChange) {
  /** The zoom opens on the cell that was last clicked. @type {CellAt} */
  let aimed = [0, 0];
  /** @param {CellAt | null} centre */
  function move(centre) {
    page.zooms = { ...page.zooms, [id]: centre };
    onChange();
  }
  const zoom = toggle(say("heatmap.zoom"), (on) => move(on ? aimed : null));
  const sliders = ["rows", "columns"].map((name) => {
    const [input, shown] = [h("input", { type: "range", ariaLabel: say(`heatmap.${name}`) }), h("output")];
    return { element: h("label.slider", h("span", say(`heatmap.${name}`)), input, shown), input, shown };
  });
  const controls = h(".row.window", sliders);
  controls.oninput = () => move([sliders[0].input.valueAsNumber, sliders[1].input.valueAsNumber]);
  showIf(false, zoom, controls);

  /**
   * The part of `matrix` that fits; or all of it, if there is no zoom or no need.
   * @param {Matrix} matrix @param {Box} box
   */
  function crop(matrix, { crowded, fitting }) {
    const centre = crowded && page.zooms?.[id];
    zoom.set(Boolean(centre));
    showIf(crowded, zoom);
    showIf(Boolean(centre), controls);
    if (!centre) return matrix;
    const axes = [matrix.rows, matrix.columns];
    const counts = axes.map((axis, at) => ("groups" in axis ? Math.min(fitting[at], lengthOf(axis)) : axis.count));
    const starts = axes.map((axis, at) => {
      const [half, spare] = [counts[at] >> 1, lengthOf(axis) - counts[at]];
      const start = clamped(centre[at] - half, 0, spare);
      Object.assign(sliders[at].input, { min: half, max: half + spare, value: start + half });
      sliders[at].shown.textContent = `${start}–${start + counts[at] - 1}`;
      showIf(spare > 0, sliders[at]);
      return start;
    });
    return cropped(matrix, starts, counts);
  }

  /** @param {CellAt} cell */
  function aim([row, column]) {
    if (controls.hidden) aimed = [Math.max(0, row), Math.max(0, column)];
  }

  /** For a file. */
  function describe() {
    const [rows, columns] = sliders.map(({ shown }) => shown.textContent);
    return controls.hidden ? [] : [say("caption.zoomed", { rows, columns })];
  }

  return { zoom, controls, crop, aim, describe };
}

// COMPONENTS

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
