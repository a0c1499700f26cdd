/** Masks: what each one blocks, and what the model then answers. */
/** @import { MaskScene, OneMask } from "../../core/api.js" */
/** @import { Store } from "../../core/store.js" */
/** @import { CellAt, EditedScene, Matrix, Page, TabProps } from "../../core/types.js" */
import { range } from "../../core/arrays.js";
import { useAnswer, useStore } from "../../core/asking.js";
import { headName, sceneLines } from "../../core/captions.js";
import { Focus } from "../../core/focus.js";
import { placeName } from "../../core/format.js";
import { differenceOf, maskOf, matrixOf } from "../../core/matrices.js";
import { modelOf, say, sayFor } from "../../core/settings.js";
import { html, useMemo } from "../../vendor/preact.js";
import { asking } from "../../widgets/binding.js";
import { Slider } from "../../widgets/controls.js";
import { block, Chips, Modes } from "../../widgets/editing.js";
import { MapRow } from "../../widgets/map-row.js";
import { ModelAnswer } from "../../widgets/outcome.js";
import { PlacePicker } from "../../widgets/place-picker.js";
import { TabPanel } from "../../widgets/sections.js";
import { opening, SentenceBar } from "../../widgets/sentence-bar.js";
import { Explained } from "../../widgets/terms.js";
import { WhyOld } from "../../widgets/why-old.js";
import { Batch, MaskCards } from "./choices.js";
import { FamilyMasks } from "./family-masks.js";

/** @typedef {EditedScene & Required<Pick<MaskScene, "kind" | "choice" | "layer" | "head" | "window" | "neighbour">>} Asked */
/** @typedef {Store<Asked, OneMask>} MaskStore */

/** @param {string} model */
const neighbourFor = (model) => modelOf(model).examples.neighbour;

/** @param {Asked} scene */
const isPadded = ({ choice }) => choice === "padding" || choice === "leak";

/**
 * It opens on the last layer, since the first layer's heads mostly rest on <s> and show little of what a mask does.
 * @param {string} model @returns {Pick<Asked, "kind" | "choice" | "layer" | "head">}
 */
const startOf = (model) => ({ kind: "encoder", choice: "causal", layer: modelOf(model).layers.encoder - 1, head: 0 });

/** Swaps the first example, which is so easy that no mask changes its answer. @param {{model: string, text: string}} input */
function telling({ model, text }) {
  const { sentences, masked } = modelOf(model).examples;
  return { model, text: text === sentences[0] ? masked : text };
}

/** @returns {Asked} */
function usual() {
  const scene = opening();
  return { ...scene, ...telling(scene), ...startOf(scene.model), window: 1, neighbour: neighbourFor(scene.model) };
}

/** The chosen head under the chosen mask: its scores, the mask, its weights, and the answer. @param {{store: MaskStore, scene: Asked, answer: OneMask, page: Page}} props */
function MaskedHead({ store, scene, answer: { scores, weights, outcome }, page }) {
  const { kind, choice } = scene;
  const focus = useMemo(() => new Focus(), []);
  const names = { mask: say(`masks.${kind}.${choice}`), stack: say(`stack.${kind}`) };
  const details = [
    say("masks.title", { ...names, place: headName(scene, "weights") }),
    choice === "window" ? `${say("masks.window")} ${scene.window}` : "",
    isPadded(scene) ? `${say("masks.neighbour")}: “${scene.neighbour}”` : "",
    ...sceneLines(scene, outcome.tokens),
  ];
  const maps = Object.entries({
    scores: { ...matrixOf(scores), mask: undefined, partly: undefined },
    mask: maskOf(weights.queries, weights.keys, weights.mask),
    weights: matrixOf(weights),
    change: differenceOf(weights),
  }).map(([id, matrix]) => ({ id, matrix, details, name: say(`masks.${id}`) }));
  const where = { place: scene, causal: kind === "decoder" && choice !== "none", everywhere: page.everywhere };
  /** @param {CellAt[]} cells @param {Matrix} matrix */
  const onCells = (cells, matrix) => page.blocking && block(store, cells, matrix, where);
  const reach = html`<${Slider} name=${say("masks.window")} stops=${range(9)} value=${store.asked.window} onChange=${asking(store, "window")} />`;
  return html`
    <div class="card">
      <div class="heading">
        <h2 class="drawn">${say("masks.title", { ...names, place: placeName(scene) })}</h2>
        ${store.asked.choice === "window" && reach}
      </div>
      <p class="guide drawn">
        <${Explained} text=${sayFor(scene.model, `masks.${kind}.${choice}.about`, scene)} />
        ${page.blocking && html`<span class="note"> ${say("guide.block")}</span>`}
      </p>
      <${MapRow} maps=${maps} page=${page} focus=${focus} blocking=${page.blocking} onCells=${onCells} />
      <${ModelAnswer} outcome=${outcome} page=${page} focus=${focus} />
    </div>`;
}

