/** Why scores are divided by √d_k. */
import { alertLine } from "../core/controls.js";
import { h } from "../core/dom.js";
import { chart } from "../core/plot.js";
import { channel } from "../core/server.js";
import { say } from "../core/words.js";

export function scaling() {
  const charts = ["spread", "peak", "gradient"].map((name) => [name, chart(say(`scaling.${name}`), 330)]);
  const parts = charts.map(([name, figure]) => h(".part", h("h4", say(`scaling.${name}`)), figure, h("p.note", say(`scaling.${name}.about`))));
  const [alert, about] = [alertLine(), h("p")];
  const element = h("section.card.scaling", h("h2", say("scaling.title")), about, alert, h(".parts", parts));
  const draw = ({ keys, figures }) => {
    about.textContent = say("scaling.about", { keys });
    return Promise.all(charts.map(([name, figure]) => figure.show(figures[name])));
  };
  channel("scaling", element, draw, alert.set)({});
  return element;
}
