/** What the experiments on a model that writes have in common: the model's download, the text box and a guide. */
/** @import { OfferedModel } from "../core/api.js" */
/** @import { Store } from "../core/store.js" */
/** @import { TabProps } from "../core/types.js" */
/** @import { ComponentChildren, FunctionComponent } from "../vendor/preact.js" */
import { UNEDITED } from "../core/edits.js";
import { grouping } from "../core/format.js";
import { remember, remembered } from "../core/memory.js";
import { modelOf, say, settings } from "../core/settings.js";
import { html, useLayoutEffect, useState } from "../vendor/preact.js";
import { Button } from "./controls.js";
import { needsOf } from "./lesson-needs.js";
import { SentenceBar } from "./sentence-bar.js";
import { Explained } from "./terms.js";
import { marked, WhyOld } from "./why-old.js";

const USUAL_MODEL = "SmolLM2-135M-Instruct";

/** @param {OfferedModel} model */
const writes = ({ can }) => can.answers === "continuation" && can.accepts.includes("top_p");

/** A server without the usual model may have one of its owner's that will do. */
const firstWriter = () =>
  settings.models.some(({ id }) => id === USUAL_MODEL)
    ? USUAL_MODEL
    : (settings.models.find(writes)?.id ?? USUAL_MODEL);

/** The Scene that an experiment opens on when no link gives one. @param {string} text */
export const experimentOn = (text) => ({ model: firstWriter(), text, intervention: UNEDITED });

/** Returns an amount of memory in kB, MB or GB. @param {number} bytes */
export function memorySize(bytes) {
  const power = bytes < 1e6 ? 3 : bytes < 1e9 ? 6 : 9;
  return say(`gpt.bytes.${power}`, { size: grouping(Number((bytes / 10 ** power).toPrecision(3))) });
}

/** @param {{name: string}} props */
const Guide = ({ name }) => html`<p class="guide"><${Explained} text=${say(`${name}.guide`)} /></p>`;

/**
 * Returns a section that starts no download until the user has read its size and agreed. A lesson has told them already.
 * @param {string} name @param {FunctionComponent<TabProps>} Section @returns {FunctionComponent<TabProps>}
 */
export const afterConsent = (name, Section) => (tab) => {
  const [[agreed, setAgreed], needs] = [useState(false), needsOf([firstWriter()])];
  if (agreed || tab.scene || !needs || (needs.met && remembered(`downloaded.${firstWriter()}`)))
    return html`<${Section} ...${tab} />`;
  return html`
    <section class="card consent">
      <${Guide} name=${name} />
      <p class="notice">${needs.text}</p>
      ${needs.met && html`<${Button} class="primary" onClick=${() => setAgreed(true)}>${say("gpt.load")}<//>`}
    </section>`;
};

/** Returns the lines under the title of a saved figure. @param {{model: string, text: string}} question */
export const captionOf = ({ model, text }) => [`${modelOf(model).name} · “${text}”`];

/** @param {{name: string, store: Store<any, any>, active: boolean, bar?: ComponentChildren, children: ComponentChildren}} props */
export function Experiment({ name, store, active, bar, children }) {
  const { question } = store.reply;
  useLayoutEffect(() => void (question && remember(`downloaded.${question.model}`, "yes")), [question?.model]);
  /** Another model may have fewer layers and heads. @param {{model: string}} input */
  const fieldsFor = (input) => (input.model === store.asked.model ? input : { ...input, layer: 0, head: 0 });
  return html`
    <section ...${marked(store.reply, "experiment", `${name}-experiment`)}>
      <${SentenceBar} store=${store} active=${active} offers=${writes} fieldsFor=${fieldsFor}>${bar}<//>
      <${WhyOld} reply=${store.reply} floating=${Boolean(question)} />
      ${children}
      <${Guide} name=${name} />
    </section>`;
}
