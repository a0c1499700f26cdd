/** The diagram, beside the picked block's tensors, formula and code. */
import { at, largest } from "../core/arrays.js";
import { alertLine, headPicker } from "../core/controls.js";
import { fill, h, range } from "../core/dom.js";
import { createLink } from "../core/link.js";
import { maskOf, titles } from "../core/matrices.js";
import { modelOf, say } from "../core/words.js";
import { createStore } from "../core/store.js";
import { UNIT, signedScale } from "../core/theme.js";
import { excerpt } from "./code.js";
import { diagram } from "./diagram.js";
import { heatmap } from "./heatmap.js";
import { opening, sentenceBar } from "./sentence-bar.js";

const START = { kind: "encoder", block: "positions", layer: 0, head: 0 };
const OUTSIDE_LAYERS = ["tokens", "embedding", "positions", "next_token", "label"];
const PER_HEAD = ["split", "scores", "mask", "softmax", "mix"];

const shapeText = (shape) => `[${shape.join(", ")}]`;

function matrixFor({ name, rows, columns, values, mask, flags }) {
  const cell = columns && columns.side !== "output";
  const axes = cell ? titles(rows, columns) : { rowTitle: say("axis.token"), columnTitle: say(columns ? "axis.output" : "axis.dimension") };
  if (flags) return maskOf({ rows, columns, mask: at(flags), ...axes });
  const scale = ["weights", "probabilities"].includes(name) ? UNIT : signedScale(largest(at(values)) || 1);
  return { rows, columns: columns ?? { count: values.shape[1] }, values: at(values), mask: mask && at(mask), scale, name: say("value.value"), ...axes };
}

function tensorView(link) {
  const [heading, ids] = [h("h4"), h(".words")];
  const map = heatmap({ name: say("anatomy.tensor"), link, height: 320 });
  const show = (tensor) => {
    const shape = shapeText(tensor.shape) + (tensor.broadcast ? ` → ${shapeText(tensor.broadcast)}` : "");
    fill(heading, say(`tensor.${tensor.name}`), " ", h("code.shape", shape));
    [map.hidden, ids.hidden] = [Boolean(tensor.ids), !tensor.ids];
    if (!tensor.ids) return map.show(matrixFor(tensor));
    fill(ids, tensor.ids.map((id, index) => h("span.word", h("bdi", tensor.rows.groups[index].label), h("small", String(id)))));
  };
  return Object.assign(h(".tensor", heading, ids, map), { show });
}

export function wholeModel({ scene: linked, report }) {
  const [element, alert, link] = [h("section.whole-model"), alertLine(), createLink()];
  const store = createStore({ handler: "block", owner: element, scene: { ...opening(), ...START }, alert, onData: draw, onRefused: () => bar.keep(store.shown) });
  const bar = sentenceBar((fields) => store.change(fields.model === store.wanted.model ? fields : { ...fields, ...START }));
  const picture = diagram(async (place) => {
    const last = modelOf(store.wanted.model).layers[place.kind] - 1;
    await store.change({ ...place, layer: Math.min(store.wanted.layer, last) });
    // On a phone the panel is under the diagram, out of sight.
    if (panel.getBoundingClientRect().top >= picture.getBoundingClientRect().bottom) panel.scrollIntoView({ behavior: "smooth" });
  });
  const head = headPicker(store.change, { mean: false });
  const [title, about, formula, code, result] = [h("h3"), h("p"), h(".formula", { tabIndex: 0 }), h("div"), h("p.note")];
  const tensors = range(3).map(() => tensorView(link));
  const panel = h(".card.block-panel", h(".heading", title, head), about, formula, h(".tensors", tensors), code);

  function draw(data) {
    const scene = store.shown;
    const { block, kind } = scene;
    picture.show(scene);
    head.set(scene);
    head.firstChild.hidden = OUTSIDE_LAYERS.includes(block);
    head.lastChild.hidden = !PER_HEAD.includes(block);
    title.textContent = `${say(`kind.${kind}`)}: ${say(`block.${block}.title`)}`;
    about.textContent = say(["project", "mask"].includes(block) ? `block.${block}.about.${kind}` : `block.${block}.about`);
    // The formula is MathML from ui/blocks.py. Nothing that a user typed is in it.
    formula.innerHTML = data.formula;
    fill(code, data.code.map(excerpt));
    fill(result, say("anatomy.output"), " ", h("b", data.output), Object.values(data.notices).map((text) => h("span.notice", text)));
    element.classList.add("ready");
    tensors.forEach((view, index) => (view.hidden = !data.tensors[index]));
    return Promise.all(data.tensors.map((tensor, index) => tensors[index].show(tensor)));
  }

  fill(element, bar, alert, h(".results.anatomy-panels", h(".card", picture, result), panel));
  bar.follow(() => store.shown);
  store.start(linked, { onScene: bar.set, report });
  return Object.assign(element, { state: () => element.matches(".ready") && store.settled && { scene: store.shown } });
}