/** @param {{store: MaskStore, page: Page}} props */
function Toolbar({ store, page }) {
  const { heads, layers } = modelOf(store.asked.model);
  const { cross, ...stacks } = layers;
  /** Each stack opens on a mask that it was not trained with. @param {Partial<Asked>} fields */
  const onChange = ({ kind, ...head }) =>
    store.ask(kind ? { kind, layer: 0, choice: kind === "decoder" ? "none" : "causal" } : head);
  return html`
    <div class="toolbar">
      <${PlacePicker} name=${say("masks.stack")} place=${store.asked} layers=${stacks} heads=${heads} onChange=${onChange} />
      <${Modes} page=${page} />
    </div>`;
}

/** @param {TabProps} tab */
export function View(tab) {
  const store = useStore(tab, "one_mask", usual, {
    alsoTokens: (scene) => isPadded(scene) && scene.neighbour,
    fromLink: (scene) => ({ ...scene, neighbour: scene.neighbour || neighbourFor(scene.model) }),
  });
  const { page } = tab;
  const { asked, reply } = store;
  const { question, answer } = reply;
  // The cards are the same for every head, and for every choice with the same tokens.
  const choice = question && isPadded(question) ? "padding" : "none";
  const cards = useAnswer("every_mask", question, { choice, layer: 0, head: 0 });
  const inBatch = question && asked.neighbour !== question.neighbour && asked.text === question.text;

  /** @param {{model: string, text: string}} input */
  function fieldsFor(input) {
    if (input.model === asked.model) return input;
    const typed = asked.neighbour !== neighbourFor(asked.model);
    return { ...input, ...startOf(input.model), neighbour: typed ? asked.neighbour : neighbourFor(input.model) };
  }

  // A batch sentence that is refused holds up the cards too, so its box stays until it is mended.
  const batched = isPadded(asked) || cards.failure;
  const results =
    answer &&
    html`
      <${Toolbar} store=${store} page=${page} />
      <${MaskCards} store=${store} reply=${cards} />
      <${MaskedHead} store=${store} scene=${question} answer=${answer} page=${page} />
      ${batched && html`<${Batch} store=${store} batch=${answer.batch}>${inBatch && html`<${WhyOld} reply=${reply} />`}<//>`}
      <div class="card"><${Chips} store=${store} tokens=${answer.outcome.tokens} hint=${say("edits.hint")} /></div>
      <${FamilyMasks} text=${question.text} page=${page} />`;
  return html`
    <${TabPanel} tab=${tab} reply=${reply} class=${page.blocking && "blocking"}>
      <${SentenceBar} store=${store} active=${tab.active} fieldsFor=${fieldsFor} takes=${telling} />
      ${!inBatch && html`<${WhyOld} reply=${reply} floating />`}
      <div class="results">${results}</div>
    <//>`;
}
