/** plotly.js, from ui/vendor/, and the charts that Python builds for it. */
/** @import { Attributes, Caption, Drawing, Plot } from "../core/types.js" */

import { isolated } from "../core/format.js";
import { useElement, useStable, useWidth } from "../core/hooks.js";
import { theme, typeScale } from "../core/theme.js";
import { html, useLayoutEffect } from "../vendor/preact.js";
import { FigureMenu } from "./saving.js";

const CONFIG = { displayModeBar: false, showSendToCloud: false, showTips: false, doubleClick: false };

/**
 * Escapes a label, in which Plotly would read tags, %{fields} and $formulas$.
 * @param {string} text
 */
export const plain = (text) => isolated(text.replace(/[&<>%$]/g, (character) => `&#${character.charCodeAt(0)};`));

/** @param {unknown} value @returns {value is Attributes} */
const isNested = (value) => value?.constructor === Object;

/**
 * Returns a copy of Plotly's nested attributes, with some changed. Plotly writes into what it is given.
 * @param {Attributes} base @param {Attributes} changes @returns {Attributes}
 */
export function merged(base, changes) {
  const copy = structuredClone(base);
  for (const [name, value] of Object.entries(changes)) {
    const old = copy[name];
    copy[name] = isNested(old) && isNested(value) ? merged(old, value) : value;
  }
  return copy;
}

/** @param {number} scale */
function template(scale) {
  const font = { size: 13 * scale };
  return merged(theme().template, { layout: { font, xaxis: { title: { font } }, yaxis: { title: { font } } } });
}

/** Returns a ref for the element that Plotly draws in. Plotly lets go of it when the component goes. */
export function usePlotElement() {
  const element = useElement();
  useLayoutEffect(() => {
    const drawnIn = element.current;
    return () => Plotly.purge(drawnIn);
  }, []);
  return element;
}

/** @param {Plot} figure @param {number} width @param {number} height @returns {Promise<Drawing>} */
export async function plotDrawing({ data, layout }, width, height) {
  const whole = { data, layout: { ...layout, template: template(1.2) } };
  const svg = await Plotly.toImage(whole, { format: "svg", width, height, imageDataOnly: true });
  return { width, height, content: [new DOMParser().parseFromString(svg, "image/svg+xml").documentElement] };
}

/**
 * A figure that Python built, in step with the width and the theme. A saved file says `details` under the name.
 * @param {{name: string, figure: Plot, details?: Caption, height?: number}} props
 */
export function Chart({ name, figure, details = [], height = 280 }) {
  const canvas = usePlotElement();
  const width = useWidth(canvas);
  const stable = useStable(figure);
  /** @param {Attributes} layout */
  const laidOut = (layout) => ({ data: structuredClone(figure.data), layout: merged(figure.layout, layout) });
  useLayoutEffect(() => {
    const { data, layout } = laidOut({ width, height: height * typeScale() });
    if (width) Plotly.react(canvas.current, data, { ...layout, template: template(typeScale()) }, CONFIG);
  }, [stable, width, height, theme(), typeScale()]);
  const asDrawing = () => plotDrawing(laidOut({ margin: { l: 80, r: 30, t: 44, b: 64 } }), 900, 500);
  return html`
    <div class="figure">
      <div ref=${canvas} class="chart drawn" role="img" aria-label=${name} style=${{ minHeight: `${height / 16}rem` }} />
      <${FigureMenu} caption=${[name, ...details]} draw=${asDrawing} />
    </div>`;
}
