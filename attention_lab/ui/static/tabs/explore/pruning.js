/** How many heads the output can spare. */
/** @import { Answer, Edits, Reply } from "../../core/types.js" */
/** @import { AnswerProps } from "./types.js" */
import { sceneLines } from "../../core/captions.js";
import { withHeadsOff } from "../../core/edits.js";
import { say } from "../../core/settings.js";
import { html } from "../../vendor/preact.js";
import { Button } from "../../widgets/controls.js";
import { Chart } from "../../widgets/plot.js";
import { inDrawer } from "./in-drawer.js";

/** @param {Edits} edits @returns {Edits} */
const allOn = (edits) => ({ ...edits, heads_off: [], mean_ablation: false });

/** @param {AnswerProps & {found: Answer<"pruning">, reply: Reply}} props */
function Curves({ store, page, input, outcome, reply, found: { order, figure, breaks } }) {
  const { ranked, random } = breaks;
  // The heads on the curve are those of the sentence in the box only when both have caught up.
  const ready = reply.current && store.reply.current;

  function switchOff() {
    if (!ready) return;
    store.edit((edits) => withHeadsOff({ ...edits, mean_ablation: false }, order.slice(0, ranked ?? 0)));
    scrollTo({ top: 0 });
  }
  /** @param {number | null} count */
  const when = (count) => (count === null ? say("prune.never") : say("prune.at", { count, total: order.length }));
  const verdict =
    ranked === 0 ? say("prune.already") : say("prune.verdict", { ranked: when(ranked), random: when(random) });
  const about = sceneLines({ ...input, intervention: allOn(input.intervention) }, outcome.tokens);
  return html`
    <div class="beside">
      <${Chart} name=${say("prune.title")} figure=${figure} details=${[...about, say("caption.seed", reply.question ?? {})]} height=${300} />
      <div class="explain">
        <p class="verdict drawn">${verdict}</p>
        <p class="note">${say(outcome.follows_new ? "prune.method_new" : "prune.method")}</p>
        <div class="row">
          ${Boolean(ranked) && html`<${Button} aria-disabled=${!ready} onClick=${switchOff}>${say("prune.apply", { count: ranked })}<//>`}
          <${Button} onClick=${() => (page.seed = ((page.seed ?? 0) + 1) % 10000)}>${say("prune.shuffle")}<//>
        </div>
      </div>
    </div>`;
}

export const Pruning = inDrawer("prune", "pruning", Curves, ({ page, question: { view, intervention } }) => ({
  seed: page.seed ?? 0,
  // The curves start from every head on, so switching some off asks nothing new, unless the answer on show is theirs.
  intervention: view.new_answer ? intervention : allOn(intervention),
}));
