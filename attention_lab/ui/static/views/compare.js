/** Two sentences side by side in one head. */
import { textBox } from "../core/controls.js";
import { fill, h } from "../core/dom.js";
import { withoutPlaces } from "../core/edits.js";
import { percent, placeName } from "../core/format.js";
import { matrixOf } from "../core/matrices.js";
import { say } from "../core/words.js";
import { drawer } from "./drawer.js";
import { heatmap } from "./heatmap.js";
import { joined } from "./outcome.js";
import { examplesFor } from "./sentence-bar.js";

function answerOf({ after, followed, labels, notices }) {
  const likeliest = labels.length ? ` ${percent(Math.max(...labels.map(({ p }) => p)), 1)}` : "";
  const rows = followed !== null && followed.trim() !== joined(after).trim() && h("span.note", ` ${say("compare.rows", { followed })}`);
  return [h("b", joined(after) + likeliest), rows, Object.values(notices).map((text) => h("span.notice", text))];
}

/** What both pictures must have in common. */
const setting = ({ model, kind, layer, head, view, intervention }) =>
  JSON.stringify([model, kind, layer, head, view, withoutPlaces(intervention)]);

export function compare({ link, typed }) {
  let first, second;
  const box = textBox(say("compare.other"), (text) => ((typed = text), request()), { submit: say("compare.run") });
  const maps = [heatmap({ name: say("compare.first"), link, height: 330 }), heatmap({ name: say("compare.other"), height: 330 })];
  const [answers, own, place] = [[h("p.small-answer"), h("p.small-answer")], h("p.fixed-text"), h("p.note")];

  function request() {
    const { scene } = first;
    const text = typed ?? examplesFor(scene.model).find((example) => example !== scene.text);
    if (document.activeElement !== box.input) box.set(text);
    element.request({ ...scene, text, target: null, pair: null, intervention: withoutPlaces(scene.intervention) });
  }

  function draw() {
    // Until the other sentence has come back for the same head, the old pair stays.
    if (!element.open || !second || second.setting !== setting(first.scene)) return;
    const [a, b] = [first.matrix, matrixOf(second.head)];
    // One colour must mean one number in both pictures.
    const scale = a.name === b.name && b.scale.high > a.scale.high ? b.scale : a.scale;
    [own.textContent, place.textContent] = [first.scene.text, say("compare.place", { place: placeName(first.scene) })];
    [first, second].forEach(({ outcome }, index) => fill(answers[index], answerOf(outcome)));
    return Promise.all([maps[0].show({ ...a, scale }), maps[1].show({ ...b, scale })]);
  }

  const content = [h(".halves", h("div", own, answers[0], maps[0]), h("div", box, answers[1], maps[1])), place];
  const element = drawer("compare", "compared", content, (data, asked) => ((second = { ...data, setting: setting(asked) }), draw()));
  element.show = (scene, matrix, outcome) => {
    first = { scene, matrix, outcome };
    request();
    draw();
  };
  element.typed = () => typed ?? null;
  element.addEventListener("toggle", draw);
  return element;
}
