/** The model's answer, and with edits the answer before them. */
/** @import { Outcome } from "../core/api.js" */
/** @import { Page, Place } from "../core/types.js" */
/** @import { FunctionComponent } from "../vendor/preact.js" */

import { h, refill } from "../core/dom.js";
import { axisOf, Focus, light, touched } from "../core/focus.js";
import { labelName, percent, placeName, signed } from "../core/format.js";
import { classes, useChange, useElement } from "../core/hooks.js";
import { signedScale } from "../core/matrices.js";
import { remember, remembered } from "../core/memory.js";
import { say } from "../core/settings.js";
import { onTheme, swatch } from "../core/theme.js";
import { html, signal, useLayoutEffect } from "../vendor/preact.js";
import { Bar, Button, bar, button, Toggle, toggle } from "./controls.js";
import { PaintedAnswer } from "./painting.js";

const LONG_ANSWER = 90;
const PROMPT_END = 60;
/** Notices that the model could not read its input. They stand above the answer, which then means little. */
const WARNINGS = ["english_only", "capitals", "unknown_words", "caption_form", "subjects", "no_prefix", "no_language"];

/** @typedef {Outcome["after"]} Words each with whether it changed */

/** @param {Words} words */
export const joined = (words) => words.map(([word]) => word).join("");

/**
 * A gloss is an attribute, so that the answer is copied without it.
 * @param {Words} words @param {"mark" | "del"} [tag] for those that changed @param {Outcome["glosses"]} [glosses]
 */
export function markedWords(words, tag = "mark", glosses = null) {
  if (!words.length) return h("em", say("outcome.nothing"));
  return words.map(([part, changed]) => {
    const word = part.trim();
    const gloss = glosses && Object.hasOwn(glosses, word) ? glosses[word] : "";
    const text = changed ? h(tag, word) : word;
    const dataset = { gloss: gloss ?? say("gloss.unknown") };
    return [
      part.slice(0, part.indexOf(word)),
      gloss === "" ? text : h(`span.glossed.${gloss ? "" : "unknown"}`, { dataset }, text),
    ];
  });
}

/** @param {Outcome} outcome @param {Outcome["glosses"]} glosses */
function answerLine({ edited, before, after, given, prompt, labels, steps, notices }, glosses) {
  if (!after.length && !before.length && !labels.length && !steps.length) return h("p.note", say("outcome.no_answer"));
  const changed = [...before, ...after].some(([, marked]) => marked);
  /** @param {Words} words @returns {Words} */
  const named = (words) => (labels.length && words.length === 1 ? [[labelName(words[0][0]), words[0][1]]] : words);
  return h(
    `p.answer.${joined(changed ? [...before, ...after] : after).length > LONG_ANSWER ? "long" : ""}`,
    { ariaLive: "polite" },
    given && h("span.tag", say("outcome.own")),
    prompt && h("span.prompt", prompt.length > PROMPT_END ? `…${prompt.slice(-PROMPT_END)}` : prompt, changed && " "),
    changed && [
      h("span.was", { dataset: { label: say("outcome.before") } }, markedWords(named(before), "del", glosses)),
      h("span.arrow", " → "),
    ],
    h("span.now", markedWords(named(after), "mark", glosses)),
    edited && !changed && h("span.tag", say(notices.sees_future ? "outcome.forced" : "outcome.same")),
  );
}

/** @param {Outcome} outcome @param {((label: string) => void) | null} onLabel */
function labelBars({ labels, edited }, onLabel) {
  /** @param {string} label */
  function name(label) {
    const text = h("bdi", labelName(label));
    const properties = { title: say("push.hint"), dataset: { id: `label-${label}` }, onclick: () => onLabel?.(label) };
    return onLabel ? h("button.label", { ...properties, type: "button" }, text) : text;
  }
  const bars = labels.map(({ label, p, before }) =>
    h(".label-bar", name(label), bar(p), h("span", edited && `${percent(before, 1)} → `, h("b", percent(p, 1)))),
  );
  return h(".labels", bars);
}

/** @param {Outcome} outcome */
function aboutTokens({ edited, given, follows_new }) {
  if (!edited) return say(given ? "outcome.given" : "outcome.tokens");
  if (follows_new) return say("outcome.new_edited");
  return say(given ? "outcome.given_edited" : "outcome.edited");
}

