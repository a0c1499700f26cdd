/** What lies over a heatmap's cells on the page: its labels, numbers and stripes, and its colour bar. */
/** @import { Matrix } from "../../core/types.js" */
/** @import { Box } from "./layout.js" */
import { fixed } from "../../core/format.js";
import { stopsOf, swatch } from "../../core/theme.js";
import { html } from "../../vendor/preact.js";
import { blockedRuns, hasGaps, labelsAlong, printed } from "./figure.js";

/** @param {number} value */
const short = (value) =>
  Number.isInteger(value) || Math.abs(value) >= 10 ? fixed(value, 0) : fixed(value, Math.abs(value) < 1 ? 2 : 1);

/** @param {{matrix: Matrix, box: Box}} props */
export function Labels({ matrix, box }) {
  const { left, top, cellWidth, cellHeight, rowStep, columnStep, fontSize } = box;
  const x = (/** @type {number} */ column) => `${left + (column + 0.5) * cellWidth}px`;
  const y = (/** @type {number} */ row) => `${top + (row + 0.5) * cellHeight}px`;
  /** @param {number} room between two labels */
  const type = (room) => ({ fontSize: `${Math.min(fontSize, Math.floor(room))}px` });
  const lean = "count" in matrix.columns ? "level" : box.slanted ? "slanted" : "upright";
  const rows = labelsAlong(matrix.rows, rowStep).map(
    ([at, text]) => html`<bdi class="ytick" data-at=${at} style=${{ top: y(at) }}>${text}</bdi>`,
  );
  const columns = labelsAlong(matrix.columns, columnStep).map(
    ([at, text]) => html`<bdi class="xtick" data-at=${at} style=${{ left: x(at) }}>${text}</bdi>`,
  );
  const numbers = printed(matrix, box);
  const cells = numbers?.text.flatMap((texts, row) =>
    texts.flatMap((text, column) => {
      if (!text) return [];
      const { color } = swatch(matrix.scale, matrix.values[row * box.across + column]);
      return html`<span style=${{ left: x(column), top: y(row), color }}>${text}</span>`;
    }),
  );
  const bar = { left: `${left + box.across * cellWidth}px`, "--stops": stopsOf(matrix.scale).join() };
  const size = { width: `${box.across * cellWidth}px`, height: `${box.down * cellHeight}px` };
  const patterns = blockedRuns(matrix, box).map((runs, index) => {
    const outlines = runs.map(
      ([row, start, count]) =>
        `M${start * cellWidth} ${row * cellHeight}h${count * cellWidth}v${cellHeight}h${-count * cellWidth}z`,
    );
    const style = { ...size, clipPath: `path("${outlines.join("")}")` };
    return runs.length > 0 && html`<div class=${["stripes", "dots"][index]} style=${style} />`;
  });
  return html`
    ${hasGaps(box) && html`<div class="gaps" style=${{ ...size, backgroundSize: `${cellWidth}px ${cellHeight}px` }} />`}
    ${patterns}
    <div class="row-labels" aria-hidden="true" style=${"count" in matrix.rows ? type(fontSize) : type(rowStep * cellHeight)}>${rows}</div>
    <div class="column-labels ${lean}" aria-hidden="true" style=${lean === "level" ? type(fontSize) : type(columnStep * cellWidth)}>${columns}</div>
    <div class="cell-numbers" aria-hidden="true" style=${{ fontSize: `${numbers?.size}px` }}>${cells}</div>
    <div class="colour-bar" aria-hidden="true" hidden=${matrix.flags} style=${bar}>
      <span>${short(matrix.scale.high)}</span><i /><span>${short(matrix.scale.low)}</span>
    </div>`;
}
