/** A Plotly heatmap that can be pointed at, clicked and painted on. */
import { fill, h, onResize } from "../core/dom.js";
import { isolated } from "../core/format.js";
import { createLink, spotAt, touched } from "../core/link.js";
import { plot, plotAsSvg } from "../core/plot.js";
import { figureMenu } from "../core/saving.js";
import { onTheme, typeScale } from "../core/theme.js";
import { say } from "../core/words.js";
import { figureOf, labelAt, standalone, valueText } from "./heatmap-figure.js";
import { listen } from "./heatmap-input.js";
import { layOut } from "./heatmap-layout.js";
import { heatmapTable } from "./heatmap-table.js";
import { zoomWindow } from "./heatmap-window.js";

/**
 * @param {object} options
 * @param {string} options.name read out by a screen reader
 * @param {() => string} [options.title] of a saved figure
 * @param {number} [options.height] the most that it may take
 * @param {() => boolean} [options.blocking] whether a press paints
 * @param {(cells: number[][], matrix: object) => void} [options.onCells] [row, column] of that matrix; -1 is a label
 */
export function heatmap({ name, title = () => name, link = createLink(), height = 380, blocking = () => false, onCells = () => {} }) {
  /** `matrix` is what is drawn: all of `whole`, or a window on it. */
  let whole, matrix, box;
  const canvas = h(".plot", { ariaHidden: "true" });
  const [rowBand, columnBand, stroke] = [h(".band"), h(".band"), h(".stroke")];
  const [rowTitle, columnTitle] = [h(".axis-title.rows"), h(".axis-title.columns")];
  const frame = h(".frame", { tabIndex: 0, role: "application", ariaLabel: `${name}. ${say("heatmap.keys")}` });
  fill(frame, canvas, rowTitle, columnTitle, rowBand, columnBand, stroke);
  const readout = h("p.readout", { ariaLive: "polite" });
  const table = h(".scroller.as-table", { hidden: true, tabIndex: 0, role: "group", ariaLabel: name });
  const view = zoomWindow(() => redraw());
  const asSvg = () => plotAsSvg(title(), ...standalone(matrix, layOut(matrix, 900, 760, 1.3)));
  const options = figureMenu(title, asSvg, () => [[say(table.hidden ? "heatmap.table" : "heatmap.no_table"), () => ((table.hidden = !table.hidden), redraw())]]);
  const element = h(".heatmap", frame, h(".under", readout, view.zoom, options), view.controls, table);

  const pixels = (left, top, width, tall) => ({ left: `${left}px`, top: `${top}px`, width: `${width}px`, height: `${tall}px` });

  function light({ query, key }) {
    if (!box) return;
    const [rows, columns] = [touched(matrix.rows, query), touched(matrix.columns, key)];
    const { left, top, margin, cellWidth, cellHeight } = box;
    [rowBand.hidden, columnBand.hidden] = [!rows.length, !columns.length];
    Object.assign(rowBand.style, pixels(margin, top + rows[0] * cellHeight, left - margin + box.across * cellWidth, rows.length * cellHeight));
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
    if (!whole || !element.clientWidth) return void (box = drawnWidth = null);
    const size = [(drawnWidth = element.clientWidth), height * typeScale(), typeScale()];
    box = layOut(whole, ...size);
    matrix = view.crop(whole, box.crowded, box.readable);
    if (matrix !== whole) box = layOut(matrix, ...size, whole);
    Object.assign(frame.style, { width: `${box.width}px`, height: `${box.height}px` });
    for (const side of ["left", "top"]) frame.style.setProperty(`--${side}`, `${box[side]}px`);
    [rowTitle.textContent, columnTitle.textContent] = [matrix.rowTitle, matrix.columnTitle];
    readout.textContent = describe();
    fill(table, !table.hidden && heatmapTable(matrix, title()));
    light(link.now());
    const { data, layout } = figureOf(matrix, box);
    return plot(canvas, data, layout);
  }

  listen(frame, { box: () => box, blocking, point, preview, act: (cells) => (view.aim(cells[0]), onCells(cells, matrix)) });
  link.on(light);
  onResize(element, () => element.clientWidth === drawnWidth || redraw());
  onTheme(redraw);
  /** @param {import("../core/matrices.js").Matrix} next */
  const show = (next) => ((whole = next), redraw());
  return Object.assign(element, { show });
}