/** In percentage points. @param {number} change */
const points = (change) => signed(100 * change, Math.abs(change) < 0.095 ? 1 : 0);

/** A link's choice holds for its view; otherwise this browser's. @param {Page} page */
export const wantsGlosses = (page) => page.glosses ?? remembered("glosses") !== "off";

/**
 * @param {object} options
 * @param {Page} options.page
 * @param {Focus} [options.focus]
 * @param {(step: number) => void} [options.onStep]
 * @param {(label: string) => void} [options.onLabel]
 * @param {(place: Place) => void} [options.onJump] goes to the later head that changed most
 * @param {boolean} [options.notices]
 */
export function outcomeView({ page, focus = new Focus(), onStep, onLabel, onJump, notices = true }) {
  /** @type {Outcome | null} */
  let shown = null;
  /** @type {HTMLElement[]} */
  let chips = [];
  let traceable = false;
  const element = h(".outcome.drawn");
  const glossing = toggle(say("gloss.switch"), (on) => {
    remember("glosses", on ? "on" : "off");
    for (const each of document.querySelectorAll(".outcome")) each.dispatchEvent(new Event("glosses"));
  });
  glossing.input.dataset.id = "glosses";
  glossing.element.title = say("gloss.about");

  /** @param {Outcome["steps"][number]} token @param {number} step */
  function tokenChip({ label, p, before }, step) {
    const change =
      shown?.edited && h("small.change", { style: swatch(signedScale(1), p - before) }, points(p - before));
    const title = shown?.edited
      ? say("outcome.token_moved", { before: percent(before, 1), now: percent(p, 1) })
      : percent(p, 1);
    const properties = {
      title: traceable ? `${title}. ${say("push.hint")}` : title,
      dataset: { id: `step-${step}` },
      ...focus.source({ query: { side: "target", tokens: [step + 1] } }),
    };
    const content = [h("bdi", label), h("span", h("small", percent(p)), change)];
    if (!onStep) return h("span.token", properties, content);
    return h("button.token", { ...properties, type: "button", onclick: () => onStep(step) }, content);
  }

  /** @param {Outcome} outcome */
  function pointer({ edited, later }) {
    if (!edited || !onJump) return null;
    if (!later) return h("p.note", say("outcome.no_later"));
    const jump = button(placeName(later), () => onJump(later), "textual");
    jump.dataset.id = "later";
    return h(
      "p.note.later",
      say("outcome.later"),
      " ",
      jump,
      " ",
      say("outcome.moved", { share: percent(later.moved) }),
    );
  }

  function draw() {
    if (!shown) return;
    const { labels, glosses, prompt } = shown;
    const about = aboutTokens(shown);
    if (glosses) page.glosses = wantsGlosses(page);
    glossing.set(wantsGlosses(page));
    chips = shown.steps.map(tokenChip);
    const row = h(".token-row", { role: "group", ariaLabel: about, ...(!onStep && { tabIndex: 0 }) }, chips);
    const strip = chips.length
      ? h(".token-strip", h("span.about", about), row)
      : labelBars(shown, (traceable && onLabel) || null);
    const line = answerLine(shown, wantsGlosses(page) ? glosses : null);
    refill(
      element,
      h(`.main.${labels.length > 2 ? "many" : ""}`, line, strip),
      h(
        ".aside",
        notices && Object.values(shown.notices).map((notice) => h("p.notice", notice)),
        pointer(shown),
        glosses && glossing,
      ),
    );
    if (prompt) row.scrollLeft = row.scrollWidth;
  }

  /** @param {Outcome} outcome @param {boolean} [tracing] whether a click on it can ask why */
  function show(outcome, tracing = false) {
    [shown, traceable] = [outcome, tracing];
    draw();
  }

  focus.watch(({ query }) => light(chips, touched(axisOf("target", chips.map(String), 1), query)));
  element.addEventListener("glosses", () => {
    page.glosses = null;
    draw();
  });
  onTheme(element, draw);
  return { element, show };
}

// COMPONENTS

/** @typedef {{onWord: (start: number, old: boolean) => void, isChosen: (start: number, old: boolean) => boolean}} WordPress `start` counts the characters before the word, less spaces */

