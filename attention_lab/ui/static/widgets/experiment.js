/** The experiments on a model that writes. Each asks before it downloads one, and has a guide under its results. */
/** @import { Api, OfferedModel } from "../core/api.js" */
/** @import { Answer, TabProps } from "../core/types.js" */
/** @import { FunctionComponent } from "../vendor/preact.js" */
/** @import { Shown } from "./scene-section.js" */
import { useStore } from "../core/asking.js";
import { UNEDITED } from "../core/edits.js";
import { grouping } from "../core/format.js";
import { say, settings } from "../core/settings.js";
import { html } from "../vendor/preact.js";
import { Consent } from "./downloads.js";
import { SceneSection } from "./scene-section.js";
import { Explained } from "./terms.js";

const USUAL_MODEL = "SmolLM2-135M-Instruct";

/** @param {OfferedModel} model */
const writes = ({ can }) => can.continues && can.accepts.includes("top_p");

/** A server without the usual model may have one of its owner's that will do. */
const firstWriter = () =>
  (settings.models.find(({ id }) => id === USUAL_MODEL) ?? settings.models.find(writes))?.id ?? USUAL_MODEL;

/** Returns an amount of memory in kB, MB or GB. @param {number} bytes */
export function memorySize(bytes) {
  const power = bytes < 1e6 ? 3 : bytes < 1e9 ? 6 : 9;
  return say(`gpt.bytes.${power}`, { size: grouping(Number((bytes / 10 ** power).toPrecision(3))) });
}

/**
 * Returns the section of an experiment. It opens on the `usual` text and fields, unless a link gives others.
 * @template {keyof Api} Name @template {{text: string}} Own
 * @param {string} name of its words @param {Name} handler @param {Own} usual
 * @param {FunctionComponent<Shown<Answer<Name>, Own>>} results
 * @param {FunctionComponent<any>} [controls] stand beside the sentence, and get the store
 */
export function experiment(name, handler, usual, results, controls) {
  const guide = () => html`<p class="guide"><${Explained} text=${say(`${name}.guide`)} /></p>`;
  /** @param {TabProps} tab */
  function Running(tab) {
    const store = useStore(tab, handler, () => ({ model: firstWriter(), intervention: UNEDITED, ...usual }));
    /** Another model may have fewer layers and heads. @param {{model: string}} input */
    const fieldsFor = (input) => (input.model === store.asked.model ? input : { ...input, layer: 0, head: 0 });
    // A bar that is not active keeps its model and text from the other tabs.
    return html`
      <${SceneSection} tab=${tab} store=${store} class="experiment ${name}-experiment" results=${results} under=${guide()}
        active=${false} offers=${writes} fieldsFor=${fieldsFor}>${controls && html`<${controls} store=${store} />`}<//>`;
  }
  return (/** @type {TabProps} */ tab) =>
    html`<${Consent} models=${tab.scene ? [] : [firstWriter()]} about=${guide()}><${Running} ...${tab} /><//>`;
}
