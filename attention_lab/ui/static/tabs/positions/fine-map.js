/** A heatmap of positions in which every number gets a pixel. A mean of neighbouring waves would be a wrong picture. */
/** @import { Caption, Matrix } from "../../core/types.js" */
import { lengthOf } from "../../core/matrices.js";
import { typeScale } from "../../core/theme.js";
import { html } from "../../vendor/preact.js";
import { Heatmap } from "../../widgets/heatmap/heatmap.js";

/** In pixels: the room for the labels and the colour bar. */
const [BESIDE, ABOVE] = [130, 60];
const LEAST_HEIGHT = 380;

/** It scrolls sideways where the screen is too narrow. @param {{name: string, matrix: Matrix, caption: Caption}} props */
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
