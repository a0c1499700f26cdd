/** The model's answer, and with edits the answer before them. */
/** @import { Outcome } from "../core/api.js" */
/** @import { Focus } from "../core/focus.js" */
/** @import { Page, Place } from "../core/types.js" */
/** @import { ComponentChildren, FunctionComponent } from "../vendor/preact.js" */

import { axisOf, touched } from "../core/focus.js";
import { fixed, labelName, percent, placeName, signed } from "../core/format.js";
import { classes, useChange, useElement } from "../core/hooks.js";
import { signedScale } from "../core/matrices.js";
import { remember, remembered } from "../core/memory.js";
import { say } from "../core/settings.js";
import { swatch } from "../core/theme.js";
import { html, signal, useLayoutEffect } from "../vendor/preact.js";
import { Bar, Button, Toggle } from "./controls.js";
import { PaintedAnswer } from "./painting.js";

const LONG_ANSWER = 90;
const PROMPT_END = 60;
/** Notices that the model could not read its input. They stand above the answer, which then means little. */
const WARNINGS = [
  "english_only",
  "capitals",
  "unknown_words",
  "caption_form",
  "subjects",
  "no_prefix",
  "no_language",
  "outside_vocabulary",
];

/** @typedef {Outcome["after"]} Words each with whether it changed */

/** @param {Words} words */
export const joined = (words) => words.map(([word]) => word).join("");

/** Returns a classifier's answer in the page's language. @param {Words} words @returns {Words} */
export const asLabel = (words) => (words.length === 1 ? [[labelName(words[0][0]), words[0][1]]] : words);

/** @param {Outcome} outcome */
function aboutTokens({ edited, given, follows_new }) {
  if (!edited) return say(given ? "outcome.given" : "outcome.tokens");
  if (follows_new) return say("outcome.new_edited");
  return say(given ? "outcome.given_edited" : "outcome.edited");
}

/** Returns a change of probability in percentage points. @param {number} change */
const points = (change) => signed(100 * change, Math.abs(change) < 0.095 ? 1 : 0);

/** A link's choice holds for its view; otherwise this browser's. @param {Page} page */
export const wantsGlosses = (page) => page.glosses ?? remembered("glosses") !== "off";

/**
 * `start` counts the characters before the word, less spaces. `old` is whether it is in the answer from before the edits.
 * @typedef {{onWord: (start: number, old: boolean) => void, isChosen: (start: number, old: boolean) => boolean}} WordPress
 */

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
  let end = 0;
  return words.map(([part, changed]) => {
    const word = part.trim();
    const start = end;
    end += word.replace(/\s/g, "").length;
    const gloss = glosses && Object.hasOwn(glosses, word) ? glosses[word] : "";
    const text = changed ? html`<${old ? "del" : "mark"}>${word}<//>` : word;
    const content =
      gloss === ""
        ? text
        : html`<span class=${classes("glossed", !gloss && "unknown")} data-gloss=${gloss ?? say("gloss.unknown")}>${text}</span>`;
    const button = html`
      <button type="button" class="answer-word" aria-pressed=${press?.isChosen(start, old)} onClick=${() => press?.onWord(start, old)}>${content}</button>`;
    return [part.slice(0, part.indexOf(word)), press ? button : content];
  });
}

/** The answer in words, after the one from before the edits if they differ. @param {AnswerProps} props */
function AnswerLine({ outcome, glosses, press }) {
  const { edited, given, prompt, notices, labels } = outcome;
  const [before, after] = [outcome.before, outcome.after].map((words) => (labels.length ? asLabel(words) : words));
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
      <span class="now" data-label=${say("outcome.next")}><${MarkedWords} words=${after} glosses=${glosses} press=${press} /></span>
      ${edited && !changed && html`<span class="tag">${say(notices.sees_future ? "outcome.forced" : "outcome.same")}</span>`}
    </p>`;
}

/** Each token that was written, with its probability. @param {AnswerProps} props */
function TokenStrip({ outcome, focus, onStep, traceable, brief }) {
  const { steps, edited, prompt, painting } = outcome;
  const about = aboutTokens(outcome);
  const row = useElement();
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
      <div ref=${row} class=${classes("token-row", painting && "one-line")} role="group" aria-label=${about} tabindex=${onStep ? null : 0}>${chips}</div>
    </div>`;
}

