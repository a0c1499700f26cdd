/** Heatmaps of tokens side by side. They take as many lines as they need for every token to keep its label. */
/** @import { Caption, Matrix, Page } from "../core/types.js" */
import { useElement, useWidth } from "../core/hooks.js";
import { lengthOf } from "../core/matrices.js";
import { typeScale } from "../core/theme.js";
import { html } from "../vendor/preact.js";
import { Heatmap } from "./heatmap/heatmap.js";
import { Part } from "./part.js";

/** In pixels: what a labelled cell needs, and what a map takes beside its cells. */
const [CELL, MARGINS] = [13, 170];
const [LEAST_WIDTH, LEAST_HEIGHT, MOST_HEIGHT] = [270, 290, 720];

/**
 * A map with no matrix is left out. Its `id` is its class and the name of its zoom. Other properties go to each heatmap.
 * @param {{maps: {id: string, name: string, matrix: Matrix | null, details: Caption, note?: string}[], page: Page}} props
 */
export function MapRow({ maps, page, ...shared }) {
  const element = useElement();
  const width = useWidth(element) / typeScale();
  const drawn = maps.filter(({ matrix }) => matrix);
  /** @param {"rows" | "columns"} side */
  const needed = (side) =>
    MARGINS + CELL * Math.max(0, ...drawn.map(({ matrix }) => (matrix ? lengthOf(matrix[side]) : 0)));
  const fitting = Math.max(1, Math.floor(width / Math.max(LEAST_WIDTH, needed("columns"))));
  // Four maps stand as two and two, and not as three and one.
  const columns = Math.ceil(drawn.length / Math.ceil(drawn.length / fitting)) || 1;
  const height = Math.min(MOST_HEIGHT, Math.max(LEAST_HEIGHT, needed("rows")));
  const parts = drawn.map(
    ({ id, ...map }) =>
      html`<${Part} key=${id} class=${id} picture=${Heatmap} kept=${[page, id]} height=${height} ...${map} ...${shared} />`,
  );
  return html`<div ref=${element} class="parts map-row" style=${{ "--columns": columns }}>${width > 0 && parts}</div>`;
}
