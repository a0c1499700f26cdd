/** A whole map at one pixel a cell. Hundreds of these draw in the time of one Plotly figure. */
import { colours, isDark } from "../core/theme.js";

export function drawThumbnail(canvas, { values, mask, scale }, down, across) {
  const image = new ImageData(across, down);
  const { data } = image;
  const colour = colours(scale);
  const blocked = isDark() ? [74, 76, 84] : [196, 193, 186];
  for (let cell = 0; cell < values.length; cell++) {
    const channels = mask[cell] ? colour(values[cell]) : blocked;
    data[4 * cell] = channels[0];
    data[4 * cell + 1] = channels[1];
    data[4 * cell + 2] = channels[2];
    data[4 * cell + 3] = 255;
  }
  Object.assign(canvas, { width: across, height: down }).getContext("2d").putImageData(image, 0, 0);
  return canvas;
}
