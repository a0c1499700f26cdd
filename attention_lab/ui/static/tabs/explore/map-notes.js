/** What a reader of the heatmap must be told: which answer its rows follow, and why its first column is strong. */
/** @import { Shown, ShownHead, ViewProps } from "./types.js" */
import { editsLine } from "../../core/captions.js";
import { UNEDITED } from "../../core/edits.js";
import { modelOf, say, sayFor } from "../../core/settings.js";
import { html } from "../../vendor/preact.js";
import { Button } from "../../widgets/controls.js";
import { joined } from "../../widgets/outcome.js";
import { Term } from "../../widgets/terms.js";
import { hasSink } from "./looks.js";
import { stackOf } from "./sentence-words.js";
import { startsWithWord } from "./view-options.js";

/** @param {string} key @param {() => void} action */
const offer = (key, action) => html`<${Button} class="textual" onClick=${action}>${say(key)}<//>`;

/** Whether the rows carry tokens that the edited model no longer writes. @param {Shown} shown */
export function rowsAreOld({ scene, data: { outcome } }) {
  const { tokens, prompt, steps, before, after } = outcome;
  const rowsWritten = prompt ? tokens.target.length - tokens.source.length > 1 : steps.length > 0;
  return rowsWritten && !scene.target && !outcome.follows_new && joined(before) !== joined(after);
}

/** @param {ViewProps<ShownHead>} props */
function WhichAnswer({ explorer: { page, changeView }, shown }) {
  const [{ model, view, kind, target }, { follows_new }] = [shown.scene, shown.data.outcome];
  const isNew = follows_new && !target;
  if (!isNew && (kind === "encoder" || !rowsAreOld(shown))) return null;
  function turn() {
    if (!isNew) page.blocking = false;
    changeView({ new_answer: !isNew });
  }
  const next =
    !isNew && view.new_answer ? say("follow.cannot") : offer(isNew ? "follow.to_old" : "follow.to_new", turn);
  const possible = modelOf(model).can.accepts.includes("target");
  return html`<p class="following">${sayFor(model, isNew ? "follow.new" : "follow.old")} ${possible && next}</p>`;
}

/** @param {ViewProps<ShownHead>} props */
function Sink({ explorer: { page, changeView }, shown: { scene, data, maps, matrix } }) {
  const field = startsWithWord(data.outcome, matrix.columns) ? "hide_first" : "hide_special";
  if (maps.measure !== "weights" || (field === "hide_first" && !data.outcome.prompt)) return null;
  // The first screen has no switch to bring them back.
  const leftOut = page.calm && scene.view[field];
  const told = leftOut ? say(`sink.${field}`) : hasSink(matrix) && html`<${Term} name="sink">${say("sink.why")}<//>`;
  return (
    told &&
    html`<p class="sink">${told} ${offer(leftOut ? "sink.show" : "sink.hide", () => changeView({ [field]: !leftOut }))}</p>`
  );
}

/** The first screen has no list of edits, and its words show only their own. @param {ViewProps} props */
function OtherEdits({
  explorer: { store },
  shown: {
    scene,
    data: { outcome },
  },
}) {
  const pieces = outcome.words.groups.flatMap((word) => word.pieces);
  const hidden = scene.intervention.hidden.filter(
    ({ stack, position }) => stack !== stackOf(outcome.words) || !pieces.includes(position),
  );
  const line = editsLine({ ...scene, intervention: { ...scene.intervention, hidden } }, outcome.tokens);
  return line ? html`<p class="other-edits">${line} ${offer("reset", () => store.adjust(() => UNEDITED))}</p>` : null;
}

/** @param {ViewProps<ShownHead>} props */
export const MapNotes = (props) => html`
  <div class="map-notes drawn">
    <${WhichAnswer} ...${props} /><${Sink} ...${props} />${props.explorer.page.calm && html`<${OtherEdits} ...${props} />`}
  </div>`;
