/** What a reader of the heatmap must be told: how to read it, which answer its rows follow, and why a first column is strong. */
/** @import { HeadProps, Shown } from "./types.js" */
import { editsLine } from "../../core/captions.js";
import { UNEDITED } from "../../core/edits.js";
import { say, sayFor } from "../../core/settings.js";
import { html } from "../../vendor/preact.js";
import { Button } from "../../widgets/controls.js";
import { Term } from "../../widgets/terms.js";
import { hasSink, startsWithWord } from "./looks.js";
import { stackOf } from "./sentence-words.js";

/** Nobody has checked that a wrapped module's decoder blocks the future, or which token its label is read from. @param {Shown} shown */
function subjectOf({ can, scene: { kind, view }, maps: { measure } }) {
  if (measure !== "weights") return measure;
  if (kind === "cross") return `cross.${view.rows}`;
  if (!can.diagnosable) return kind;
  return kind === "decoder" ? "unchecked" : can.reads === "picture" ? "patches" : kind;
}

/** Returns how to read the heatmap on show. @param {Shown} shown */
export function guideTo(shown) {
  const { scene, maps } = shown;
  const leftOut = [scene.view.hide_special && "guide.special", maps.without_first && "guide.first"];
  const keys = [`guide.${subjectOf(shown)}`, ...(maps.measure === "scores" ? [] : leftOut)];
  return keys.flatMap((key) => (key ? sayFor(scene.model, key) : [])).join(" ");
}

/** @param {string} key @param {() => void} action */
const offer = (key, action) => html`<${Button} class="textual" onClick=${action}>${say(key)}<//>`;

/** @param {HeadProps} props */
function WhichAnswer({ page, changeView, can, outcome, oldRows, scene: { model, view, kind, target } }) {
  const isNew = outcome.follows_new && !target;
  if (!isNew && (kind === "encoder" || !oldRows)) return null;
  function turn() {
    if (!isNew) page.blocking = false;
    changeView({ new_answer: !isNew });
  }
  const next =
    !isNew && view.new_answer ? say("follow.cannot") : offer(isNew ? "follow.to_old" : "follow.to_new", turn);
  return html`<p class="following">${sayFor(model, isNew ? "follow.new" : "follow.old")} ${can.accepts.includes("target") && next}</p>`;
}

/** @param {HeadProps} props */
function Sink({ page, changeView, outcome, scene, maps, matrix }) {
  const field = startsWithWord(outcome, matrix.columns) ? "hide_first" : "hide_special";
  if (maps.measure !== "weights" || (field === "hide_first" && !outcome.prompt)) return null;
  // The first screen has no switch to bring them back.
  const leftOut = page.calm && scene.view[field];
  if (!leftOut && !hasSink(matrix)) return null;
  const told = leftOut ? say(`sink.${field}`) : html`<${Term} name="sink">${say("sink.why")}<//>`;
  return html`<p class="sink">${told} ${offer(leftOut ? "sink.show" : "sink.hide", () => changeView({ [field]: !leftOut }))}</p>`;
}

/** The first screen has no list of edits, and its words show only their own. @param {HeadProps} props */
function OtherEdits({ store, scene, outcome: { words, tokens } }) {
  const pieces = words.groups.flatMap((word) => word.pieces);
  const hidden = scene.intervention.hidden.filter(
    ({ stack, position }) => stack !== stackOf(words) || !pieces.includes(position),
  );
  const line = editsLine({ ...scene, intervention: { ...scene.intervention, hidden } }, tokens);
  return line ? html`<p class="other-edits">${line} ${offer("reset", () => store.adjust(() => UNEDITED))}</p>` : null;
}

/** @param {HeadProps} props */
export const MapNotes = (props) => html`
  <div class="map-notes drawn">
    <${WhichAnswer} ...${props} /><${Sink} ...${props} />${props.page.calm && html`<${OtherEdits} ...${props} />`}
  </div>`;
