/** The sentence as the model read it. A press on a word hides it from every head, or brings it back. */
/** @import { Axis } from "../../core/api.js" */
/** @import { Edits } from "../../core/types.js" */
/** @import { AnswerProps } from "./types.js" */
import { clamped } from "../../core/arrays.js";
import { spotAt, touched } from "../../core/focus.js";
import { classes } from "../../core/hooks.js";
import { say } from "../../core/settings.js";
import { html, useState } from "../../vendor/preact.js";

/** A GPT's text is its decoder's. @param {Axis} words */
export const stackOf = ({ side }) => (side === "source" ? "encoder" : "decoder");

/** Returns for each word the share of its pieces that are hidden. @param {Axis} words @param {Edits} edits */
function hiddenShares(words, { hidden }) {
  const places = new Set(hidden.filter(({ stack }) => stack === stackOf(words)).map(({ position }) => position));
  return words.groups.map(({ pieces }) => pieces.filter((piece) => places.has(piece)).length / pieces.length);
}

/** `weights`, one for each word, are drawn under them. @param {AnswerProps & {weights?: number[]}} props */
export function SentenceWords({ focus, hide, input, outcome: { words }, weights }) {
  const shares = hiddenShares(words, input.intervention);
  const lit = touched(words, focus.now.key);
  // The row is one stop for the Tab key.
  const [focused, setFocused] = useState(0);
  const stop = Math.min(focused, words.groups.length - 1);
  if (!words.groups.length) return null;

  /** @param {KeyboardEvent & {currentTarget: HTMLElement}} event */
  function onKeyDown(event) {
    const by = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (!by) return;
    event.preventDefault();
    event.currentTarget.querySelectorAll("button")[clamped(stop + by, 0, words.groups.length - 1)].focus();
  }
  const buttons = words.groups.map(({ label, pieces }, index) => {
    const { onpointerenter, onpointerleave } = focus.source({ key: spotAt(words, index) });
    return html`
      <button type="button" class=${classes("sentence-word", lit.includes(index) && "lit")} tabindex=${index === stop ? 0 : -1}
        aria-pressed=${shares[index] % 1 ? "mixed" : shares[index] === 1} style=${{ "--weight": weights?.[index] }}
        onClick=${() => hide(stackOf(words), pieces)} onFocus=${() => setFocused(index)} ...${{ onpointerenter, onpointerleave }}>
        <bdi>${label}</bdi>
      </button>`;
  });
  return html`
    <div class="sentence-words">
      <p class="invitation">${say(shares.some(Boolean) ? "words.again" : "words.tap")}</p>
      <div class="word-row drawn" role="toolbar" aria-label=${say("words.name")} onKeyDown=${onKeyDown}>${buttons}</div>
    </div>`;
}
