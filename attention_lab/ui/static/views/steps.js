/** The output, one step at a time: what could have come next, and what was read. */
import { at, unpack } from "../core/arrays.js";
import { bar, button } from "../core/controls.js";
import { fill, h } from "../core/dom.js";
import { percent, placeName } from "../core/format.js";
import { light, spotAt, touched } from "../core/link.js";
import { say } from "../core/words.js";
import { UNIT, onTheme, swatch } from "../core/theme.js";

const SO_FAR = 30;

export function steps({ link }) {
  let shown;
  let step = 0;
  const [counter, body] = [h("b", { ariaLive: "polite" }), h(".steps-body")];
  const back = Object.assign(button("←", () => element.go(step - 1)), { ariaLabel: say("steps.back") });
  const next = Object.assign(button("→", () => element.go(step + 1)), { ariaLabel: say("steps.next") });
  const element = h(".steps", h(".stepper", back, counter, next), body);
  let words = [];

  function draw() {
    if (!shown || element.hidden) return;
    const { outcome, reading, layer, head } = shown;
    step = Math.max(0, Math.min(outcome.steps.length - 1, step));
    const { label, p, candidates } = outcome.steps[step];
    const listed = candidates.some(([candidate, share]) => candidate === label && share === p);
    const weights = reading && at(reading.weights, layer, head ?? unpack(reading.weights).shape[1] - 1, step);
    counter.textContent = say("steps.counter", { step, last: outcome.steps.length - 1 });
    [back.ariaDisabled, next.ariaDisabled] = [String(step === 0), String(step === outcome.steps.length - 1)];
    words = (reading?.words.groups ?? []).map((word, index) =>
      h(
        "span.word",
        { style: swatch(UNIT, weights[index]), ...link.source({ key: spotAt(reading.words, index) }) },
        h("bdi", word.label),
        h("small", `${unpack(reading.weights).approximate ? "≈" : ""}${percent(weights[index])}`),
      ),
    );
    const candidate = ([text, share]) =>
      h(`.candidate.${text === label && share === p ? "chosen" : ""}`, h("bdi", text), bar(share), h("span", percent(share, 1)));
    fill(
      body,
      h("p.so-far", step >= SO_FAR && "… ", outcome.tokens.target.slice(0, step + 1).slice(-SO_FAR).map((token) => [h("bdi", token), " "]), h("mark", label)),
      outcome.edited && h("p.note", say("steps.edited")),
      h("h4", say("steps.candidates")),
      candidates.map(candidate),
      !listed && candidate([label, p]),
      reading && [h("h4", say("steps.reads", { place: placeName({ kind: "cross", layer, head }) })), h(".words", words)],
    );
    link.rest({ query: { side: "target", rows: [step] } });
  }

  element.show = (next) => {
    // What a GPT has just written is its last step.
    if (next.outcome.prompt && next.outcome.followed !== shown?.outcome.followed) step = Infinity;
    shown = next;
    draw();
  };
  element.go = (next) => ((step = next), draw());
  element.onkeydown = ({ key }) => void ({ ArrowLeft: back, ArrowRight: next })[key]?.click();
  link.on(({ key }) => shown?.reading && light(words, touched(shown.reading.words, key)));
  onTheme(draw);
  return element;
}