/** A label, as a button that asks why if there is a way to. @param {{label: string, onLabel: AnswerProps["onLabel"], children: ComponentChildren}} props */
const Label = ({ label, onLabel, children }) =>
  onLabel
    ? html`<button type="button" class="label" title=${say("push.hint")} data-id="label-${label}" onClick=${() => onLabel(label)}>${children}</button>`
    : children;

/** @param {AnswerProps} props */
function LabelShares({ outcome: { labels, edited }, onLabel }) {
  const bars = labels.map(
    ({ label, p, before }) => html`
      <div class="label-bar" key=${label}>
        <${Label} label=${label} onLabel=${onLabel}><bdi>${labelName(label)}</bdi><//>
        <${Bar} share=${p} /><span>${edited && `${percent(before, 1)} → `}<b>${percent(p, 1)}</b></span>
      </div>`,
  );
  return html`<div class="labels">${bars}</div>`;
}

/** The text with a span or tags in it. A press on one asks why. @param {AnswerProps} props */
function MarkedText({ outcome, onStep }) {
  const parts = outcome.marked.map(({ text, label, p, step }) => {
    if (step === null) return text;
    return html`
      <${onStep ? "button" : "span"} class="marked-part" data-id="step-${step}" title=${onStep && say("push.hint")}
        onClick=${() => onStep?.(step)}><bdi>${text}</bdi><small>${label} ${percent(p)}</small><//>`;
  });
  return html`<p class="marked-text">${parts}</p>`;
}

/** Each number, after the one from before the edits. A similarity has a bar. @param {AnswerProps} props */
const Numbers = ({ outcome: { numbers, edited }, onLabel }) =>
  numbers.map(({ label, value, before }) => {
    const similarity = label === "similarity";
    const name = similarity ? say("answer.similarity") : numbers.length > 1 ? label : say("answer.number");
    return html`
      <p class="answer number-answer" aria-live="polite">
        <${Label} label=${label} onLabel=${onLabel}><span class="label">${name}</span><//>
        ${edited && html`<span class="was">${fixed(before, 4)}</span><span class="arrow">→</span>`}
        <span class="now">${fixed(value, 4)}</span>
        ${similarity && html`<${Bar} share=${Math.abs(value)} class=${value < 0 ? "negative" : ""} />`}
      </p>`;
  });

const NoAnswer = () => html`<p class="note">${say("outcome.no_answer")}</p>`;

/** Returns the components that draw each type of answer. @param {Outcome} outcome @returns {FunctionComponent<AnswerProps>[]} */
function partsOf({ labels, marked, numbers, before, after, steps, painting }) {
  if (painting) return [PaintedAnswer, TokenStrip];
  if (marked.length) return [AnswerLine, MarkedText];
  if (numbers.length) return [Numbers];
  if (labels.length) return [AnswerLine, LabelShares];
  return before.length || after.length || steps.length ? [AnswerLine, TokenStrip] : [NoAnswer];
}

/** The last use of a switch for glosses, which holds for every answer that is open. */
const switched = signal({ on: true, count: 0 });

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
 * @param {Omit<AnswerProps, "glosses"> & {page: Page, onJump?: (place: Place) => void}} props
 */
export function ModelAnswer({ page, onJump, ...props }) {
  const { outcome } = props;
  const glossing = wantsGlosses(page);
  useChange(switched.value.count, () => (page.glosses = switched.value.on));
  useLayoutEffect(() => {
    if (outcome.glosses) page.glosses = glossing;
  }, [outcome]);
  /** @param {boolean} on */
  function gloss(on) {
    remember("glosses", on ? "on" : "off");
    page.glosses = on;
    switched.value = { on, count: switched.value.count + 1 };
  }
  /** @param {boolean} warning */
  const told = (warning) =>
    Object.entries(outcome.notices)
      .filter(([name]) => WARNINGS.includes(name) === warning)
      .map(([, text]) => html`<p class=${classes("notice", warning && "warning drawn")}>${text}</p>`);
  return html`
    ${told(true)}
    <div class="outcome drawn">
      <div class=${classes("main", outcome.labels.length > 2 && "many")}>
        ${partsOf(outcome).map((Part) => html`<${Part} ...${props} glosses=${glossing ? outcome.glosses : null} />`)}
      </div>
      <div class="aside">
        ${told(false)}
        ${outcome.edited && onJump && html`<${LaterHead} later=${outcome.later} onJump=${onJump} />`}
        ${outcome.glosses && !props.brief && html`<${Toggle} name=${say("gloss.switch")} title=${say("gloss.about")} on=${glossing} onChange=${gloss} />`}
      </div>
    </div>`;
}
