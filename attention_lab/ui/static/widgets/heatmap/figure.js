/** Swaps a Matrix into the empty figure of figures/heatmap.py. */
/** @import { Along, Matrix, Plot } from "../../core/types.js" */
/** @import { Box } from "./layout.js" */
import { range, sum } from "../../core/arrays.js";
import { fixed } from "../../core/format.js";
import { settings } from "../../core/settings.js";
import { stopsOf, theme } from "../../core/theme.js";
import { merged, plain, plotDrawing } from "../plot.js";
import { shortened } from "./layout.js";

/** Each run of covered cells in a row, as its row, first column and length. @param {Box} box @param {(index: number) => unknown} covered */
function runsOf({ down, across }, covered) {
  const runs = [];
  for (let row = 0; row < down; row++) {
    for (let column = 0; column < across; column++) {
      if (!covered(row * across + column)) continue;
      const start = column;
      while (column + 1 < across && covered(row * across + column + 1)) column++;
      runs.push([row, start, column + 1 - start]);
    }
  }
  return runs;
}

/** The cells that are blocked, and those that are partly blocked. @param {Matrix} matrix @param {Box} box */
export const blockedRuns = ({ mask, partly }, box) => [
  mask ? runsOf(box, (index) => !mask[index]) : [],
  partly ? runsOf(box, (index) => partly[index]) : [],
];

/** Whether there is room for a line between cells. @param {Box} box */
export const hasGaps = (box) => Math.min(box.cellWidth, box.cellHeight) >= 14;

/**
 * Which rows or columns get a label, and its text. Numbered ones get round numbers that are well apart.
 * @param {Along} axis @param {number} step the least number of cells from one label to the next
 * @returns {[number, string][]}
 */
export function labelsAlong(axis, step) {
  if ("groups" in axis)
    return axis.groups.flatMap(({ label }, index) => (index % step ? [] : [[index, shortened(label)]]));
  const least = Math.max(axis.count > 8 ? 3 * step : step, axis.count / 10);
  const round =
    [1, 2, 5, 10].map((each) => each * 10 ** Math.floor(Math.log10(least))).find((each) => each >= least) ?? 1;
  return range(Math.ceil(axis.count / round)).map((index) => [index * round, String(index * round)]);
}

/** @param {Along} axis @param {number} step @param {number} size */
function ticks(axis, step, size) {
  const labels = labelsAlong(axis, step);
  const ticktext = labels.map(([, text]) => plain(text));
  return { visible: true, tickvals: labels.map(([index]) => index), ticktext, tickfont: { size } };
}

/** @template Cell @param {Box} box @param {(index: number, row: number, column: number) => Cell} cell */
const grid = ({ down, across }, cell) =>
  range(down).map((row) => range(across).map((column) => cell(row * across + column, row, column)));

/** Returns Plotly's numbers for columns that are too thin to draw apart: the mean of each few. @param {Matrix} matrix @param {Box} box */
function joinedColumns({ values }, { down, across, joined }) {
  const z = range(down).map((row) => {
    const line = values.subarray(row * across, (row + 1) * across);
    const parts = range(Math.ceil(across / joined)).map((part) => line.subarray(part * joined, (part + 1) * joined));
    return parts.map((part) => sum(part) / part.length);
  });
  return { z, x0: (joined - 1) / 2, dx: joined };
}

/** The number that is printed in each cell, or null if the cells are too small. @param {Matrix} matrix @param {Box} box */
export function printed({ values, mask, scale, flags, approximate }, box) {
  if (box.cellWidth < 28 * box.scale || box.cellHeight < 20 * box.scale || flags || approximate) return null;
  const text = grid(box, (index) => {
    const size = Math.abs(values[index]);
    if ((mask && !mask[index]) || size < 0.05 * scale.high) return "";
    return size >= 0.995 ? fixed(values[index], size < 9.95 ? 1 : 0) : fixed(values[index], 2).replace("0.", ".");
  });
  return { text, size: box.scale * (box.cellWidth < 38 * box.scale ? 11 : 13) };
}

/**
 * The cells alone. Text, patterns and hover labels are most of Plotly's work, so on the page labels.js lays them over the cells.
 * @param {Matrix} matrix @param {Box} box @returns {Plot}
 */
export function figureOf(matrix, box) {
  const { values, mask, scale, underMask } = matrix;
  const stops = stopsOf(matrix.scale);
  const numbers =
    box.joined > 1
      ? joinedColumns(matrix, box)
      : { z: grid(box, (index) => (mask && !mask[index] && !underMask ? null : values[index])) };
  const cells = merged(settings.heatmap.data[0], {
    ...numbers,
    zmin: scale.low,
    zmax: scale.high,
    showscale: false,
    colorscale: stops.map((colour, index) => [index / (stops.length - 1), colour]),
  });
  const layout = merged(settings.heatmap.layout, {
    width: box.width,
    height: box.height,
    margin: { l: box.left, t: box.top, r: box.right, b: 8 },
    xaxis: { visible: false, range: [-0.5, box.across - 0.5] },
    yaxis: { visible: false, range: [box.down - 0.5, -0.5] },
  });
  return { data: [cells], layout };
}

/** The whole figure, for a file. @param {Matrix} matrix @param {Box} box */
export function heatmapDrawing(matrix, box) {
  const side = Math.max(8, (520 - box.width) / 2);
  const { data, layout } = figureOf(matrix, box);
  const numbers = printed(matrix, box);
  data[0] = merged(data[0], {
    ...(numbers && { text: numbers.text, texttemplate: "%{text}", textfont: { size: numbers.size } }),
    showscale: !matrix.flags,
    xgap: Number(hasGaps(box)),
    ygap: Number(hasGaps(box)),
    colorbar: { tickfont: { size: 12 * box.scale } },
  });
  for (const [index, runs] of blockedRuns(matrix, box).entries()) {
    const x = runs.flatMap(([, start, count]) => [...[0, count, count, 0].map((by) => start + by - 0.5), null]);
    const y = runs.flatMap(([row]) => [row - 0.5, row - 0.5, row + 0.5, row + 0.5, null]);
    data.push(merged(settings.heatmap.data[index + 1], { x, y, fillpattern: { fgcolor: theme().faint } }));
  }
  const title = { showarrow: false, xref: "paper", yref: "paper", font: { color: theme().faint } };
  const labelled = merged(layout, {
    annotations: [
      { ...title, text: plain(matrix.columnTitle), x: 0.5, y: 1, yanchor: "top", yshift: box.top },
      { ...title, text: plain(matrix.rowTitle), x: 0, y: 0.5, xanchor: "left", xshift: -box.left, textangle: -90 },
    ],
    margin: { l: box.left + side, r: box.right + side, b: 16 },
    xaxis: {
      ...ticks(matrix.columns, box.columnStep, box.fontSize),
      ticklabelshift: box.slanted ? -5 : 0,
      tickangle: "count" in matrix.columns ? 0 : box.slanted ? -45 : -90,
    },
    yaxis: ticks(matrix.rows, box.rowStep, box.fontSize),
  });
  return plotDrawing({ data, layout: labelled }, box.width + 2 * side, box.height + 8);
}
