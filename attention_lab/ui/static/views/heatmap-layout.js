/** Where a heatmap's cells and labels go. The margins are set here, not by Plotly, so a pointer maps to a cell. */
import { lengthOf } from "../core/matrices.js";
import { theme } from "../core/theme.js";

const TITLE = 20;
const COLOUR_BAR = 52;
const LONGEST_LABEL = 14;
const READABLE = 12;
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

/** With `zoomed`, cells are big enough to label, even if the figure then needs scrolling. */
export function layOut({ rows, columns }, width, height, zoomed) {
  const [down, across] = [lengthOf(rows), lengthOf(columns)];
  const fontSize = width < 400 || Math.max(rows.groups?.length ?? 0, columns.groups?.length ?? 0) > 18 ? 12 : 14;
  const left = TITLE + labelRoom(rows, fontSize) + 10;
  const room = width - left - COLOUR_BAR;
  const slanted = Boolean(columns.groups) && !zoomed && Math.min(room / across, (height - 80) / down) >= 18;
  const top = TITLE + 12 + (columns.groups ? labelRoom(columns, fontSize) * (slanted ? 0.72 : 1) + 4 : 12);
  let [cellWidth, cellHeight] = [room / across, (height - top - 8) / down];
  if (columns.groups) {
    // Cells are square while there is room, and stretch when that leaves more labels readable.
    const side = Math.max(18, Math.min(cellWidth, cellHeight, 56));
    [cellWidth, cellHeight] = [Math.min(cellWidth, side), Math.min(cellHeight, side)];
  } else if (rows.groups) cellHeight = Math.min(cellHeight, 24);
  const crowded = Boolean((rows.groups && cellHeight < READABLE) || (columns.groups && cellWidth < READABLE));
  if (zoomed && crowded) [cellWidth, cellHeight] = [columns.groups ? 16 : cellWidth, 16];
  const every = (cell) => Math.ceil(READABLE / cell);
  return {
    ...{ down, across, left, top, cellWidth, cellHeight, fontSize, slanted, crowded },
    ...{ rowStep: every(cellHeight), columnStep: every(cellWidth), right: COLOUR_BAR, bottom: 8 },
    width: left + cellWidth * across + COLOUR_BAR,
    height: top + cellHeight * down + 8,
  };
}

/** The [row, column] at a point. Row -1 is the keys' labels, and column -1 the queries'. */
export function cellAt(box, x, y) {
  if (y < TITLE || x < TITLE) return null;
  const row = Math.max(-1, Math.floor((y - box.top) / box.cellHeight));
  const lean = row < 0 && box.slanted ? Math.max(0, box.top - y - 8) : 0;
  const column = Math.max(-1, Math.floor((x - lean - box.left) / box.cellWidth));
  return row >= box.down || column >= box.across || (row < 0 && column < 0) ? null : [row, column];
}
