/** No lesson, link or experiment downloads a model before the user has read its size and agreed. */
/** @import { ComponentChildren } from "../vendor/preact.js" */
import { grouping } from "../core/format.js";
import { describeModel, modelOf, say } from "../core/settings.js";
import { html } from "../vendor/preact.js";
import { Button } from "./controls.js";

/** @param {string} id */
const isOffered = (id) => modelOf(id).id === id;

/** Returns those of the models that the server offers but has yet to download. @param {string[]} models */
export const lacking = (models) => [...new Set(models)].filter((id) => isOffered(id) && !modelOf(id).downloaded);

/** The user has been told of these downloads, and is not asked again. @param {string[]} models */
export function agreeTo(models) {
  for (const id of lacking(models)) describeModel(id, { downloaded: true });
}

/** Returns null if those models need nothing. `met` is whether this server can get them. @param {string[]} models */
export function needsOf(models) {
  const absent = models.filter((id) => !isOffered(id));
  if (absent.length) return { met: false, text: say("lessons.not_offered", { models: absent.join(", ") }) };
  const sized = lacking(models)
    .map(modelOf)
    .map(({ id, megabytes }) => (megabytes ? say("lessons.size", { model: id, size: grouping(megabytes) }) : id));
  return sized.length ? { met: true, text: say("lessons.download", { models: sized.join(", ") }) } : null;
}

/** @param {Element | null} element */
const reveal = (element) => element?.scrollIntoView({ block: "nearest" });

/** Shows its children only once the models are there, or agreed to. @param {{models: string[], about?: unknown, hidden?: boolean, children: ComponentChildren}} props */
export function Consent({ models, about, hidden, children }) {
  const needs = needsOf(models);
  if (!needs) return children;
  return html`
    <section ref=${reveal} class="view card consent" hidden=${hidden}>
      ${about}
      <p class="notice">${needs.text}</p>
      ${needs.met && html`<${Button} class="primary" onClick=${() => agreeTo(models)}>${say("download.agree")}<//>`}
    </section>`;
}
