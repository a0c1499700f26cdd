/** How Explore's maps are drawn: which numbers, in pieces or words, with or without special tokens. */
/** @import { Kind, Measure } from "../../core/api.js" */
/** @import { AnswerProps } from "./types.js" */
import { say } from "../../core/settings.js";
import { html } from "../../vendor/preact.js";
import { named, Select, Toggle } from "../../widgets/controls.js";
import { startsWithWord } from "./looks.js";

/** Rollout is the encoder's alone. @type {Measure[]} */
const MEASURES = ["weights", "scores", "norms", "rollout"];

/** @param {AnswerProps & {kind: Kind}} props */
export function ViewOptions({ store, changeView, data, outcome, kind }) {
  const { view } = store.asked;
  const measures = MEASURES.filter((each) => each !== "rollout" || kind === "encoder");
  /** @param {"measure" | "rows"} field @param {string[]} values */
  const choice = (field, values) => html`
    <${Select} captioned name=${say(field)} value=${values.includes(view[field]) ? view[field] : values[0]} options=${named(field, values)}
      onChange=${(/** @type {string} */ value) => changeView({ [field]: value })} />`;
  /** @param {"words" | "hide_special" | "hide_first"} field @param {string} name @param {object} [more] */
  const toggle = (field, name, more) => html`
    <${Toggle} name=${say(name)} on=${view[field]} onChange=${(/** @type {boolean} */ on) => changeView({ [field]: on })} ...${more} />`;
  const unmerged = view.measure === "scores" ? { on: false, disabled: true, title: say("view.words.scores") } : {};
  const hasFirst = Boolean(outcome.prompt) && (view.hide_first || startsWithWord(outcome, data.kinds[kind].keys));
  return html`
    <div class="row view-options">
      ${choice("measure", measures)}
      ${kind === "cross" && choice("rows", ["predicted", "read"])}
      ${!(data.picture && kind === "encoder") && toggle("words", "view.words", unmerged)}
      ${toggle("hide_special", "view.special")}
      ${hasFirst && toggle("hide_first", "view.first")}
    </div>`;
}
