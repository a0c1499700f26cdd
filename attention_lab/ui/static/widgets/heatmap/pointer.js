/** Turns mouse, touch and keys on a heatmap into cells. */
/** @import { CellAt } from "../../core/types.js" */
/** @import { Cells } from "./layout.js" */
import { clamped } from "../../core/arrays.js";
import { useLatest } from "../../core/hooks.js";
import { useLayoutEffect } from "../../vendor/preact.js";
import { cellAt } from "./layout.js";

/** @type {Record<string, CellAt>} */
export const ARROWS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };

/** @param {CellAt} cell */
export const inGrid = ([row, column]) => row >= 0 && column >= 0;

/**
 * @typedef {object} Surface
 * @property {() => Cells | null} box the current layout
 * @property {() => boolean} blocking whether a press paints
 * @property {(cell: CellAt | null) => void} point
 * @property {(cells: CellAt[]) => void} preview
 * @property {(cells: CellAt[]) => void} act one cell for a click, or all of a stroke's
 */

/** The cells that a drag has passed over. @param {Surface} surface */
function strokeOn({ preview, act }) {
  /** @type {CellAt[]} */
  let cells = [];
  /** A quick drag skips cells, so the line to the new one is filled in. @param {CellAt} to */
  function extend(to) {
    const [row, column] = cells.at(-1) ?? to;
    const [down, across] = [to[0] - row, to[1] - column];
    const steps = Math.max(Math.abs(down), Math.abs(across), 1);
    for (let step = 1; step <= steps; step++) {
      cells.push([Math.round(row + (down * step) / steps), Math.round(column + (across * step) / steps)]);
    }
    preview(distinct());
  }
  const distinct = () => [...new Map(cells.map((cell) => [String(cell), cell])).values()];
  /** @param {boolean} commit */
  function finish(commit) {
    const painted = distinct();
    cells = [];
    preview([]);
    if (commit && painted.length) act(painted);
  }
  return { extend, finish, underway: () => cells.length > 0 };
}

/** @param {HTMLElement} frame @param {Surface} surface */
function listen(frame, surface) {
  const { box, blocking, point, act } = surface;
  const stroke = strokeOn(surface);
  /** @type {CellAt} */
  let cursor = [0, 0];
  /** @type {CellAt | null} */
  let pressed = null;

  /** @param {PointerEvent} event */
  function under({ clientX, clientY }) {
    const [cells, { left, top }] = [box(), frame.getBoundingClientRect()];
    return cells && cellAt(cells, clientX - left, clientY - top);
  }

  frame.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    pressed = under(event);
    point(pressed);
    if (!blocking() || !pressed || !inGrid(pressed)) return;
    frame.setPointerCapture(event.pointerId);
    stroke.extend(pressed);
  });
  frame.addEventListener("pointermove", (event) => {
    const cell = under(event);
    point(cell);
    if (stroke.underway() && cell && inGrid(cell)) stroke.extend(cell);
  });
  frame.addEventListener("pointerup", (event) => {
    if (stroke.underway()) stroke.finish(true);
    else if (pressed && String(pressed) === String(under(event))) act([pressed]);
    cursor = pressed ?? cursor;
    pressed = null;
  });
  frame.addEventListener("pointercancel", () => stroke.finish(false));
  // A finger leaves as it lifts, and its cell should stay lit.
  frame.addEventListener("pointerleave", (event) => event.pointerType === "touch" || point(null));

  /** @param {CellAt} by @returns {CellAt} */
  function moveCursor([down, across]) {
    const cells = box();
    if (cells)
      cursor = [clamped(cursor[0] + down, -1, cells.down - 1), clamped(cursor[1] + across, 0, cells.across - 1)];
    point(cursor);
    return cursor;
  }

  frame.addEventListener("focus", () => frame.matches(":focus-visible") && moveCursor([0, 0]));
  frame.addEventListener("blur", () => {
    stroke.finish(false);
    point(null);
  });
  frame.addEventListener("keydown", (event) => {
    if (!box()) return;
    if (event.key in ARROWS) {
      if (event.shiftKey && blocking() && inGrid(moveCursor([0, 0]))) stroke.extend(cursor);
      if (inGrid(moveCursor(ARROWS[event.key])) && stroke.underway()) stroke.extend(cursor);
    } else if (event.key === "Enter" || event.key === " ") act([moveCursor([0, 0])]);
    else if (event.key === "Escape") stroke.finish(false);
    else return;
    event.preventDefault();
  });
  frame.addEventListener("keyup", ({ key }) => key === "Shift" && stroke.finish(true));
}

/** Listens on `frame` for as long as the component lasts, with its last `surface`. @param {{current: HTMLElement}} frame @param {Surface} surface */
export function usePointer(frame, surface) {
  const latest = useLatest(surface);
  useLayoutEffect(() => {
    listen(frame.current, {
      box: () => latest.current.box(),
      blocking: () => latest.current.blocking(),
      point: (cell) => latest.current.point(cell),
      preview: (cells) => latest.current.preview(cells),
      act: (cells) => latest.current.act(cells),
    });
    return () => latest.current.point(null);
  }, []);
}

/** The layout of a picture that fills `frame` with patches. @param {HTMLElement} frame @param {{rows: number, columns: number}} size */
export const patchesIn = (frame, { rows, columns }) => ({
  ...{ left: 0, top: 0, margin: 0, slanted: false, down: rows, across: columns },
  ...{ cellWidth: frame.clientWidth / columns, cellHeight: frame.clientHeight / rows },
});
