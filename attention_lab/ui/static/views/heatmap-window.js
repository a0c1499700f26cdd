/** Zooming in on a map with too many tokens to label: a window on it, and two sliders that move the window. */
import { toggle } from "../core/controls.js";
import { h } from "../core/dom.js";
import { lengthOf } from "../core/matrices.js";
import { say } from "../core/words.js";

const sliced = (axis, start, count) => (axis.groups ? { ...axis, groups: axis.groups.slice(start, start + count) } : axis);

export function zoomWindow(onChange) {
  /** The [row, column] in the middle of the window. */
  const centre = [0, 0];
  let starts = [0, 0];
  const zoom = toggle(say("heatmap.zoom"), onChange);
  const sliders = ["rows", "columns"].map((name, axis) => {
    const input = h("input", { type: "range", ariaLabel: say(`heatmap.${name}`), oninput: () => ((centre[axis] = Number(input.value)), onChange()) });
    const shown = h("output");
    return Object.assign(h("label.slider", h("span", say(`heatmap.${name}`)), input, shown), { input, shown });
  });
  const controls = h(".row.window", { hidden: true }, sliders);

  /** The part of `matrix` that fits in `room`, [rows, columns]; or all of it, if there is no zoom or no need. */
  function crop(matrix, crowded, room) {
    zoom.hidden = !crowded;
    controls.hidden = !crowded || !zoom.input.checked;
    starts = [0, 0];
    if (controls.hidden) return matrix;
    const axes = [matrix.rows, matrix.columns];
    const counts = axes.map((axis, at) => (axis.groups ? Math.min(room[at], lengthOf(axis)) : lengthOf(axis)));
    starts = axes.map((axis, at) => {
      const [half, spare] = [counts[at] >> 1, lengthOf(axis) - counts[at]];
      const start = Math.max(0, Math.min(spare, centre[at] - half));
      Object.assign(sliders[at].input, { min: half, max: half + spare, value: start + half });
      sliders[at].shown.textContent = `${start}–${start + counts[at] - 1}`;
      sliders[at].hidden = !spare;
      return start;
    });
    const across = lengthOf(matrix.columns);
    const cut = (cells) => cells && cells.constructor.from({ length: counts[0] * counts[1] }, (_, cell) => cells[(starts[0] + Math.floor(cell / counts[1])) * across + starts[1] + (cell % counts[1])]);
    return { ...matrix, rows: sliced(matrix.rows, starts[0], counts[0]), columns: sliced(matrix.columns, starts[1], counts[1]), values: cut(matrix.values), mask: cut(matrix.mask) };
  }

  /** The zoom opens on the cell that was last clicked. */
  const aim = (cell) => controls.hidden && cell.forEach((index, axis) => (centre[axis] = Math.max(0, index)));
  zoom.hidden = true;
  return { zoom, controls, crop, aim };
}
