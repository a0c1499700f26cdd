/** A whole map at one pixel a cell. Hundreds of these draw in the time of one Plotly figure. */
/** @import { Matrix } from "../core/types.js" */

import { useElement, useStable } from "../core/hooks.js";
import { sameMatrix } from "../core/matrices.js";
import { colours, isDark } from "../core/theme.js";
import { html, useLayoutEffect } from "../vendor/preact.js";

/**
 * @param {Pick<Matrix, "values" | "mask" | "scale">} matrix @param {number[]} shape ends in its rows and columns
 * @param {HTMLCanvasElement} [canvas] one to draw over
 * @param {"grey" | "clear" | "shown"} [blocking] how a blocked cell is drawn
 */
export function thumbnail(
  { values, mask, scale },
  shape,
  canvas = document.createElement("canvas"),
  blocking = "grey",
) {
  const [height, width] = shape.slice(-2);
  const image = new ImageData(width, height);
  const { data } = image;
  const colour = colours(scale);
  const grey = isDark() ? [74, 76, 84] : [196, 193, 186];
  for (let cell = 0; cell < values.length; cell++) {
    const isBlocked = (mask && !mask[cell] && blocking !== "shown") || Number.isNaN(values[cell]);
    const channels = isBlocked ? grey : colour(values[cell]);
    data[4 * cell] = channels[0];
    data[4 * cell + 1] = channels[1];
    data[4 * cell + 2] = channels[2];
    data[4 * cell + 3] = isBlocked && blocking === "clear" ? 0 : 255;
  }
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  // This keeps it off the GPU, where each of hundreds would be a layer of its own.
  canvas.getContext("2d", { willReadFrequently: true })?.putImageData(image, 0, 0);
  return canvas;
}

/** @param {{matrix: Pick<Matrix, "values" | "mask" | "scale">, shape: number[]}} props */
export function Thumbnail({ matrix: { values, mask, scale }, shape }) {
  const canvas = /** @type {{current: HTMLCanvasElement}} */ (useElement());
  // An edit leaves the heads before it as they are.
  const cells = useStable({ values, mask, scale }, sameMatrix);
  useLayoutEffect(() => void thumbnail(cells, shape, canvas.current), [cells, String(shape), isDark()]);
  return html`<canvas ref=${canvas} />`;
}
