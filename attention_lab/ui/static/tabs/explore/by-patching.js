/** Which head carries the difference between the sentence and a second one. */
/** @import { Ranking, Shown, ViewProps } from "./types.js" */
import { useAnswer } from "../../core/asking.js";
import { namedEdits } from "../../core/captions.js";
import { UNEDITED } from "../../core/edits.js";
import { say } from "../../core/settings.js";
import { html } from "../../vendor/preact.js";
import { Button } from "../../widgets/controls.js";
import { isOpen } from "../../widgets/drawer.js";
import { contender, Strongest, scaleFor } from "./ranking.js";

/** @param {Shown} shown */
export const hasPatching = ({ traceable, can }) => traceable && can.reads === "text";

/** Both sentences are run with the same edits, so a word that is hidden in one hides its place in the other. @param {ViewProps & {tokens: string[]}} props */
function SharedEdits({ store, scene, outcome, tokens }) {
  const { hidden, blocked } = scene.intervention;
  const { target } = outcome.tokens;
  const theirs = { source: tokens, target: outcome.prompt ? [...tokens, ...target.slice(tokens.length)] : target };
  const edits = namedEdits({ ...scene, intervention: { ...UNEDITED, hidden, blocked } }, theirs);
  if (!edits.length) return null;
  return html`
    <p class="notice shared-edits">
      ${say("patching.shared", { edits: edits.map(({ text }) => text).join("; ") })}${" "}
      <${Button} class="textual" onClick=${() => store.adjust((all) => ({ ...all, hidden: [], blocked: [] }))}>${say("patching.unshare")}<//>
    </p>`;
}

/** @param {ViewProps} props @param {boolean} wanted @returns {Ranking} */
export function usePatchingRanking(props, wanted) {
  const { page, pick, root, question, outcome, scene } = props;
  const giver = page.compared ?? "";
  // Each share is that of one patch alone, so it stays as it is while patches are tried.
  const intervention = { ...question.intervention, patches: [] };
  const reply = useAnswer("patched_shares", wanted && giver !== "" && question, { giver, intervention });

  function goToSecond() {
    if (!isOpen(page, "compare")) page.drawers = [...(page.drawers ?? []), "compare"];
    requestAnimationFrame(() => root.current?.querySelector(".compare")?.querySelector("input")?.focus());
  }
  const second = html`
    <p class="note">${say("compare.other")}: <${Button} class="textual" onClick=${goToSecond}>${giver || say("patching.choose")}<//></p>`;
  if (!giver || !reply.answer) return { reply, account: second };
  const { heads, answer, rival, same_answer, giver_tokens } = reply.answer;
  const names = { from: contender(outcome, rival), to: contender(outcome, answer) };
  const ofChoices = say(same_answer ? "patching.about_same" : "patching.about", names);
  const about = outcome.numbers.length ? say("patching.about.number") : ofChoices;
  const account = html`
    ${second}
    <div class="drawn">
      ${reply.current && html`<${SharedEdits} ...${props} tokens=${giver_tokens} />`}
      <p class="note">${about} <b>${say("patching.click")}</b></p>
      <${Strongest} heads=${heads} onPick=${pick} />
    </div>`;
  const caption = [about, `${say("compare.other")}: “${giver}”`];
  return { reply, account, colouring: { scores: heads[scene.kind], scale: scaleFor(heads), giver, caption } };
}
