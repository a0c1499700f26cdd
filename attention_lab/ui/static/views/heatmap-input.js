/** Turns mouse, touch and keys on a heatmap into cells. */
import { cellAt } from "./heatmap-layout.js";

export const ARROWS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };

/**
 * @param {HTMLElement} frame
 * @param {object} map
 * @param {() => object} map.box the current layout
 * @param {() => boolean} map.blocking
 * @param {(cell: number[] | null) => void} map.point
 * @param {(cells: number[][]) => void} map.preview
 * @param {(cells: number[][]) => void} map.act one cell for a click, or all of a stroke's
 */
export function listen(frame, { box, blocking, point, preview, act }) {
  let stroke = null;
  let cursor = [0, 0];
  let pressed = null;
  const under = (event) => {
    const { left, top } = frame.getBoundingClientRect();
    return box() ? cellAt(box(), event.clientX - left, event.clientY - top) : null;
  };
  const inGrid = (cell) => cell && cell[0] >= 0 && cell[1] >= 0;
  /** A quick drag skips cells, so the line to the new one is filled in. */
  const extend = (to) => {
    const from = stroke.at(-1);
    const steps = Math.max(Math.abs(to[0] - from[0]), Math.abs(to[1] - from[1]));
    for (let step = 1; step <= steps; step++) stroke.push(from.map((start, i) => Math.round(start + ((to[i] - start) * step) / steps)));
    preview(stroke);
  };
  const finish = (commit) => {
    const cells = stroke;
    stroke = null;
    preview([]);
    if (commit && cells) act([...new Map(cells.map((cell) => [String(cell), cell])).values()]);
  };

  // On a press Plotly covers the page to catch a drag, and the release would never get here.
  for (const press of ["mousedown", "touchstart"]) {
    frame.addEventListener(press, (event) => event.stopPropagation(), { capture: true, passive: true });
  }
  frame.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    pressed = under(event);
    point(pressed);
    if (!blocking() || !inGrid(pressed)) return;
    frame.setPointerCapture(event.pointerId);
    preview((stroke = [pressed]));
  });
  frame.addEventListener("pointermove", (event) => {
    const cell = under(event);
    point(cell);
    if (stroke && inGrid(cell)) extend(cell);
  });
  frame.addEventListener("pointerup", (event) => {
    if (stroke) finish(true);
    else if (pressed && String(pressed) === String(under(event))) act([pressed]);
    cursor = pressed ?? cursor;
    pressed = null;
  });
  frame.addEventListener("pointercancel", () => finish(false));
  // A finger leaves as it lifts, and its cell should stay lit.
  frame.addEventListener("pointerleave", (event) => event.pointerType === "touch" || point(null));

  const moved = ([down, across]) => [
    Math.max(-1, Math.min(box().down - 1, cursor[0] + down)),
    Math.max(0, Math.min(box().across - 1, cursor[1] + across)),
  ];
  frame.addEventListener("focus", () => box() && frame.matches(":focus-visible") && point((cursor = moved([0, 0]))));
  frame.addEventListener("blur", () => (finish(false), point(null)));
  frame.addEventListener("keydown", (event) => {
    if (!box()) return;
    if (event.key in ARROWS) {
      const from = moved([0, 0]);
      if (event.shiftKey && blocking() && inGrid(from)) stroke ??= [from];
      point((cursor = moved(ARROWS[event.key])));
      if (stroke && inGrid(cursor)) extend(cursor);
    } else if (event.key === "Enter" || event.key === " ") act([moved([0, 0])]);
    else if (event.key === "Escape") finish(false);
    else return;
    event.preventDefault();
  });
  frame.addEventListener("keyup", (event) => event.key === "Shift" && stroke && finish(true));
}
