/** A whole map at one pixel a cell. Hundreds of these draw in the time of one Plotly figure. */
import { colours, isDark } from "../core/theme.js";

export function drawThumbnail(canvas, { values, mask, scale }, down, across) {
  const image = new ImageData(across, down);
  const colour = colours(scale);
  const blocked = isDark() ? [74, 76, 84] : [196, 193, 186];
  for (let cell = 0; cell < values.length; cell++) {
    const [red, green, blue] = mask[cell] ? colour(values[cell]) : blocked;
    image.data[4 * cell] = red;
    image.data[4 * cell + 1] = green;
    image.data[4 * cell + 2] = blue;
    image.data[4 * cell + 3] = 255;
  }
  Object.assign(canvas, { width: across, height: down }).getContext("2d").putImageData(image, 0, 0);
  return canvas;
}
