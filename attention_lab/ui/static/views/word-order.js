/** The same words in two orders through the real model, with positions on and off. */
import { alertLine, headPicker, segments, textBox } from "../core/controls.js";
import { h } from "../core/dom.js";
import { UNEDITED } from "../core/edits.js";
import { fixed } from "../core/format.js";
import { createLink } from "../core/link.js";
import { differenceOf, matrixOf } from "../core/matrices.js";
import { modelOf, say, settings } from "../core/words.js";
import { createStore } from "../core/store.js";
import { chips } from "./chips.js";
import { heatmap } from "./heatmap.js";
import { positionSwitches } from "./knobs.js";
import { modelPicker } from "./model-picker.js";
import { outcome } from "./outcome.js";

/** Sums taken in another order round differently, by about this much. */
const ROUNDING = 1e-3;

function start(model) {
  const [text, other] = settings.examples.orders[modelOf(model).task];
  return { model, text, other, kind: "encoder", layer: 0, head: 0, intervention: { ...UNEDITED, positions_off: ["encoder"] } };
}

function sentenceRow(name, onSubmit) {
  const link = createLink();
  const [box, answer] = [textBox(say(`order.${name}`), onSubmit), outcome({ link, notices: false })];
  const parts = ["before", "after", "change"].map((part) => {
    const map = heatmap({ name: say(`order.${part}`), link, height: 270 });
    return Object.assign(h(".part", h("h4", say(`order.${part}`)), map), { map });
  });
  const notices = h("p.notice");
  const show = ({ outcome: result, before, after }) => {
    answer.show(result);
    const { surprise, ...others } = result.notices;
    notices.textContent = Object.values(others).join(" ");
    const matrices = [matrixOf(before), ...(result.edited ? [matrixOf(after), differenceOf(after)] : [])];
    parts.forEach((part, index) => (part.hidden = !matrices[index]));
    return Promise.all(matrices.map((matrix, index) => parts[index].map.show(matrix)));
  };
  return Object.assign(h(".order-row", h(".order-text", box, answer, notices), h(".parts", parts)), { box, show });
}

export function wordOrder({ scene: linked, report }) {
  const [element, alert, verdict, surprise] = [h("section.card.word-order"), alertLine(), h("p.verdict"), h("p.note")];
  const store = createStore({ handler: "two_orders", owner: element, scene: start(settings.models.find(({ own }) => own).id), alert, shares: false, onData: draw, onRefused: drawControls });
  const submit = () => store.change({ text: rows[0].box.input.value, other: rows[1].box.input.value });
  const rows = ["first", "second"].map((name) => sentenceRow(name, submit));
  const type = (scene) => [scene.text, scene.other].forEach((text, index) => rows[index].box.set(text));
  const begin = (model) => (type(start(model)), store.change(start(model)));
  const [model, switches, head, active] = [modelPicker(begin), positionSwitches(store), headPicker(store.change), chips(store)];
  const kinds = segments(say("kind"), [], (kind) => store.change({ kind, layer: 0 }));

  function drawControls() {
    model.set(store.shown.model);
    kinds.offer(Object.keys(modelOf(store.shown.model).layers).map((kind) => [kind, say(`kind.${kind}`)]));
    kinds.set(store.shown.kind);
    head.set(store.shown);
    switches.show();
  }

  function draw({ sentences, gap }) {
    drawControls();
    const lost = gap && gap.after < ROUNDING && gap.before >= ROUNDING;
    const key = !gap ? "different" : lost ? "lost" : gap.before < ROUNDING ? "same" : "kept";
    verdict.textContent = say(`order.${key}`, gap ? { before: fixed(gap.before, 2), after: fixed(gap.after, 4) } : {});
    surprise.textContent = sentences[0].outcome.notices.surprise ?? "";
    active.show(sentences[0].outcome.tokens);
    return Promise.all(sentences.map((sentence, index) => rows[index].show(sentence)));
  }

  element.append(h(".heading", h("h2", say("order.title")), model, switches), verdict, surprise, alert, h(".toolbar", kinds, head), ...rows, active);
  store.start(linked ?? { ...store.wanted }, { onScene: type, report });
  return Object.assign(element, { state: () => store.settled && { scene: store.shown } });
}
