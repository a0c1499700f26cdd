/** Heatmaps whose rows and columns are numbered positions or dimensions. */
/** @import { Matrix } from "../../core/types.js" */
import { lengthOf, signedScale } from "../../core/matrices.js";
import { say } from "../../core/settings.js";
import { typeScale } from "../../core/theme.js";
import { html } from "../../vendor/preact.js";
import { Heatmap } from "../../widgets/heatmap/heatmap.js";

/** In pixels: the room for the labels and the colour bar. */
const [BESIDE, ABOVE] = [130, 60];
const LEAST_HEIGHT = 380;

export const SIMILARITY = ["axis.position", "axis.position", "value.cosine"];

/**
 * @param {Matrix["values"]} values @param {readonly number[]} shape
 * @param {string[]} titles the locales' keys for the rows, the columns and the values @returns {Matrix}
 */
export function numberedMatrix(values, shape, titles, limit = 1) {
  const [rows, columns] = shape.map((count) => ({ count }));
  const [rowTitle, columnTitle, name] = titles.map((key) => say(key));
  return { rows, columns, values, rowTitle, columnTitle, name, scale: signedScale(limit) };
}

/**
 * Every number gets a pixel, since a mean of neighbouring waves would be a wrong picture. It scrolls sideways where the
 * screen is too narrow. @param {{name: string, matrix: Matrix}} props
 */
export function FineMap({ matrix, ...rest }) {
  const height = Math.max(LEAST_HEIGHT, lengthOf(matrix.rows) + ABOVE);
  // Columns that alternate need two pixels each, or they would beat against the screen's.
  const width = lengthOf(matrix.columns) * (matrix.smooth ? 1 : 2) + BESIDE * typeScale();
  return html`
    <div class="scroller fine-map" tabindex="0" role="group" aria-label=${rest.name}>
      <div style=${{ minWidth: `${width}px` }}>
        <${Heatmap} matrix=${matrix} height=${height} ...${rest} />
      </div>
    </div>`;
}
