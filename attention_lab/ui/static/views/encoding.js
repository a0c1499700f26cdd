/** The sinusoidal encoding itself, for any length, d_model and base. */
import { at } from "../core/arrays.js";
import { alertLine, button, slider } from "../core/controls.js";
import { h, range, refill } from "../core/dom.js";
import { chart } from "../core/plot.js";
import { channel } from "../core/server.js";
import { say } from "../core/words.js";
import { signedScale } from "../core/theme.js";
import { heatmap } from "./heatmap.js";

const MOST_CURVES = 6;
const STOPS = {
  length: [4, 8, 12, 16, 24, 32, 48, 64, 96, 128, 192, 256],
  d_model: [4, 8, 16, 32, 64, 128, 256, 512],
  base: [2, 10, 30, 100, 300, 1000, 3000, 10000, 30000, 100000, 1000000],
};

export function encoding({ page }) {
  const state = { length: 48, d_model: 64, base: 10000, dimensions: [4, 5, 16], ...page.encoding };
  const alert = alertLine();
  const choose = (dimension) => {
    const others = state.dimensions.filter((each) => each !== dimension);
    update({ dimensions: others.length < state.dimensions.length ? others : [...others, dimension].slice(-MOST_CURVES) });
  };
  const table = heatmap({ name: say("positions.table"), height: 400, onCells: ([[, column]]) => column >= 0 && choose(column) });
  const similarity = heatmap({ name: say("positions.similarity"), height: 400 });
  const waves = chart(say("positions.curves"), 380);
  const chosen = h(".row");
  const sliders = Object.entries(STOPS).map(([name, stops]) => {
    const control = slider(say(`positions.${name}`), stops, (value) => update({ [name]: value }));
    control.set(state[name]);
    return control;
  });
  const part = (name, ...content) => h(".part", h("h4", say(`positions.${name}`)), content, h("p.note", say(`positions.${name}.about`)));
  const element = h(
    "section.card.encoding",
    h(".heading", h("h2", say("positions.title")), h(".row", sliders)),
    alert,
    h(".parts", part("table", table), part("curves", waves, chosen), part("similarity", similarity)),
  );

  function drawChosen({ dimensions, d_model }) {
    const remove = (dimension) =>
      Object.assign(button(`${dimension} ×`, () => choose(dimension), "small"), { ariaLabel: say("positions.remove", { dimension }) });
    const options = range(d_model).filter((each) => !dimensions.includes(each)).map((each) => h("option", String(each)));
    const onchange = ({ target }) => choose(Number(target.value));
    const add = h("select", { ariaLabel: say("positions.add"), dataset: { id: "add" }, onchange }, h("option", { disabled: true, selected: true }, say("positions.add")), options);
    refill(chosen, dimensions.map(remove), add);
  }

  const send = channel("encoding", element, (data, asked) => {
    alert.set("");
    drawChosen(asked);
    const shared = { rows: { count: asked.length }, rowTitle: say("axis.position") };
    const cosines = at(data.similarity);
    const lowest = cosines.reduce((least, value) => Math.min(least, value), 0);
    return Promise.all([
      table.show({ ...shared, columns: { count: asked.d_model }, columnTitle: say("axis.dimension"), values: at(data.table), scale: signedScale(1), name: say("value.value") }),
      similarity.show({ ...shared, square: true, columns: shared.rows, columnTitle: shared.rowTitle, values: cosines, scale: { low: lowest < 0 ? -1 : 0, high: 1 }, name: say("value.cosine") }),
      waves.show(data.curves),
    ]);
  }, alert.set);

  function update(fields) {
    Object.assign(state, fields);
    // The choice is kept, so that it comes back when d_model grows again.
    const fitting = state.dimensions.filter((dimension) => dimension < state.d_model);
    send({ ...state, dimensions: fitting.length || !state.dimensions.length ? fitting : [0, 1] });
  }

  update({});
  return Object.assign(element, { state: () => ({ page: { encoding: { ...state } } }) });
}
