/** A Plotly heatmap that can be pointed at, clicked and painted on. */
/** @import { Along, Caption, CellAt, Matrix, Page } from "../../core/types.js" */
/** @import { Box } from "./layout.js" */
/** @import { Signal } from "../../vendor/preact.js" */

import { present, range } from "../../core/arrays.js";
import { Focus, spotAt, touched } from "../../core/focus.js";
import { isolated } from "../../core/format.js";
import { useElement, useStable, useWidth } from "../../core/hooks.js";
import { labelAt, lengthOf, sameMatrix, valueText } from "../../core/matrices.js";
import { reactive } from "../../core/reactive.js";
import { say } from "../../core/settings.js";
import { fontFamily, typeScale } from "../../core/theme.js";
import { html, useMemo, useRef, useState } from "../../vendor/preact.js";
import { Toggle } from "../controls.js";
import { FigureMenu } from "../saving.js";
import { Explained } from "../terms.js";
import { Cells } from "./cells.js";
import { heatmapDrawing } from "./figure.js";
import { Labels } from "./labels.js";
import { layOut, layOutFile } from "./layout.js";
import { inGrid, usePointer } from "./pointer.js";
import { spanText, WindowSliders, windowOn } from "./zoom.js";

const MOST_IN_TABLE = 64;
const pen = present(document.createElement("canvas").getContext("2d"));

/** Returns a label's width in type of that size. @param {string} label @param {number} size */
function measure(label, size) {
  pen.font = `${size}px ${fontFamily()}`;
  return pen.measureText(label).width;
}

/** @param {Matrix} matrix @param {CellAt} cell */
function cellText(matrix, [row, column]) {
  if (row >= lengthOf(matrix.rows) || column >= lengthOf(matrix.columns)) return "";
  const labels = [
    ...(row >= 0 ? [labelAt(matrix.rows, row, matrix.rowTitle)] : []),
    ...(column >= 0 ? [labelAt(matrix.columns, column, matrix.columnTitle)] : []),
  ];
  const path = labels.map(isolated).join(" → ");
  return labels.length === 2 ? `${path}: ${valueText(matrix, row * lengthOf(matrix.columns) + column)}` : path;
}

/** @param {number} left @param {number} top @param {number} width @param {number} height */
const pixels = (left, top, width, height) => ({
  left: `${left}px`,
  top: `${top}px`,
  width: `${width}px`,
  height: `${height}px`,
});

/** @param {string} text */
const titled = (text) => html`<${Explained} text=${text} names=${["query", "key"]} />`;

/** The numbers, for a screen reader or for reading off. @param {{name: string, matrix: Matrix, title: string}} props */
function NumberTable({ name, matrix, title }) {
  const down = lengthOf(matrix.rows);
  const across = lengthOf(matrix.columns);
  const [rows, columns] = [down, across].map((count) => range(Math.min(count, MOST_IN_TABLE)));
  /** @param {"row" | "col"} scope @param {Along} axis @param {number} index */
  const header = (scope, axis, index) => html`<th scope=${scope}><bdi>${labelAt(axis, index, "")}</bdi></th>`;
  /** @param {number} row */
  const cells = (row) => columns.map((at) => html`<td>${valueText({ ...matrix, name: "" }, row * across + at)}</td>`);
  const cut = Math.max(down, across) > MOST_IN_TABLE ? ` ${say("heatmap.table_cut", { count: MOST_IN_TABLE })}` : "";
  return html`
    <div class="scroller as-table drawn" tabindex="0" role="group" aria-label=${name}>
      <table class="numbers">
        <caption>${title}. ${say("heatmap.table_axes", { rows: matrix.rowTitle, columns: matrix.columnTitle })}${cut}</caption>
        <thead><tr><td />${columns.map((column) => header("col", matrix.columns, column))}</tr></thead>
        <tbody>${rows.map((row) => html`<tr>${header("row", matrix.rows, row)}${cells(row)}</tr>`)}</tbody>
      </table>
    </div>`;
}

/** The row and column that are pointed at, and a stroke under way. @param {{matrix: Matrix, box: Box, focus: Focus, stroke: Signal<CellAt[]>}} props */
function Marks({ matrix, box, focus, stroke }) {
  const rows = touched(matrix.rows, focus.now.query);
  const columns = touched(matrix.columns, focus.now.key);
  const { left, top, margin, down, across, cellWidth: width, cellHeight: height } = box;
  const row = pixels(margin, top + (rows[0] ?? 0) * height, left - margin + across * width, rows.length * height);
  const column = pixels(left + (columns[0] ?? 0) * width, top, columns.length * width, down * height);
  const painted = stroke.value.map(
    ([r, c]) => html`<i style=${pixels(left + c * width, top + r * height, width, height)} />`,
  );
  return html`
    <div class="band" hidden=${!rows.length} style=${row} />
    <div class="band" hidden=${!columns.length} style=${column} />
    <div class="stroke">${painted}</div>`;
}

