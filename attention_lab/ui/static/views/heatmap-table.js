/** A heatmap's numbers as a table, for a screen reader or for reading off. */
import { h, range } from "../core/dom.js";
import { lengthOf } from "../core/matrices.js";
import { say } from "../core/words.js";
import { labelAt, valueText } from "./heatmap-figure.js";

const MOST = 64;

export function heatmapTable(matrix, title) {
  const [down, across] = [lengthOf(matrix.rows), lengthOf(matrix.columns)];
  const [rows, columns] = [down, across].map((count) => range(Math.min(count, MOST)));
  const header = (scope, axis, index) => h("th", { scope }, h("bdi", labelAt(axis, index, "")));
  const cut = Math.max(down, across) > MOST ? ` ${say("heatmap.table_cut", { count: MOST })}` : "";
  return h(
    "table.numbers",
    h("caption", `${title}. ${say("heatmap.table_axes", { rows: matrix.rowTitle, columns: matrix.columnTitle })}${cut}`),
    h("thead", h("tr", h("td"), columns.map((column) => header("col", matrix.columns, column)))),
    h("tbody", rows.map((row) => h("tr", header("row", matrix.rows, row), columns.map((column) => h("td", valueText({ ...matrix, name: "" }, row * across + column)))))),
  );
}
