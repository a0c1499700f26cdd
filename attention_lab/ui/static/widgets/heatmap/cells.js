/** A heatmap's cells. Plotly takes most of a frame to draw them, so until it has, a thumbnail of the same numbers stands in. */
/** @import { Matrix, Plot } from "../../core/types.js" */
/** @import { Box } from "./layout.js" */
import { useElement } from "../../core/hooks.js";
import { theme } from "../../core/theme.js";
import { html, useLayoutEffect } from "../../vendor/preact.js";
import { usePlotElement } from "../plot.js";
import { thumbnail } from "../thumbnail.js";
import { figureOf } from "./figure.js";

const CLEAR = "rgba(0,0,0,0)";
/** Milliseconds after the frame with the thumbnail. Numbers that are replaced by then are never given to Plotly. */
const DELAY = 10;

/** For each element, what all but its numbers was drawn from. @type {WeakMap<Element, string>} */
const surroundings = new WeakMap();

/** If only the numbers differ, Plotly is spared the comparing of all the rest. @param {HTMLElement} element @param {Plot} figure */
function plot(element, { data, layout }) {
  const { z, zmin, zmax, ...rest } = data[0];
  const before = surroundings.get(element);
  surroundings.set(element, JSON.stringify([rest, layout]));
  if (surroundings.get(element) === before) Plotly.restyle(element, { z: [z], zmin, zmax });
  else Plotly.react(element, data, { ...layout, paper_bgcolor: CLEAR, plot_bgcolor: CLEAR }, { staticPlot: true });
}

/** @param {{matrix: Matrix, box: Box}} props */
export function Cells({ matrix, box }) {
  const element = useElement();
  const standIn = /** @type {{current: HTMLCanvasElement}} */ (useElement());
  const plotted = usePlotElement();
  useLayoutEffect(() => {
    const blocking = matrix.underMask ? "shown" : "clear";
    if (box.joined === 1) thumbnail(matrix, [box.down, box.across], standIn.current, blocking);
    element.current.ariaBusy = "true";
    function draw() {
      plot(plotted.current, figureOf(matrix, box));
      element.current.ariaBusy = "false";
    }
    let timer = 0;
    const frame = requestAnimationFrame(() => (timer = setTimeout(draw, DELAY)));
    return () => {
      cancelAnimationFrame(frame);
      clearTimeout(timer);
    };
  }, [box, theme()]);
  const size = { width: `${box.across * box.cellWidth}px`, height: `${box.down * box.cellHeight}px` };
  return html`
    <div ref=${element} class="heatmap-cells" aria-hidden="true">
      <canvas ref=${standIn} hidden=${box.joined > 1} style=${size} /><div ref=${plotted} class="plot" />
    </div>`;
}