/**
 * What the component of each type of answer is given.
 * @typedef {object} AnswerProps
 * @property {Outcome} outcome
 * @property {Outcome["glosses"]} glosses null while they are switched off
 * @property {Focus} [focus]
 * @property {(step: number) => void} [onStep]
 * @property {(label: string) => void} [onLabel]
 * @property {boolean} [traceable] whether a click on a token asks why
 * @property {boolean} [brief] whether the tokens and the switch for glosses are left out
 * @property {WordPress} [press] makes each word of the answer a button
 */

/**
 * A gloss is an attribute, so that the answer is copied without it.
 * @param {{words: Words, old?: boolean, glosses?: Outcome["glosses"], press?: WordPress}} props
 */
export function MarkedWords({ words, old = false, glosses = null, press }) {
  if (!words.length) return html`<em>${say("outcome.nothing")}</em>`;
  return words.map(([part, changed], index) => {
    const [word, start] = [part.trim(), joined(words.slice(0, index)).replace(/\s/g, "").length];
    const gloss = glosses && Object.hasOwn(glosses, word) ? glosses[word] : "";
    const text = changed ? html`<${old ? "del" : "mark"}>${word}<//>` : word;
    const glossed = gloss !== "" && {
      class: classes("glossed", !gloss && "unknown"),
      "data-gloss": gloss ?? say("gloss.unknown"),
    };
    const content = glossed ? html`<span ...${glossed}>${text}</span>` : text;
    const button = html`
      <button type="button" class="answer-word" aria-pressed=${press?.isChosen(start, old)} onClick=${() => press?.onWord(start, old)}>${content}</button>`;
    return [part.slice(0, part.indexOf(word)), press ? button : content];
  });
}

/** The answer in words, after the one from before the edits if they differ. @param {AnswerProps} props */
function AnswerLine({ outcome: { edited, before, after, given, prompt, notices }, glosses, press }) {
  const changed = [...before, ...after].some(([, marked]) => marked);
  const was = html`
    <span class="was" data-label=${say("outcome.before")}><${MarkedWords} words=${before} old glosses=${glosses} press=${press} /></span>
    <span class="arrow"> → </span>`;
  const start = prompt && (prompt.length > PROMPT_END ? `…${prompt.slice(-PROMPT_END)}` : prompt);
  const long = joined(changed ? [...before, ...after] : after).length > LONG_ANSWER;
  return html`
    <p class=${classes("answer", long && "long")} aria-live="polite">
      ${given && html`<span class="tag">${say("outcome.own")}</span>`}
      ${start && html`<span class="prompt">${start}${changed && " "}</span>`}
      ${changed && was}
      <span class="now"><${MarkedWords} words=${after} glosses=${glosses} press=${press} /></span>
      ${edited && !changed && html`<span class="tag">${say(notices.sees_future ? "outcome.forced" : "outcome.same")}</span>`}
    </p>`;
}

/** Each token that was written, with its probability. @param {AnswerProps} props */
function TokenStrip({ outcome, focus, onStep, traceable, brief }) {
  const [{ steps, edited, prompt }, about, row] = [outcome, aboutTokens(outcome), useElement()];
  const lit = touched(axisOf("target", steps.map(String), 1), focus?.now.query);
  useLayoutEffect(() => {
    if (prompt && row.current) row.current.scrollLeft = row.current.scrollWidth;
  }, [outcome]);
  if (brief || !steps.length) return null;
  const chips = steps.map(({ label, p, before }, step) => {
    const title = edited
      ? say("outcome.token_moved", { before: percent(before, 1), now: percent(p, 1) })
      : percent(p, 1);
    const change =
      edited && html`<small class="change" style=${swatch(signedScale(1), p - before)}>${points(p - before)}</small>`;
    return html`
      <${onStep ? "button" : "span"} class=${classes("token", lit.includes(step) && "lit")} data-id="step-${step}"
        title=${traceable ? `${title}. ${say("push.hint")}` : title} onClick=${() => onStep?.(step)}
        ...${focus?.source({ query: { side: "target", tokens: [step + 1] } })}>
        <bdi>${label}</bdi><span><small>${percent(p)}</small>${change}</span>
      <//>`;
  });
  return html`
    <div class="token-strip">
      <span class="about">${about}</span>
      <div ref=${row} class="token-row" role="group" aria-label=${about} tabindex=${onStep ? null : 0}>${chips}</div>
    </div>`;
}

