/** Two sentences side by side in one head. */
/** @import { Outcome } from "../../core/api.js" */
/** @import { HeadProps } from "./types.js" */
import { useAnswer } from "../../core/asking.js";
import { sceneLines } from "../../core/captions.js";
import { withoutPlaces } from "../../core/edits.js";
import { labelName, percent } from "../../core/format.js";
import { useLastFit } from "../../core/hooks.js";
import { matrixOf } from "../../core/matrices.js";
import { modelOf, say } from "../../core/settings.js";
import { html, useState } from "../../vendor/preact.js";
import { Button, TextBox } from "../../widgets/controls.js";
import { Drawer, isOpen } from "../../widgets/drawer.js";
import { Heatmap } from "../../widgets/heatmap/heatmap.js";
import { joined } from "../../widgets/outcome.js";
import { PaintedAnswer } from "../../widgets/painting.js";
import { hasPatching } from "./by-patching.js";

/** @param {{outcome: Outcome}} props */
function SmallAnswer({ outcome }) {
  const { after, followed, prompt, labels, painting } = outcome;
  // Those two are about the bars, which are not drawn here.
  const { masks, first_answer, ...notices } = outcome.notices;
  // An answer of several labels or words has no one probability.
  const whole = labels.find(({ label }) => label === joined(after));
  const rows = followed?.slice(prompt?.length).replaceAll("\n", "↵").trim();
  const followsOther = rows !== undefined && rows !== joined(after).trim();
  return html`
    <p class="small-answer drawn">
      ${painting ? html`<${PaintedAnswer} outcome=${outcome} />` : html`<b>${whole ? `${labelName(whole.label)} ${percent(whole.p, 1)}` : joined(after)}</b>`}
      ${followsOther && html`<span class="note">${" "}${say("compare.rows", { followed: rows })}</span>`}
      ${Object.values(notices).map((text) => html`<span class="notice">${text}</span>`)}
    </p>`;
}

/** The page's `compared` is the second sentence. Until there is one, an example stands in. @param {HeadProps} props */
export function Compare(props) {
  const { page, focus, revealRank, can, scene } = props;
  const { sentences } = modelOf(scene.model).examples;
  const text = page.compared ?? sentences.find((example) => example !== scene.text) ?? scene.text;
  // A large model waits for Enter.
  const [draft, setDraft] = useState(/** @type {string | null} */ (null));
  const second = { ...scene, text, target: null, intervention: withoutPlaces(scene.intervention) };
  const reply = useAnswer("compared", isOpen(page, "compare") && second);
  // Until the other sentence has come back for the same head, the old pair stays.
  const first = useLastFit(props, reply.current);

  /** @param {string} typed @param {boolean} submitted */
  function onText(typed, submitted) {
    setDraft(submitted || can.light ? null : typed);
    if (submitted && typed === text) reply.retry();
    if (submitted || can.light) page.compared = typed;
  }
  function patch() {
    onText(draft ?? text, true);
    revealRank("patching");
  }

  /** @param {NonNullable<typeof reply.answer>} answer @param {typeof second} question */
  function halves({ head, outcome }, question) {
    const other = matrixOf(head);
    // One colour must mean one number in both pictures.
    const scale = other.scale.high > first.matrix.scale.high ? other.scale : first.matrix.scale;
    const lines = sceneLines(question, outcome.tokens);
    return [
      html`<p class="fixed-text drawn">${first.scene.text}</p><${SmallAnswer} outcome=${first.outcome} />
        <${Heatmap} name=${say("compare.first")} matrix=${{ ...first.matrix, scale }} caption=${[first.title, ...first.details]}
          focus=${focus} kept=${[page, "first"]} height=${330} />`,
      html`<${SmallAnswer} outcome=${outcome} />
        <${Heatmap} name=${say("compare.other")} matrix=${{ ...other, scale }} caption=${[first.title, first.details[0], ...lines]}
          kept=${[page, "second"]} height=${330} />`,
    ];
  }
  const [left, right] = reply.answer ? halves(reply.answer, reply.question) : [];
  const waiting = draft !== null && draft !== text;
  return html`
    <${Drawer} name="compare" page=${page} reply=${waiting ? { ...reply, state: "typed", failure: null } : reply}>
      <div class="halves">
        <div>${left}</div>
        <div><${TextBox} name=${say("compare.other")} value=${draft ?? text} onText=${onText} submit=${say("compare.run")} />${right}</div>
      </div>
      <div class="row">
        ${hasPatching(props) && html`<${Button} class="accent" onClick=${patch}>${say("patching.find")}<//>`}
        <p class="note">${say("compare.place", { place: first.title })} ${scene.pair && say("compare.pair", { box: say("pair") })}</p>
      </div>
    <//>`;
}
