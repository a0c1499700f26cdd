/** The same words in two orders through the real model, with positions on and off. */
/** @import { TwoOrders } from "../../core/api.js" */
/** @import { Store } from "../../core/store.js" */
/** @import { EditedScene, Page, Place, TabProps } from "../../core/types.js" */
import { same } from "../../core/arrays.js";
import { useStore } from "../../core/asking.js";
import { headName, sceneLines } from "../../core/captions.js";
import { UNEDITED, withPositions } from "../../core/edits.js";
import { Focus } from "../../core/focus.js";
import { fixed } from "../../core/format.js";
import { differenceOf, matrixOf } from "../../core/matrices.js";
import { modelOf, say } from "../../core/settings.js";
import { html, useMemo } from "../../vendor/preact.js";
import { typing } from "../../widgets/binding.js";
import { TextBox } from "../../widgets/controls.js";
import { Chips, PositionSwitches } from "../../widgets/editing.js";
import { MapRow } from "../../widgets/map-row.js";
import { ModelAnswer } from "../../widgets/outcome.js";
import { PlacePicker } from "../../widgets/place-picker.js";
import { firstModel, ModelPicker } from "../../widgets/sentence-bar.js";
import { Explained } from "../../widgets/terms.js";
import { marked, WhyOld } from "../../widgets/why-old.js";

/** Sums taken in another order round differently, by about this much. */
const ROUNDING = 1e-3;

/** @typedef {EditedScene & Place & {other: string}} Asked */

/** @param {string} model @param {string[]} [texts] @returns {Asked} */
function start(model, [text, other] = modelOf(model).examples.orders) {
  const intervention = withPositions(UNEDITED, "encoder", false);
  return { model, text, other, kind: "encoder", layer: 0, head: 0, intervention };
}

/** One of the two sentences: its box, its answer and its maps. @param {{store: Store<Asked, TwoOrders>, index: number, page: Page}} props */
function OneOrder({ store, index, page }) {
  const [field, which] = index ? /** @type {const} */ (["other", "second"]) : /** @type {const} */ (["text", "first"]);
  const { question, answer } = store.reply;
  const focus = useMemo(() => new Focus(), []);
  const order = answer?.sentences[index];

  function maps() {
    if (!question || !order) return [];
    const { outcome, before, after } = order;
    const edited = outcome.edited ? matrixOf(after) : null;
    return Object.entries({ before: matrixOf(before), after: edited, change: differenceOf(after) }).map(
      ([part, matrix]) => {
        const scene = { ...question, text: question[field], ...(part === "before" && { intervention: UNEDITED }) };
        const details = [headName(scene, "weights"), ...sceneLines(scene, outcome.tokens)];
        return { id: `${which} ${part}`, name: say(`order.${part}`), matrix, details };
      },
    );
  }

  // That the model is surprised is said once, above both sentences.
  const { surprise, ...notices } = order?.outcome.notices ?? {};
  return html`
    <div class="order-row">
      <div class="order-text">
        <${TextBox} name=${say(`order.${which}`)} value=${store.asked[field]} onText=${typing(store, field)} />
        ${order && html`<${ModelAnswer} outcome=${{ ...order.outcome, notices }} page=${page} focus=${focus} />`}
      </div>
      <${MapRow} maps=${maps()} page=${page} focus=${focus} />
    </div>`;
}

/** @param {TwoOrders["gap"]} gap */
function verdictOn(gap) {
  if (!gap) return say("order.different");
  const key = gap.before < ROUNDING ? "same" : gap.after < ROUNDING ? "lost" : "kept";
  return say(`order.${key}`, { before: fixed(gap.before, 2), after: fixed(gap.after, 4) });
}

/** @param {TabProps} tab */
export function WordOrder(tab) {
  const store = useStore(tab, "two_orders", () => start(firstModel()), { alsoTokens: ({ other }) => other });
  const { asked, reply } = store;
  const { layers, heads, examples } = modelOf(asked.model);
  const first = reply.answer?.sentences[0].outcome;

  /** An example suits one model. Sentences that the user typed are theirs to keep. @param {string} next */
  function onModel(next) {
    const texts = [asked.text, asked.other];
    store.open(same(texts, examples.orders) ? start(next) : start(next, texts));
  }

  return html`
    <section ...${marked(reply, "card word-order")}>
      <div class="heading">
        <h2>${say("order.title")}</h2>
        <${ModelPicker} value=${asked.model} onChange=${onModel} />
        <${PositionSwitches} store=${store} />
      </div>
      <${WhyOld} reply=${reply} floating />
      <p class="verdict drawn">${reply.answer && html`<${Explained} text=${verdictOn(reply.answer.gap)} />`}</p>
      <p class="note drawn">${first?.notices.surprise}</p>
      <div class="toolbar"><${PlacePicker} place=${asked} layers=${layers} heads=${heads} onChange=${store.ask.bind(store)} /></div>
      ${[0, 1].map((index) => html`<${OneOrder} store=${store} index=${index} page=${tab.page} />`)}
      ${first && html`<${Chips} store=${store} tokens=${first.tokens} />`}
    </section>`;
}
