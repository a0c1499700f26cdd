/** Turns mouse, touch and keys on a heatmap or a picture into cells. */
/** @import { CellAt } from "../../core/types.js" */
/** @import { Cells } from "./layout.js" */
import { clamped, range } from "../../core/arrays.js";
import { useElement, useLatest } from "../../core/hooks.js";
import { useLayoutEffect, useRef, useSignal } from "../../vendor/preact.js";
import { cellAt } from "./layout.js";

/** @type {Record<string, CellAt>} */
export const ARROWS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };

/** Whether that is a cell, and not a label. @param {CellAt | null} cell @returns {cell is CellAt} */
export const inGrid = (cell) => cell !== null && cell[0] >= 0 && cell[1] >= 0;

/** Returns the cells of a straight line, since a quick drag skips some. @param {CellAt} from @param {CellAt} to @returns {CellAt[]} */
function lineOf(from, to) {
  const steps = Math.max(Math.abs(to[0] - from[0]), Math.abs(to[1] - from[1]), 1);
  /** @param {number} axis @param {number} step */
  const along = (axis, step) => Math.round(from[axis] + ((to[axis] - from[axis]) * step) / steps);
  return range(steps + 1).map((step) => [along(0, step), along(1, step)]);
}

/**
 * Returns the properties for the `frame` element, and two signals: the cell that is `pointed` at, and the `stroke` under way.
 * @param {object} surface
 * @param {(frame: HTMLElement) => Cells} surface.cellsIn where the cells lie
 * @param {boolean} [surface.painting] whether a drag paints a stroke
 * @param {(cell: CellAt | null) => void} surface.onPoint
 * @param {(cells: CellAt[]) => void} surface.onCells gets one cell for a click, or all of a stroke's
 */
export function usePointer({ cellsIn, painting, onPoint, onCells }) {
  const element = useElement();
  const pointed = useSignal(/** @type {CellAt | null} */ (null));
  const stroke = useSignal(/** @type {CellAt[]} */ ([]));
  /** The keyboard's place, where the button went down, and where the stroke has got to. */
  const at = useRef(
    /** @type {{cursor: CellAt, pressed?: CellAt | null, tip?: CellAt}} */ ({ cursor: [0, 0] }),
  ).current;

  /** @param {CellAt | null} cell */
  function point(cell) {
    if (String(cell) === String(pointed.value)) return;
    pointed.value = cell;
    onPoint(cell);
  }
  const latestPoint = useLatest(point);
  useLayoutEffect(() => () => latestPoint.current(null), []);

  /** @param {CellAt | null} cell */
  function extend(cell) {
    if (!inGrid(cell)) return;
    const cells = [...stroke.value, ...lineOf(at.tip ?? cell, cell)];
    stroke.value = [...new Map(cells.map((each) => [String(each), each])).values()];
    at.tip = cell;
  }

  /** @param {boolean} commit */
  function finish(commit) {
    if (!at.tip) return;
    if (commit) onCells(stroke.value);
    stroke.value = [];
    at.tip = undefined;
  }

  /** @param {PointerEvent} event */
  function under({ clientX, clientY }) {
    const { left, top } = element.current.getBoundingClientRect();
    return cellAt(cellsIn(element.current), clientX - left, clientY - top);
  }

  function moveCursor([down, across] = [0, 0]) {
    const cells = cellsIn(element.current);
    at.cursor = [clamped(at.cursor[0] + down, -1, cells.down - 1), clamped(at.cursor[1] + across, 0, cells.across - 1)];
    point(at.cursor);
    return at.cursor;
  }

  const frame = {
    ref: element,
    tabindex: 0,
    role: "application",
    onPointerDown(/** @type {PointerEvent} */ event) {
      if (event.button !== 0) return;
      at.pressed = under(event);
      point(at.pressed);
      if (!painting || !inGrid(at.pressed)) return;
      element.current.setPointerCapture(event.pointerId);
      extend(at.pressed);
    },
    onPointerMove(/** @type {PointerEvent} */ event) {
      point(under(event));
      if (at.tip) extend(pointed.value);
    },
    onPointerUp(/** @type {PointerEvent} */ event) {
      if (at.tip) finish(true);
      else if (at.pressed && String(at.pressed) === String(under(event))) onCells([at.pressed]);
      at.cursor = at.pressed ?? at.cursor;
      at.pressed = null;
    },
    onPointerCancel: () => finish(false),
    // A finger leaves as it lifts, and its cell should stay lit.
    onPointerLeave: (/** @type {PointerEvent} */ event) => event.pointerType === "touch" || point(null),
    onFocus: () => element.current.matches(":focus-visible") && moveCursor(),
    onBlur() {
      finish(false);
      point(null);
    },
    onKeyDown(/** @type {KeyboardEvent} */ event) {
      if (event.key in ARROWS) {
        if (event.shiftKey && painting) extend(moveCursor());
        moveCursor(ARROWS[event.key]);
        if (at.tip) extend(at.cursor);
      } else if (event.key === "Enter" || event.key === " ") onCells([moveCursor()]);
      else if (event.key === "Escape") finish(false);
      else return;
      event.preventDefault();
    },
    onKeyUp: (/** @type {KeyboardEvent} */ { key }) => key === "Shift" && finish(true),
  };
  return { frame, pointed, stroke, point };
}

/** Returns the `cellsIn` of a picture that fills its frame with patches. @param {{rows: number, columns: number}} picture */
export const asPatches =
  ({ rows, columns }) =>
  (/** @type {HTMLElement} */ frame) => ({
    down: rows,
    across: columns,
    cellWidth: frame.clientWidth / columns,
    cellHeight: frame.clientHeight / rows,
  });
