/** Where a heatmap's cells and labels go. The margins are set here, not by Plotly, so that a pointer maps to a cell. */
/** @import { Along, CellAt, Matrix } from "../../core/types.js" */
import { lengthOf } from "../../core/matrices.js";

const TITLE = 20;
const COLOUR_BAR = { page: 34, file: 60 };
const LONGEST_LABEL = 14;
/** The least room that a label needs, in which it is set smaller. */
const READABLE = 11;
/** Up to this many rows, a map grows taller than it was asked to be, rather than lose labels. */
const MOST_GROWN = { rows: 40, height: 13 };
const ZOOMED_CELL = 16;

/** @typedef {ReturnType<typeof layOut>} Box */
/** @typedef {Pick<Box, "down" | "across" | "cellWidth" | "cellHeight"> & Partial<Box>} Cells */
/**
 * `scale` multiplies the type, and `measure` gives a label's width at a size of type.
 * @typedef {{width: number, height: number, scale: number, measure: (label: string, size: number) => number,
 *   file?: boolean}} Room
 */

/** @param {string} label */
export function shortened(label) {
  const characters = [...label];
  return characters.length > LONGEST_LABEL ? `${characters.slice(0, LONGEST_LABEL - 1).join("")}…` : label;
}

/** @param {Along} axis */
const labelsOf = (axis) => ("groups" in axis ? axis.groups.map(({ label }) => shortened(label)) : [String(axis.count)]);

/**
 * Thin columns that alternate beat against the pixels, and make stripes that are not in the numbers. So each is drawn
 * in whole pixels, two or more, and is the mean of as many as that takes: a power of two, to keep each sine with its
 * cosine.
 * @param {number} cellWidth
 */
function inWholePixels(cellWidth) {
  const joined = 2 ** Math.max(0, Math.ceil(Math.log2(2 / cellWidth)));
  return { joined, cellWidth: Math.floor(cellWidth * joined) / joined };
}

/**
 * Returns the sizes of a heatmap's parts. A window on a larger map keeps the margins of its `whole`, so that it does not jump.
 * @param {Matrix} matrix @param {Room} room @param {Matrix} [whole]
 */
export function layOut(matrix, { width, height, scale, measure, file }, whole = matrix) {
  const down = lengthOf(matrix.rows);
  const across = lengthOf(matrix.columns);
  const rowLabels = "groups" in matrix.rows;
  const columnLabels = "groups" in matrix.columns;
  const margin = TITLE * scale;
  const bar = COLOUR_BAR[file ? "file" : "page"] * scale;
  const readable = READABLE * scale;
  const labels = [labelsOf(whole.rows), labelsOf(whole.columns)];
  const fontSize = scale * (width < 400 * scale || labels.some(({ length }) => length > 18) ? 12 : 14);
  const [rowRoom, columnRoom] = labels.map((each) =>
    Math.ceil(Math.max(...each.map((label) => measure(label, fontSize)))),
  );
  const left = margin + rowRoom + 10;
  // The last slanted label leans out over the colour bar.
  const leaning = Math.max(bar, 0.72 * measure(labels[1].at(-1) ?? "", fontSize));
  const slanted = columnLabels && matrix === whole && (width - left - leaning) / across >= 18 * scale;
  const right = slanted ? leaning : bar;
  const wide = width - left - right;
  const top = margin + 12 + (columnLabels ? columnRoom * (slanted ? 0.72 : 1) + 4 : readable);
  const needed = rowLabels && matrix === whole && down <= MOST_GROWN.rows ? down * MOST_GROWN.height * scale : 0;
  const tall = Math.max(needed, height - top - 8);
  let cellWidth = wide / across;
  let cellHeight = tall / down;
  if (columnLabels) {
    // Cells are square while there is room, and stretch when that leaves more labels readable.
    const side = Math.max(18 * scale, Math.min(cellWidth, cellHeight, 56 * scale));
    cellWidth = Math.min(cellWidth, Math.max(side, 24 * scale));
    cellHeight = Math.min(cellHeight, side);
  } else if (rowLabels) cellHeight = Math.min(cellHeight, 24 * scale);
  else if (matrix.square) cellWidth = cellHeight = Math.min(cellWidth, cellHeight);
  /** Where some labels must go, the rest stand further apart. @param {number} cell */
  const stepFor = (cell) => (cell >= readable ? 1 : Math.ceil((fontSize + 2) / cell));
  const drawn = columnLabels || matrix.square || matrix.smooth ? { cellWidth, joined: 1 } : inWholePixels(cellWidth);
  const margins = { left, top, right, margin };
  const type = { fontSize, scale, slanted };
  return {
    ...drawn,
    ...margins,
    ...type,
    down,
    across,
    cellHeight,
    rowStep: stepFor(cellHeight),
    columnStep: stepFor(cellWidth),
    crowded: (rowLabels && cellHeight < readable) || (columnLabels && cellWidth < readable),
    /** How many rows and columns would fit with every label. */
    fitting: [tall, wide].map((length) => Math.max(1, Math.floor(length / (ZOOMED_CELL * scale)))),
    width: left + drawn.cellWidth * across + right,
    height: top + cellHeight * down + 8,
  };
}

/**
 * A file is as large as it takes to label every token and draw every column.
 * @param {Matrix} matrix @param {Room["measure"]} measure
 */
export function layOutFile(matrix, measure) {
  /** @param {Along} axis @param {number} least */
  const room = (axis, least) => Math.max(least, 340 + lengthOf(axis) * ("groups" in axis ? 17 : 2));
  const size = { width: room(matrix.columns, 900), height: room(matrix.rows, 760) };
  return layOut(matrix, { ...size, scale: 1.3, measure, file: true });
}

/**
 * Returns the cell at a point of the frame. Row -1 is the keys' labels, and column -1 the queries'.
 * @param {Cells} cells @param {number} x @param {number} y @returns {CellAt | null}
 */
export function cellAt({ down, across, cellWidth, cellHeight, left = 0, top = 0, margin = 0, slanted }, x, y) {
  if (y < margin || x < margin) return null;
  const row = Math.max(-1, Math.floor((y - top) / cellHeight));
  const lean = row < 0 && slanted ? Math.max(0, top - y - 8) : 0;
  const column = Math.max(-1, Math.floor((x - lean - left) / cellWidth));
  return row >= down || column >= across || (row < 0 && column < 0) ? null : [row, column];
}
