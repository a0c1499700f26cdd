/** Where a heatmap's cells and labels go. The margins are set here, not by Plotly, so a pointer maps to a cell. */
import { lengthOf } from "../core/matrices.js";
import { theme } from "../core/theme.js";

const TITLE = 20;
const COLOUR_BAR = 52;
const LONGEST_LABEL = 14;
const READABLE = 12;
const ZOOMED_CELL = 16;
const ruler = document.createElement("canvas").getContext("2d");

export function shortened(label) {
  const characters = [...label];
  return characters.length > LONGEST_LABEL ? `${characters.slice(0, LONGEST_LABEL - 1).join("")}…` : label;
}

function labelRoom(axis, size) {
  ruler.font = `${size}px ${theme().template.layout.font.family}`;
  const labels = axis.groups?.map(({ label }) => shortened(label)) ?? [String(axis.count)];
  return Math.ceil(Math.max(...labels.map((label) => ruler.measureText(label).width)));
}

/** `scale` multiplies the type. A window on a larger map keeps the margins of its `whole`, so that it does not jump. */
export function layOut({ rows, columns, square }, width, height, scale, whole = { rows, columns }) {
  const [down, across] = [lengthOf(rows), lengthOf(columns)];
  const [margin, right, readable] = [TITLE, COLOUR_BAR, READABLE].map((length) => length * scale);
  const many = Math.max(whole.rows.groups?.length ?? 0, whole.columns.groups?.length ?? 0) > 18;
  const fontSize = scale * (width < 400 * scale || many ? 12 : 14);
  const left = margin + labelRoom(whole.rows, fontSize) + 10;
  const room = width - left - right;
  const slanted = Boolean(columns.groups) && columns === whole.columns && rows === whole.rows && Math.min(room / across, (height - 80 * scale) / down) >= 18 * scale;
  const top = margin + 12 + (columns.groups ? labelRoom(whole.columns, fontSize) * (slanted ? 0.72 : 1) + 4 : readable);
  const tall = height - top - 8;
  let [cellWidth, cellHeight] = [room / across, tall / down];
  if (columns.groups) {
    // Cells are square while there is room, and stretch when that leaves more labels readable.
    const side = Math.max(18 * scale, Math.min(cellWidth, cellHeight, 56 * scale));
    [cellWidth, cellHeight] = [Math.min(cellWidth, side), Math.min(cellHeight, side)];
  } else if (rows.groups) cellHeight = Math.min(cellHeight, 24 * scale);
  else if (square) cellWidth = cellHeight = Math.min(cellWidth, cellHeight);
  const every = (cell) => Math.ceil(readable / cell);
  return {
    ...{ down, across, left, top, right, margin, cellWidth, cellHeight, fontSize, scale, slanted, bottom: 8 },
    ...{ rowStep: every(cellHeight), columnStep: every(cellWidth) },
    crowded: Boolean((rows.groups && cellHeight < readable) || (columns.groups && cellWidth < readable)),
    /** How many rows and columns would fit with every label. */
    readable: [tall, room].map((length) => Math.max(1, Math.floor(length / (ZOOMED_CELL * scale)))),
    width: left + cellWidth * across + right,
    height: top + cellHeight * down + 8,
  };
}

/** The [row, column] at a point. Row -1 is the keys' labels, and column -1 the queries'. */
export function cellAt(box, x, y) {
  if (y < box.margin || x < box.margin) return null;
  const row = Math.max(-1, Math.floor((y - box.top) / box.cellHeight));
  const lean = row < 0 && box.slanted ? Math.max(0, box.top - y - 8) : 0;
  const column = Math.max(-1, Math.floor((x - lean - box.left) / box.cellWidth));
  return row >= box.down || column >= box.across || (row < 0 && column < 0) ? null : [row, column];
}
