/** A section that shows the answer to one Scene, under its model and sentence. */
/** @import { Store } from "../core/store.js" */
/** @import { Caption, EditedScene, Page, TabProps } from "../core/types.js" */
/** @import { FunctionComponent } from "../vendor/preact.js" */
import { modelOf } from "../core/settings.js";
import { html } from "../vendor/preact.js";
import { SentenceBar } from "./sentence-bar.js";
import { marked, WhyOld } from "./why-old.js";

/**
 * The props of a section's results. `caption` names the model and the text, for a saved figure.
 * @template Data @template [Own={}] the fields that its Scene has besides the usual ones
 * @typedef {{answer: Data, question: EditedScene & Own, store: Store<EditedScene & Own, Data>, page: Page,
 *   active: boolean, caption: Caption}} Shown
 */

/**
 * Other properties and the children go to the SentenceBar.
 * @param {{tab: TabProps, store: Store<any, any>, results: FunctionComponent<any>, class?: string, under?: unknown}} props
 */
export function SceneSection({ tab: { page, active }, store, results, class: style, under, ...bar }) {
  const { question, answer } = store.reply;
  const caption = question && [`${modelOf(question.model).name} · “${question.text}”`];
  return html`
    <section ...${marked(store.reply, "tab-section", style)}>
      <${SentenceBar} store=${store} active=${active} ...${bar} />
      <${WhyOld} reply=${store.reply} floating=${Boolean(question)} />
      ${question && html`<${results} ...${{ answer, question, store, page, active, caption }} />`}
      ${under}
    </section>`;
}
