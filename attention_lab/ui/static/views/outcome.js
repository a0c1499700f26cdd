/** The model's answer, and with edits the answer before them. */
import { bar, button } from "../core/controls.js";
import { h, refill } from "../core/dom.js";
import { percent, placeName, signed } from "../core/format.js";
import { axisOf, createLink, light, touched } from "../core/link.js";
import { say } from "../core/words.js";
import { onTheme, signedScale, swatch } from "../core/theme.js";

/** @param {[string, boolean][]} words each with whether it changed */
export const markedWords = (words, tag = "mark") =>
  words.length
    ? words.map(([word, changed]) => (changed ? [word.match(/^\s*/)[0], h(tag, word.trim())] : word))
    : h("em", say("outcome.nothing"));

export const joined = (words) => words.map(([word]) => word).join("");

const LONG_ANSWER = 90;
const PROMPT_END = 60;

/** In percentage points. */
const points = (now, before) => signed(100 * (now - before), Math.abs(now - before) < 0.095 ? 1 : 0);

export function outcome({ link = createLink(), onStep, onJump, notices = true } = {}) {
  const element = h(".outcome");
  let shown;
  let chips = [];

  function answerLine({ edited, before, after, given, prompt, notices: { sees_future } }) {
    const changed = before.some(([, marked]) => marked) || after.some(([, marked]) => marked);
    return h(
      `p.answer.${joined([...(changed ? before : []), ...after]).length > LONG_ANSWER ? "long" : ""}`,
      { ariaLive: "polite" },
      given && h("span.tag", say("outcome.own")),
      prompt && h("span.prompt", prompt.length > PROMPT_END ? `…${prompt.slice(-PROMPT_END)}` : prompt, changed && " "),
      changed && [h("span.was", markedWords(before, "del")), h("span.arrow", " → ")],
      h("span.now", markedWords(after)),
      edited && !changed && h("span.tag", say(sees_future ? "outcome.forced" : "outcome.same")),
    );
  }

  function tokenChip({ label, p, before }, step) {
    const change = shown.edited && h("small.change", { style: swatch(signedScale(1), p - before) }, points(p, before));
    const title = shown.edited ? `${percent(before, 1)} → ${percent(p, 1)}` : percent(p, 1);
    const properties = { title, dataset: { id: `step-${step}` }, ...link.source({ query: { side: "target", tokens: [step + 1] } }) };
    if (onStep) Object.assign(properties, { type: "button", onclick: () => onStep(step) });
    return h(`${onStep ? "button" : "span"}.token`, properties, h("bdi", label), h("span", h("small", percent(p)), change));
  }

  const labelBar = ({ label, p, before }) =>
    h(".label-bar", h("bdi", label), bar(p), h("span", shown.edited ? `${percent(before, 1)} → ` : "", h("b", percent(p, 1))));

  function pointer({ edited, later }) {
    if (!edited || !onJump) return null;
    if (!later) return h("p.note", say("outcome.no_later"));
    const jump = button(placeName(later), () => onJump(later), "link");
    jump.dataset.id = "later";
    return h("p.note.later", say("outcome.later"), " ", jump, " ", say("outcome.moved", { share: percent(later.moved) }));
  }

  function draw() {
    if (!shown) return;
    chips = shown.steps.map(tokenChip);
    const about = say(shown.edited ? (shown.given ? "outcome.given_edited" : "outcome.edited") : shown.given ? "outcome.given" : "outcome.tokens");
    refill(
      element,
      h(`.main.${shown.labels.length > 2 ? "many" : ""}`, answerLine(shown), chips.length ? h(".token-strip", h("span.about", about), h(".token-row", { tabIndex: onStep ? undefined : 0, role: "group", ariaLabel: about }, chips)) : h(".labels", shown.labels.map(labelBar))),
      h(".aside", notices && Object.values(shown.notices).map((notice) => h("p.notice", notice)), pointer(shown)),
    );
    if (shown.prompt) element.querySelector(".token-row").scrollLeft = 1e6;
  }

  link.on(({ query }) => shown && light(chips, touched(axisOf("target", shown.steps, 1), query)));
  onTheme(draw);
  return Object.assign(element, { show: (next) => ((shown = next), draw()) });
}
