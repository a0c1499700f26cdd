/** plotly.js, from the copy inside the plotly package. */
import { h, onResize } from "./dom.js";
import { isolated } from "./format.js";
import { onTheme, theme } from "./theme.js";

await new Promise((onload, onerror) => {
  document.head.append(h("script", { src: new URL("../plotly.min.js", import.meta.url).href, onload, onerror }));
});

const CONFIG = { displayModeBar: false, showSendToCloud: false, showTips: false, doubleClick: false };

/** Plotly reads tags, %{fields} and $formulas$ in labels. These entities come out as the characters. */
export const plain = (text) => isolated(text.replace(/[&<>%$]/g, (character) => `&#${character.charCodeAt(0)};`));

export const plot = (element, data, layout) =>
  window.Plotly.react(element, data, { ...layout, template: theme().template }, CONFIG);

/** Shows a figure that Python built, and keeps it in step with the width and the theme. */
export function chart(name, height = 280) {
  const element = h(".chart", { role: "img", ariaLabel: name, style: { "min-height": `${height}px` } });
  let figure;
  const redraw = () => {
    if (!figure || !element.clientWidth) return;
    const { data, layout } = structuredClone(figure);
    return plot(element, data, { ...layout, width: element.clientWidth, height });
  };
  onResize(element, redraw);
  onTheme(redraw);
  return Object.assign(element, { show: (next) => ((figure = next), redraw()) });
}
