/** plotly.js, from the copy inside the plotly package. */
import { h, onResize } from "./dom.js";
import { isolated } from "./format.js";
import { figureMenu } from "./saving.js";
import { onTheme, theme, typeScale } from "./theme.js";

/** head.html asks for the script. */
export async function plotlyLoaded() {
  while (!window.Plotly) await new Promise((done) => setTimeout(done, 15));
}

const CONFIG = { displayModeBar: false, showSendToCloud: false, showTips: false, doubleClick: false };

/** Plotly reads tags, %{fields} and $formulas$ in labels. These entities come out as the characters. */
export const plain = (text) => isolated(text.replace(/[&<>%$]/g, (character) => `&#${character.charCodeAt(0)};`));

function template(scale) {
  const { layout } = theme().template;
  const axis = { ...layout.xaxis, title: { font: { ...layout.xaxis.title.font, size: 13 * scale } } };
  return { layout: { ...layout, font: { ...layout.font, size: 13 * scale }, xaxis: axis, yaxis: axis } };
}

export const plot = (element, data, layout) => window.Plotly.react(element, data, { ...layout, template: template(typeScale()) }, CONFIG);

/** With a background and a title, which on the page are the card's. */
export async function plotAsSvg(title, data, layout) {
  const heading = { text: plain(title), x: 0.5, y: 1, yanchor: "top", pad: { t: 12 }, font: { size: 17 } };
  const whole = { ...layout, template: template(1.2), title: heading, paper_bgcolor: theme().card };
  return window.Plotly.toImage({ data, layout: whole }, { format: "svg", width: layout.width, height: layout.height, imageDataOnly: true });
}

/** Shows a figure that Python built, and keeps it in step with the width and the theme. */
export function chart(name, height = 280) {
  const canvas = h(".chart", { role: "img", ariaLabel: name, style: { "min-height": `${height / 16}rem` } });
  let figure;
  const redraw = () => {
    if (!figure || !canvas.clientWidth) return;
    const { data, layout } = structuredClone(figure);
    return plot(canvas, data, { ...layout, width: canvas.clientWidth, height: height * typeScale() });
  };
  const asSvg = () => {
    const { data, layout } = structuredClone(figure);
    return plotAsSvg(name, data, { ...layout, width: 900, height: 540, margin: { l: 80, r: 30, t: 84, b: 64 } });
  };
  onResize(canvas, redraw);
  onTheme(redraw);
  const element = h(".figure", canvas, figureMenu(() => name, asSvg));
  return Object.assign(element, { show: (next) => ((figure = next), redraw()) });
}
