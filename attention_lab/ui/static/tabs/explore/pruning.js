/** How many heads the output can spare. */
/** @import { Edits } from "../../core/types.js" */
/** @import { ViewProps } from "./types.js" */
import { sceneLines } from "../../core/captions.js";
import { withHeadsOff } from "../../core/edits.js";
import { say } from "../../core/settings.js";
import { html } from "../../vendor/preact.js";
import { Button } from "../../widgets/controls.js";
import { Drawer } from "../../widgets/drawer.js";
import { Chart } from "../../widgets/plot.js";
import { useDrawerAnswer } from "./drawer-answer.js";

/** @param {Edits} edits @returns {Edits} */
const allOn = (edits) => ({ ...edits, heads_off: [], mean_ablation: false });

/** The page's `seed` is that of the random order. @param {ViewProps} props */
export function Pruning(props) {
  const [{ store, page }, seed] = [props.explorer, props.explorer.page.seed ?? 0];
  const { question } = props.shown;
  // The curves start from every head on, so switching some off asks nothing new, unless the answer on show is theirs.
  const intervention = question.view.new_answer ? question.intervention : allOn(question.intervention);
  const { reply, found, of, drawer } = useDrawerAnswer(props, "prune", "pruning", { seed, intervention });
  if (!found) return html`<${Drawer} ...${drawer} />`;
  const [{ order, figure }, { ranked, random }] = [found, found.breaks];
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
  const scene = { ...of.scene, intervention: allOn(of.scene.intervention) };
  const details = [...sceneLines(scene, of.data.outcome.tokens), say("caption.seed", reply.question ?? {})];
  return html`
    <${Drawer} ...${drawer}>
      <div class="beside">
        <${Chart} name=${say("prune.title")} figure=${figure} details=${details} height=${300} />
        <div class="explain">
          <p class="verdict drawn">${verdict}</p>
          <p class="note">${say(of.data.outcome.follows_new ? "prune.method_new" : "prune.method")}</p>
          <div class="row">
            ${Boolean(ranked) && html`<${Button} aria-disabled=${!ready} onClick=${switchOff}>${say("prune.apply", { count: ranked })}<//>`}
            <${Button} onClick=${() => (page.seed = (seed + 1) % 10000)}>${say("prune.shuffle")}<//>
          </div>
        </div>
      </div>
    <//>`;
}
