/** A lesson step's choices, and the class's votes on them. In a class, the server's room decides what is shown. */
/** @import { Tally } from "../core/api.js" */
/** @import { Progress } from "./lesson.js" */
import { same } from "../core/arrays.js";
import { say } from "../core/settings.js";
import { html, useLayoutEffect } from "../vendor/preact.js";
import { Bar } from "../widgets/controls.js";
import { Onward } from "../widgets/playing.js";
import { advance, lessonPlace } from "./lesson.js";
import { roomLine } from "./room-line.js";

/** @param {Tally} tally @param {string[]} choices @param {boolean} sending */
function ownVote({ mine, counts, full }, choices, sending) {
  if (mine !== null) return say("room.mine", { answer: choices[mine] });
  return say(counts ? "room.closed" : full ? "room.full" : sending ? "room.sending" : "room.anonymous");
}

/** @param {Progress} progress */
export function Votes(progress) {
  const { lesson, index, stage, chosen } = progress;
  const { choices, answer } = lesson.steps[index];
  const line = roomLine.value;
  const place = lessonPlace();
  const tally = line?.inClass && place && same(line.heard.value?.place, place) ? line.heard.value?.tally : null;
  const sending = Boolean(place && line?.isSending(place));
  // The prediction is the vote that the server has. A student who has none keeps theirs only while they cannot vote.
  const voting = tally && !line?.isHost && !sending;
  const due = voting ? (tally.mine ?? (tally.counts || tally.full ? chosen : null)) : chosen;

  /** Null takes the prediction back, as when the teacher has deleted the votes. @param {number | null} chosen */
  const predict = (chosen) =>
    advance({ ...progress, chosen, stage: chosen === null ? "predict" : stage === "explain" ? stage : "do" });
  useLayoutEffect(() => {
    line?.watch(place);
    return () => line?.watch(null);
  }, [line, place?.id, place?.step]);
  useLayoutEffect(() => {
    if (due !== chosen) predict(due);
  }, [due, chosen]);

  /** @param {number} choice */
  function choose(choice) {
    if (place && !line?.isHost) line?.vote(place, choice);
    predict(choice);
  }
  const buttons = choices.map(
    (text, choice) => html`<${Onward} class="choice" act=${() => choose(choice)}>${text}<//>`,
  );
  const voteOpen = due === null && html`<div class="votes choices row">${buttons}</div>`;
  if (!tally) return [voteOpen];

  const bars = tally.counts?.map((count, choice) => {
    const right = stage === "explain" && choice === answer;
    return html`
      <li class=${right ? "right" : ""}>
        <span>${right && html`<span class="tag">${say("room.right")}</span>`}${choices[choice]}</span>
        <b>${count}</b>
        <${Bar} share=${count / (tally.voted || 1)} />
      </li>`;
  });
  const reveal = () => line?.order(bars ? { conceal: place } : { reveal: place });
  return html`
    ${voteOpen}
    <div class="votes tally">
      <div class="row">
        <span class="note" aria-live="polite">${line?.isHost ? say("room.voted", { count: tally.voted }) : ownVote(tally, choices, sending)}</span>
        ${line?.isHost && html`<${Onward} class="small" act=${reveal}>${say(bars ? "room.conceal" : "room.reveal")}<//>`}
      </div>
      ${bars && html`<ul>${bars}</ul>`}
    </div>`;
}
