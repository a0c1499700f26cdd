/** A lesson step's choices, and the class's votes on them. In a class, the server's room decides what is shown. */
/** @import { LessonPlace, Tally } from "../core/api.js" */
import { same } from "../core/arrays.js";
import { say } from "../core/settings.js";
import { html, useLayoutEffect } from "../vendor/preact.js";
import { Bar, Button } from "../widgets/controls.js";
import { roomLine } from "./room-line.js";

/** Another button appears where this one was, so the second click of a double click must not count. @param {() => unknown} action */
const once = (action) => (/** @type {MouseEvent} */ event) => event.detail > 1 || action();

/** @param {Tally} tally @param {string[]} choices @param {boolean} sending */
function ownVote({ mine, counts, full }, choices, sending) {
  if (mine !== null) return say("room.mine", { answer: choices[mine] });
  return say(counts ? "room.closed" : full ? "room.full" : sending ? "room.sending" : "room.anonymous");
}

/** @param {{counts: number[], voted: number, choices: string[], right: number | null}} props */
function Bars({ counts, voted, choices, right }) {
  /** @param {number} count @param {number} choice */
  const bar = (count, choice) => html`
    <li class=${choice === right ? "right" : ""}>
      <span>${choice === right && html`<span class="tag">${say("room.right")}</span>`}${choices[choice]}</span>
      <b>${count}</b>
      <${Bar} share=${count / (voted || 1)} />
    </li>`;
  return html`<ul>${counts.map(bar)}</ul>`;
}

/**
 * `chosen` is the prediction on this page, and `right` is null until the explanation. `onChoose` gets a click's choice,
 * and also the vote that the server has, or null if that was deleted. With no `place` nothing is a vote.
 * @param {{place: LessonPlace | null, choices: string[], right: number | null, chosen: number | null,
 *   onChoose: (choice: number | null) => void}} props
 */
export function Votes({ place, choices, right, chosen, onChoose }) {
  const line = roomLine.value;
  const heard = line?.inClass && place && same(line.heard.value?.place, place) ? line.heard.value : null;
  const sending = Boolean(place && line?.isSending(place));
  const tally = heard?.tally;
  // A student who has no vote keeps their prediction only while they cannot vote.
  const voting = tally && !line?.isHost && !sending;
  const due = voting ? (tally.mine ?? (tally.counts || tally.full ? chosen : null)) : chosen;

  useLayoutEffect(() => {
    line?.watch(place);
    return () => line?.watch(null);
  }, [line, place?.id, place?.step]);
  useLayoutEffect(() => {
    if (due !== chosen) onChoose(due);
  }, [due, chosen]);

  /** @param {string} text @param {number} choice */
  function button(text, choice) {
    function choose() {
      if (place && !line?.isHost) line?.vote(place, choice);
      onChoose(choice);
    }
    return html`<${Button} class="choice" onClick=${once(choose)}>${text}<//>`;
  }
  const reveal = once(() => line?.order(tally?.counts ? { conceal: place } : { reveal: place }));
  const note = tally && (line?.isHost ? say("room.voted", { count: tally.voted }) : ownVote(tally, choices, sending));
  return html`
    ${due === null && html`<div class="votes choices row">${choices.map(button)}</div>`}
    ${
      tally &&
      html`
        <div class="votes tally">
          <div class="row">
            <span class="note" aria-live="polite">${note}</span>
            ${line?.isHost && html`<${Button} class="small" onClick=${reveal}>${say(tally.counts ? "room.conceal" : "room.reveal")}<//>`}
          </div>
          ${tally.counts && html`<${Bars} ...${tally} choices=${choices} right=${right} />`}
        </div>`
    }`;
}
