/** A Plotly heatmap that can be pointed at, clicked and painted on. */
import { toggle } from "../core/controls.js";
import { fill, h, onResize } from "../core/dom.js";
import { isolated } from "../core/format.js";
import { createLink, spotAt, touched } from "../core/link.js";
import { plot } from "../core/plot.js";
import { say } from "../core/server.js";
import { onTheme } from "../core/theme.js";
import { figureOf, labelAt, valueText } from "./heatmap-figure.js";
import { listen } from "./heatmap-input.js";
import { layOut } from "./heatmap-layout.js";

/**
 * @param {object} options
 * @param {string} options.name read out by a screen reader
 * @param {number} [options.height] the most that it may take
 * @param {() => boolean} [options.blocking] whether a press paints
 * @param {(cells: number[][], matrix: object) => void} [options.onCells] [row, column]; -1 is a label
 */
export function heatmap({ name, link = createLink(), height = 380, blocking = () => false, onCells = () => {} }) {
  let matrix, box;
  const canvas = h(".plot", { ariaHidden: "true" });
  const [rowBand, columnBand, stroke] = [h(".band"), h(".band"), h(".stroke")];
  const [rowTitle, columnTitle] = [h(".axis-title.rows"), h(".axis-title.columns")];
  const frame = h(".frame", { tabIndex: 0, role: "application", ariaLabel: `${name}. ${say("heatmap.keys")}` });
  fill(frame, canvas, rowTitle, columnTitle, rowBand, columnBand, stroke);
  const readout = h("p.readout", { ariaLive: "polite" });
  const zoom = toggle(say("heatmap.zoom"), () => redraw());
  const scroller = h(".scroller", { style: { "max-height": `${height + 16}px` } }, frame);
  const element = h(".heatmap", scroller, h(".under", readout, zoom));
  zoom.hidden = true;

  const pixels = (left, top, width, tall) => ({ left: `${left}px`, top: `${top}px`, width: `${width}px`, height: `${tall}px` });

  function light({ query, key }) {
    if (!box) return;
    const [rows, columns] = [touched(matrix.rows, query), touched(matrix.columns, key)];
    const { left, top, cellWidth, cellHeight } = box;
    [rowBand.hidden, columnBand.hidden] = [!rows.length, !columns.length];
    Object.assign(rowBand.style, pixels(20, top + rows[0] * cellHeight, left - 20 + box.across * cellWidth, rows.length * cellHeight));
    Object.assign(columnBand.style, pixels(left + columns[0] * cellWidth, top, columns.length * cellWidth, box.down * cellHeight));
  }

  let pointed = null;
  function describe() {
    const [row, column] = pointed ?? [-1, -1];
    if (row >= box.down || column >= box.across) return "";
    const labels = [
      row >= 0 && labelAt(matrix.rows, row, matrix.rowTitle),
      column >= 0 && labelAt(matrix.columns, column, matrix.columnTitle),
    ];
    const path = labels.filter(Boolean).map(isolated).join(" → ");
    return row >= 0 && column >= 0 ? `${path}: ${valueText(matrix, row * box.across + column)}` : path;
  }

  function point(cell) {
    if (!box || String(cell) === String(pointed)) return;
    pointed = cell;
    readout.textContent = describe();
    link.hover(cell && { query: spotAt(matrix.rows, cell[0]), key: spotAt(matrix.columns, cell[1]) });
  }

  function preview(cells) {
    const place = ([row, column]) =>
      pixels(box.left + column * box.cellWidth, box.top + row * box.cellHeight, box.cellWidth, box.cellHeight);
    fill(stroke, cells.map((cell) => h("i", { style: place(cell) })));
  }

  let drawnWidth = 0;
  function redraw() {
    if (!matrix || !element.clientWidth) return void (box = drawnWidth = null);
    box = layOut(matrix, (drawnWidth = element.clientWidth), height, zoom.input.checked);
    zoom.hidden = !box.crowded;
    Object.assign(frame.style, { width: `${box.width}px`, height: `${box.height}px` });
    for (const side of ["left", "top"]) frame.style.setProperty(`--${side}`, `${box[side]}px`);
    [rowTitle.textContent, columnTitle.textContent] = [matrix.rowTitle, matrix.columnTitle];
    readout.textContent = describe();
    light(link.now());
    const { data, layout } = figureOf(matrix, box);
    return plot(canvas, data, layout);
  }

  listen(frame, { box: () => box, blocking, point, preview, act: (cells) => onCells(cells, matrix) });
  link.on(light);
  onResize(element, () => element.clientWidth === drawnWidth || redraw());
  onTheme(redraw);
  /** @param {import("../core/matrices.js").Matrix} next */
  const show = (next) => ((matrix = next), redraw());
  return Object.assign(element, { show });
}