/** Beside the cell that is pointed at, on the side that has room. @param {{matrix: Matrix, box: Box, pointed: Signal<CellAt | null>}} props */
function HoverLabel({ matrix, box, pointed: { value: cell } }) {
  const text = inGrid(cell) && box.joined === 1 && cellText(matrix, cell);
  if (!text) return null;
  const x = box.left + (cell[1] + 0.5) * box.cellWidth;
  const y = box.top + cell[0] * box.cellHeight;
  // As far along its own width as the cell is along the frame, so that it never sticks out.
  const place = { left: `${x}px`, top: `${y}px`, translate: `${(-100 * x) / box.width}% -100%` };
  return html`<div class="hovertext" aria-hidden="true" style=${place}>${text}</div>`;
}

/** @param {{matrix: Matrix, joined: number, pointed: Signal<CellAt | null>}} props */
function Readout({ matrix, joined, pointed: { value: cell } }) {
  const atRest = joined > 1 && say("heatmap.joined", { count: joined });
  return html`<p class="readout" aria-live="polite">${cell ? cellText(matrix, cell) : atRest}</p>`;
}

/**
 * It is drawn again only if its numbers, labels or size have changed, so the matrix may be made anew each time.
 * @param {object} props
 * @param {string} props.name read out by a screen reader
 * @param {Matrix} props.matrix
 * @param {Caption} props.caption what a file of it says
 * @param {Focus} [props.focus]
 * @param {[Page, string]} [props.kept] for a map of tokens, the page that keeps its zoom, and under which name
 * @param {number} [props.height] the most that it may take
 * @param {boolean} [props.blocking] whether a press paints
 * @param {(cells: CellAt[], matrix: Matrix) => void} [props.onCells] gets cells of that matrix
 */
export function Heatmap({ name, caption, height = 380, blocking = false, onCells, ...props }) {
  const own = useMemo(() => ({ focus: new Focus(), page: reactive(/** @type {Page} */ ({})) }), []);
  const { focus = own.focus, kept: [page, id] = [own.page, ""] } = props;
  const element = useElement();
  const width = useWidth(element);
  const whole = useStable(props.matrix, sameMatrix);
  const centre = page.zooms?.[id];
  const [asTable, setAsTable] = useState(false);
  /** The zoom opens on the cell that was last clicked. */
  const aimed = useRef([0, 0]);

  const { matrix, box, spans, crowded } = useMemo(() => {
    const room = { width: width || 400, height: height * typeScale(), scale: typeScale(), measure };
    const box = layOut(whole, room);
    if (!box.crowded || !centre) return { matrix: whole, box, spans: null, crowded: box.crowded };
    const part = windowOn(whole, box, centre);
    return { ...part, box: layOut(part.matrix, room, whole), crowded: true };
  }, [whole, width, height, typeScale(), String(centre)]);

  const { frame, pointed, stroke } = usePointer({
    cellsIn: () => box,
    painting: blocking,
    onPoint: (cell) =>
      focus.hover(cell && { query: spotAt(matrix.rows, cell[0]), key: spotAt(matrix.columns, cell[1]) }),
    onCells(cells) {
      if (!spans) aimed.current = cells[0].map((index) => Math.max(0, index));
      onCells?.(cells, matrix);
    },
  });

  /** @param {number[] | null} to */
  const zoom = (to) => (page.zooms = { ...page.zooms, [id]: to && [to[0], to[1]] });
  const zoomed = spans ? [say("caption.zoomed", { rows: spanText(spans[0]), columns: spanText(spans[1]) })] : [];
  const size = {
    width: `${box.width}px`,
    height: `${box.height}px`,
    "--left": `${box.left}px`,
    "--top": `${box.top}px`,
  };
  return html`
    <div ref=${element} class="heatmap">
      <div ...${frame} class="frame drawn" aria-label="${name}. ${say("heatmap.keys")}" style=${width ? size : {}}>
        ${width > 0 && html`<${Cells} matrix=${matrix} box=${box} /><${Labels} matrix=${matrix} box=${box} />`}
        <div class="axis-title rows"><span>${titled(matrix.rowTitle)}</span></div>
        <div class="axis-title columns"><span>${titled(matrix.columnTitle)}</span></div>
        <${Marks} matrix=${matrix} box=${box} focus=${focus} stroke=${stroke} />
        <${HoverLabel} matrix=${matrix} box=${box} pointed=${pointed} />
      </div>
      <div class="under">
        <${Readout} matrix=${matrix} joined=${box.joined} pointed=${pointed} />
        ${crowded && html`<${Toggle} name=${say("heatmap.zoom")} on=${spans} onChange=${() => zoom(spans ? null : aimed.current)} />`}
        <${FigureMenu} caption=${[...caption, ...zoomed]} draw=${() => heatmapDrawing(matrix, layOutFile(matrix, measure))}
          more=${[[say(asTable ? "heatmap.no_table" : "heatmap.table"), () => setAsTable(!asTable)]]} />
      </div>
      ${spans && html`<${WindowSliders} spans=${spans} onMove=${zoom} />`}
      ${asTable && html`<${NumberTable} name=${name} matrix=${matrix} title=${caption[0]} />`}
    </div>`;
}
