/** What Live, Replay and Break it have in common: a scrubber, a choice of head, two curves and an answer. */
import { captioned, numbered, segments } from "../core/controls.js";
import { fill, h } from "../core/dom.js";
import { chart } from "../core/plot.js";
import { say } from "../core/words.js";

export function scrubber(onScrub) {
  const shown = h("output");
  const input = h("input", { type: "range", min: 0, ariaLabel: say("toy.scrub"), oninput: () => onScrub(Number(input.value)) });
  const set = (index, last, step) => {
    Object.assign(input, { max: last, value: index });
    input.ariaValueText = shown.textContent = say("toy.step", { step });
  };
  return Object.assign(h("label.slider.scrubber", input, shown), { set });
}

/** `place` is changed in place. `show` takes the packed weights by kind. */
export function placePicker(place, onChange) {
  const setter = (name) => (value) => ((place[name] = value), onChange());
  const [kinds, layers, heads] = ["kind", "layer", "head"].map((name) => segments(say(name), [], setter(name)));
  const show = (weights) => {
    if (!(place.kind in weights)) place.kind = Object.keys(weights)[0];
    const [layerCount, headCount] = weights[place.kind].shape;
    place.layer = Math.min(place.layer, layerCount - 1);
    if (place.head >= headCount) place.head = null;
    kinds.offer(Object.keys(weights).map((kind) => [kind, say(`kind.${kind}`)]));
    layers.offer(numbered(layerCount));
    heads.offer([...numbered(headCount), [null, say("mean")]]);
    [kinds, layers, heads].forEach((control, index) => control.set([place.kind, place.layer, place.head][index]));
  };
  return Object.assign(h(".row", kinds, captioned(say("layer"), layers), captioned(say("head"), heads)), { show });
}

/** A copy of a figure of curves, with an upright line at `step`. */
export const marked = ({ data, layout }, step) => ({
  data,
  layout: { ...layout, shapes: [{ type: "line", x0: step, x1: step, y0: 0, y1: 1, yref: "paper", line: { width: 1.5, dash: "dot" } }] },
});

export function toyCurves(height) {
  const parts = ["loss", "accuracy"].map((measure) => {
    const figure = chart(say(`toy.${measure}.title`), height);
    return Object.assign(h(".part", h("h4", say(`toy.${measure}.title`)), figure), { measure, figure });
  });
  /** `about` is what ui/training.py's `toys` gave. */
  const show = (about, runs, names, step) =>
    Promise.all(
      parts.map(({ measure, figure }) => {
        const { data, layout } = about.figures[measure];
        const unit = measure === "accuracy" ? 100 : 1;
        const traces = runs.map(({ frames }, at) => ({ ...data[at], name: names[at], x: frames.map((each) => each.step), y: frames.map((each) => unit * each[measure]) }));
        const whole = { ...layout, showlegend: runs.length > 1, xaxis: { ...layout.xaxis, range: [-5, about.steps + 5] } };
        return figure.show(marked({ data: traces, layout: whole }, step));
      }),
    );
  return Object.assign(parts, { show });
}

/** "3 1 4 → 4 1 3", with the wrong digits marked. */
export function toyAnswer(element, { source, answer }, { output }) {
  const right = String(output) === String(answer);
  const digits = source.filter((label) => !label.startsWith("<")).join(" ");
  const written = output.map((label, at) => [label === answer[at] ? label : h("mark", label), " "]);
  fill(element, h("span.was", digits), h("span.arrow", " → "), h("span.now", output.length ? written : h("em", say("outcome.nothing"))), h("span.tag", right ? say("toy.right") : say("toy.wrong", { answer: answer.join(" ") })));
}

export const unpadded = ({ source, target }) => ({ source: source.filter((label) => label !== "<pad>"), target: target.filter((label) => label !== "<pad>") });