/** @param {AnswerProps} props */
const TextAnswer = (props) => html`
  <div class="main"><${AnswerLine} ...${props} /><${TokenStrip} ...${props} /></div>`;

/** @param {AnswerProps} props */
function LabelAnswer({ outcome, onLabel }) {
  const { labels, edited, before, after } = outcome;
  /** @param {Words} words @returns {Words} */
  const named = (words) => (words.length === 1 ? [[labelName(words[0][0]), words[0][1]]] : words);
  const bars = labels.map(({ label, p, before }) => {
    const text = html`<bdi>${labelName(label)}</bdi>`;
    const asking = html`
      <button type="button" class="label" title=${say("push.hint")} data-id="label-${label}" onClick=${() => onLabel?.(label)}>${text}</button>`;
    return html`
      <div class="label-bar" key=${label}>
        ${onLabel ? asking : text}<${Bar} share=${p} /><span>${edited && `${percent(before, 1)} → `}<b>${percent(p, 1)}</b></span>
      </div>`;
  });
  return html`
    <div class=${classes("main", labels.length > 2 && "many")}>
      <${AnswerLine} outcome=${{ ...outcome, before: named(before), after: named(after) }} />
      <div class="labels">${bars}</div>
    </div>`;
}

/** @param {AnswerProps} props */
const PictureAnswer = (props) =>
  html`<div class="main"><${PaintedAnswer} ...${props} /><${TokenStrip} ...${props} /></div>`;

const NoAnswer = () => html`<div class="main"><p class="note">${say("outcome.no_answer")}</p></div>`;

/** The component for each type of answer. @type {Record<string, FunctionComponent<AnswerProps>>} */
const ANSWERS = { text: TextAnswer, label: LabelAnswer, picture: PictureAnswer, none: NoAnswer };

/** @param {Outcome} outcome */
function typeOf({ labels, before, after, steps, painting }) {
  if (painting) return "picture";
  if (labels.length) return "label";
  return before.length || after.length || steps.length ? "text" : "none";
}

/** The last use of a switch for glosses, which holds for every answer that is open. */
const switched = signal(/** @type {boolean | null} */ (null));

/** @param {{later: Outcome["later"], onJump: (place: Place) => void}} props */
function LaterHead({ later, onJump }) {
  if (!later) return html`<p class="note">${say("outcome.no_later")}</p>`;
  return html`
    <p class="note later">
      ${say("outcome.later")} <${Button} class="textual" data-id="later" onClick=${() => onJump(later)}>${placeName(later)}<//>
      ${" "}${say("outcome.moved", { share: percent(later.moved) })}
    </p>`;
}

/**
 * The model's answer, whatever its type. `onJump` goes to the later head that an edit changed most.
 * @param {Omit<AnswerProps, "glosses"> & {page: Page, onJump?: (place: Place) => void, notices?: boolean}} props
 */
export function ModelAnswer({ page, onJump, notices = true, ...props }) {
  const [{ outcome }, glossing] = [props, wantsGlosses(page)];
  useChange(switched.value, () => (page.glosses = switched.value));
  useLayoutEffect(() => {
    if (outcome.glosses) page.glosses = glossing;
  }, [outcome]);
  /** @param {boolean} on */
  function gloss(on) {
    remember("glosses", on ? "on" : "off");
    page.glosses = switched.value = on;
  }
  /** @param {boolean} warning */
  const told = (warning) =>
    Object.entries(notices ? outcome.notices : {})
      .filter(([name]) => WARNINGS.includes(name) === warning)
      .map(([, text]) => html`<p class=${classes("notice", warning && "warning drawn")}>${text}</p>`);
  return html`
    ${told(true)}
    <div class="outcome drawn">
      <${ANSWERS[typeOf(outcome)]} ...${props} glosses=${glossing ? outcome.glosses : null} />
      <div class="aside">
        ${told(false)}
        ${outcome.edited && onJump && html`<${LaterHead} later=${outcome.later} onJump=${onJump} />`}
        ${outcome.glosses && !props.brief && html`<${Toggle} name=${say("gloss.switch")} title=${say("gloss.about")} on=${glossing} onChange=${gloss} />`}
      </div>
    </div>`;
}
