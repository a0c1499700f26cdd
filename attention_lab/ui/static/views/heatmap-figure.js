/** Swaps a Matrix into the empty figure of figures/heatmap.py. */
import { range } from "../core/dom.js";
import { fixed, signed } from "../core/format.js";
import { plain } from "../core/plot.js";
import { say, settings } from "../core/words.js";
import { stopsOf, theme } from "../core/theme.js";
import { shortened } from "./heatmap-layout.js";

/** Beyond this many cells, a label for each is most of the drawing time. The line under the figure has the same text. */
const MOST_LABELLED = 64 * 64;

export const labelAt = (axis, index, title) => axis.groups?.[index].label ?? `${title} ${index}`.trim();

/** "weight 0.912", or "blocked". */
export function valueText(matrix, index) {
  const blocked = matrix.mask && !matrix.mask[index];
  if (matrix.flags || (blocked && !matrix.underMask)) return say(blocked ? "value.blocked" : "value.allowed");
  const value = matrix.values[index];
  const number = matrix.approximate ? `≈ ${fixed(value, 2)}` : (matrix.scale.low < 0 ? signed : fixed)(value, matrix.digits ?? 4);
  return `${matrix.name} ${number}${blocked ? `, ${say("value.blocked")}` : ""}`;
}

/** One outline for each run of blocked cells in a row. */
function hatching({ mask }, { down, across }) {
  const [x, y] = [[], []];
  for (let row = 0; mask && row < down; row++) {
    for (let column = 0; column < across; column++) {
      if (mask[row * across + column]) continue;
      const start = column - 0.5;
      while (column + 1 < across && !mask[row * across + column + 1]) column++;
      x.push(start, column + 0.5, column + 0.5, start, null);
      y.push(row - 0.5, row - 0.5, row + 0.5, row + 0.5, null);
    }
  }
  return { x, y };
}

function ticks(axis, step, size) {
  if (!axis.groups) return { tickfont: { size }, tickformat: "d", ...(axis.count <= 8 && { dtick: 1 }) };
  const tickvals = range(axis.groups.length).filter((index) => index % step === 0);
  return { tickvals, ticktext: tickvals.map((index) => plain(shortened(axis.groups[index].label))), tickfont: { size } };
}

export function figureOf(matrix, box) {
  const { data: [values, hatch], layout } = structuredClone(settings.heatmap);
  const { rows, columns, scale } = matrix;
  const grid = (cell) => range(box.down).map((r) => range(box.across).map((c) => cell(r * box.across + c, r, c)));
  const rowLabels = range(box.down).map((index) => plain(labelAt(rows, index, matrix.rowTitle)));
  const columnLabels = range(box.across).map((index) => plain(labelAt(columns, index, matrix.columnTitle)));
  const drawn = (index) => !matrix.mask || matrix.mask[index] || (matrix.underMask && !matrix.flags);
  const printed = (index) => {
    const value = matrix.values[index];
    if ((matrix.mask && !matrix.mask[index]) || Math.abs(value) < 0.05 * scale.high) return "";
    return Math.abs(value) >= 0.995 ? fixed(value, Math.abs(value) < 9.95 ? 1 : 0) : fixed(value, 2).replace("0.", ".");
  };
  const stops = stopsOf(scale);
  const gap = Math.min(box.cellWidth, box.cellHeight) >= 14 ? 1 : 0;
  Object.assign(values, {
    z: grid((index) => (drawn(index) ? matrix.values[index] : null)),
    ...(box.down * box.across > MOST_LABELLED
      ? { hovertemplate: null, hoverinfo: "skip" }
      : { customdata: grid((index, r, c) => `${rowLabels[r]} → ${columnLabels[c]}<br>${valueText(matrix, index)}`) }),
    colorscale: stops.map((colour, index) => [index / (stops.length - 1), colour]),
    ...{ zmin: scale.low, zmax: scale.high, xgap: gap, ygap: gap, showscale: !matrix.flags },
  });
  if (box.cellWidth >= 28 * box.scale && box.cellHeight >= 20 * box.scale && !matrix.flags && !matrix.approximate) {
    Object.assign(values, { text: grid(printed), texttemplate: "%{text}", textfont: { size: box.scale * (box.cellWidth < 38 * box.scale ? 11 : 13) } });
  }
  values.colorbar.tickfont.size *= box.scale;
  Object.assign(hatch, hatching(matrix, box)).fillpattern.fgcolor = theme().faint;
  Object.assign(layout, { width: box.width, height: box.height });
  Object.assign(layout.margin, { l: box.left, t: box.top, r: box.right, b: box.bottom });
  Object.assign(layout.xaxis, ticks(columns, box.columnStep, box.fontSize), {
    range: [-0.5, box.across - 0.5],
    ticklabelshift: box.slanted ? -5 : 0,
    tickangle: !columns.groups ? 0 : box.slanted ? -45 : -90,
  });
  Object.assign(layout.yaxis, ticks(rows, box.rowStep, box.fontSize), { range: [box.down - 0.5, -0.5] });
  return { data: [values, hatch], layout };
}

/** Data and layout for a file, with room for a title. On the page the axes' titles are HTML. */
export function standalone(matrix, box) {
  const side = Math.max(8, (520 - box.width) / 2);
  const { data, layout } = figureOf(matrix, { ...box, top: box.top + 44, left: box.left + side, right: box.right + side, bottom: 16, width: box.width + 2 * side, height: box.height + 52 });
  const title = (text, place) => ({ text: plain(text), showarrow: false, xref: "paper", yref: "paper", font: { color: theme().faint }, ...place });
  layout.annotations = [
    title(matrix.columnTitle, { x: 0.5, y: 1, yanchor: "top", yshift: box.top }),
    title(matrix.rowTitle, { x: 0, y: 0.5, xanchor: "left", xshift: -box.left, textangle: -90 }),
  ];
  return [data, layout];
}
