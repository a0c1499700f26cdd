/** The answers that are neither words nor labels: stretches marked in the text, and numbers. */
/** @import { AnswerProps } from "./outcome.js" */
import { fixed, percent } from "../core/format.js";
import { say } from "../core/settings.js";
import { html } from "../vendor/preact.js";
import { Bar } from "./controls.js";

/** The text with a span or tags in it. A press on one asks why. @param {AnswerProps} props */
export function MarkedText({ outcome, onStep }) {
  const parts = outcome.marked.map(({ text, label, p, step }) => {
    if (step === null) return text;
    return html`
      <${onStep ? "button" : "span"} class="marked-part" data-id="step-${step}" title=${onStep && say("push.hint")}
        onClick=${() => onStep?.(step)}><bdi>${text}</bdi><small>${label} ${percent(p)}</small><//>`;
  });
  return html`<p class="marked-text">${parts}</p>`;
}

/** Each number, after the one from before the edits. A similarity has a bar. @param {AnswerProps} props */
export function NumberAnswer({ outcome: { numbers, edited }, onLabel }) {
  const rows = numbers.map(({ label, value, before }) => {
    const similarity = label === "similarity";
    const name = similarity ? say("answer.similarity") : numbers.length > 1 ? label : say("answer.number");
    const asking = html`
      <button type="button" class="label" title=${say("push.hint")} data-id="label-${label}" onClick=${() => onLabel?.(label)}>${name}</button>`;
    return html`
      <p class="answer number-answer" aria-live="polite">
        ${onLabel ? asking : html`<span class="label">${name}</span>`}
        ${edited && html`<span class="was">${fixed(before, 4)}</span><span class="arrow">→</span>`}
        <span class="now">${fixed(value, 4)}</span>
        ${similarity && html`<${Bar} share=${Math.abs(value)} class=${value < 0 ? "negative" : ""} />`}
      </p>`;
  });
  return html`<div class="main">${rows}</div>`;
}
