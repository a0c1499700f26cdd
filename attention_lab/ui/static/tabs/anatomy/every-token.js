/** "Every token": what the figure and its panel show while a block's tensors are open. */
/** @import { OpenedBlock } from "../../core/api.js" */
/** @import { Picked } from "./block.js" */
/** @import { StopPlace } from "./walk.js" */
/** @import { Shown } from "./whole-model.js" */
import { modelOf, say } from "../../core/settings.js";
import { html } from "../../vendor/preact.js";
import { HeadPicker, named, Segments } from "../../widgets/controls.js";
import { Block, blockIn, blockTitle, boxAround, INNER, PER_HEAD } from "./block.js";

/** Returns the props of Panels. @param {Shown<OpenedBlock>} shown */
export function everyToken({ store, question, answer, page, caption }) {
  const asked = store.asked.model === question.model ? store.asked : question;
  const [{ kind, layer, block }, { layers, heads }] = [asked, modelOf(question.model)];
  const steps = INNER[boxAround(block)] ?? [];
  return {
    title: blockTitle(asked),
    place: { kind, layer, box: boxAround(block) },
    onPick: (/** @type {StopPlace} */ place) =>
      store.ask({ kind: place.kind, layer: place.layer, block: blockIn(place) }),
    tools:
      steps.length > 1 &&
      html`<${Segments} name=${say("anatomy.inner")} value=${block} options=${named("block", steps)} onChange=${(/** @type {string} */ block) => store.ask({ block })} />`,
    children: html`
      <div class="heading">
        <h3 class="drawn">${blockTitle(question)}</h3>
        <${HeadPicker} place=${asked} layers=${steps.length && layers[kind]} heads=${PER_HEAD.includes(block) ? heads[kind] : 0} mean=${false}
          onChange=${(/** @type {Partial<Picked>} */ fields) => store.ask(fields)} />
      </div>
      <${Block} opened=${answer} picked=${question} page=${page} caption=${caption} />`,
  };
}
