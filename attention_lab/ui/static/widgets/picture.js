/** The picture as the model saw it, with one query's attention laid over its patches. */
/** @import { Axis, PackedPicture } from "../core/api.js" */
/** @import { Focus } from "../core/focus.js" */
/** @import { Caption, CellAt, Matrix, Page } from "../core/types.js" */
import { largest, range } from "../core/arrays.js";
import { groupOf, spotAt, touched } from "../core/focus.js";
import { fixed } from "../core/format.js";
import { classes } from "../core/hooks.js";
import { valueText } from "../core/matrices.js";
import { say } from "../core/settings.js";
import { html } from "../vendor/preact.js";
import { Button } from "./controls.js";
import { asPatches, inGrid, usePointer } from "./heatmap/pointer.js";
import { outlineOf } from "./outline.js";
import { FigureMenu } from "./saving.js";

/** How dark a patch that gets no attention is drawn. */
const SHADE = 0.8;
const SAVED_WIDTH = 560;

/**
 * Returns how dark each patch is drawn for one query. The patches come row by row, after [CLS] if there is one. A blocked patch's shade is NaN.
 * @param {PackedPicture} picture @param {Matrix<Axis>} matrix @param {number} query
 */
function overlayOf(picture, matrix, query) {
  const row = Math.max(0, groupOf(matrix.rows, query));
  const cells = range(picture.rows * picture.columns).map(
    (patch) => row * matrix.columns.groups.length + groupOf(matrix.columns, patch + picture.first),
  );
  const values = cells.map((cell) => (matrix.mask?.[cell] ? matrix.values[cell] : Number.NaN));
  const seen = values.filter((value) => !Number.isNaN(value));
  const [low, high] = matrix.scale.low < 0 ? [Math.min(...seen), Math.max(...seen)] : [0, largest(seen)];
  const { label, pieces } = matrix.rows.groups[row];
  return {
    row,
    cells,
    asking: pieces[0],
    shades: values.map((value) => SHADE * (1 - (value - low) / (high - low || 1))),
    about: say("picture.about", { query: label, name: matrix.name, high: fixed(high, 3) }),
  };
}

/**
 * @param {object} props
 * @param {PackedPicture} props.picture
 * @param {Matrix<Axis>} props.matrix
 * @param {Caption} props.caption
 * @param {Focus} props.focus
 * @param {Page} props.page its `patch` is the token whose attention is drawn
 * @param {(positions: number[]) => void} [props.onHide] if given, a press hides patches, and this gets their tokens
 */
export function Picture({ picture, matrix, caption, focus, page, onHide }) {
  const { shades, asking, row, cells, about } = overlayOf(picture, matrix, page.patch ?? 0);
  const patchAt = (/** @type {CellAt} */ [down, across]) => down * picture.columns + across;
  const tokenAt = (/** @type {CellAt} */ cell) => patchAt(cell) + picture.first;
  const { frame, pointed, stroke } = usePointer({
    cellsIn: asPatches(picture),
    painting: Boolean(onHide),
    onPoint(cell) {
      const key = inGrid(cell) && { side: matrix.columns.side, rows: [tokenAt(cell)] };
      focus.hover(key ? { query: spotAt(matrix.rows, row), key } : null);
    },
    onCells(pressed) {
      const tokens = pressed.filter(inGrid).map(tokenAt);
      if (tokens.length && onHide) onHide(tokens);
      else if (tokens.length) page.patch = tokens[0];
    },
  });
  const cell = pointed.value;
  const lit = touched(matrix.columns, focus.now.key).map((group) => matrix.columns.groups[group].pieces[0]);
  const painted = stroke.value.map(tokenAt);
  const squares = shades.map((shade, patch) => {
    const token = patch + picture.first;
    const marks = classes(
      token === asking && "query",
      lit.includes(token) && "lit",
      painted.includes(token) && "painted",
    );
    return html`<i class=${classes(Number.isNaN(shade) && "blocked", marks)} style=${{ "--shade": String(shade) }} />`;
  });
  return html`
    <div class="picture-view">
      <div ...${frame} class="picture-frame drawn" aria-label="${say("side.picture")}. ${say("heatmap.keys")}">
        <img alt=${say("picture.alt")} draggable=${false} src=${picture.url} />
        <div class="patches" style=${{ "--columns": picture.columns }}>${squares}</div>
      </div>
      <div class="under">
        <${Button} class="small" hidden=${!picture.first} aria-disabled=${asking === 0 || groupOf(matrix.rows, 0) < 0} onClick=${() => (page.patch = 0)}>
          ${say("picture.class")}
        <//>
        <p class="readout" aria-live="polite">${inGrid(cell) && `${cell}: ${valueText(matrix, cells[patchAt(cell)])}`}</p>
        <${FigureMenu} caption=${[...caption, about]} draw=${() => outlineOf(frame.ref.current, SAVED_WIDTH)} />
      </div>
      <p class="note">${about} ${say(onHide ? "picture.block" : "picture.inspect")}</p>
    </div>`;
}
