/** How Explore's maps are drawn: which numbers, in pieces or words, with or without special tokens. */
/** @import { Axis, Measure, Outcome } from "../../core/api.js" */
/** @import { ViewProps } from "./types.js" */
import { say } from "../../core/settings.js";
import { html } from "../../vendor/preact.js";
import { Captioned, named, Select, Toggle } from "../../widgets/controls.js";

/** Rollout is the encoder's alone. @type {Measure[]} */
const MEASURES = ["weights", "scores", "norms", "rollout"];

/** Whether the text along that axis has no special token in front. @param {Outcome} outcome @param {Axis} axis */
export const startsWithWord = ({ words }, { side }) => words.side === side && words.groups[0]?.pieces[0] === 0;

/** @param {ViewProps} props */
export function ViewOptions({
  explorer: { store, changeView },
  shown: {
    scene: { kind },
    data,
    maps,
  },
}) {
  const [{ view }, measures] = [store.asked, MEASURES.filter((each) => each !== "rollout" || kind === "encoder")];
  const scores = view.measure === "scores";
  /** @param {"measure" | "rows"} field @param {string[]} values */
  const choice = (field, values) => html`
    <${Captioned} caption=${say(field)}>
      <${Select} name=${say(field)} value=${values.includes(view[field]) ? view[field] : values[0]} options=${named(field, values)}
        onChange=${(/** @type {string} */ value) => changeView({ [field]: value })} />
    <//>`;
  /** @param {"words" | "hide_special" | "hide_first"} field @param {string} name @param {object} [more] */
  const toggle = (field, name, more) => html`
    <${Toggle} name=${say(name)} on=${view[field]} onChange=${(/** @type {boolean} */ on) => changeView({ [field]: on })} ...${more} />`;
  const unmerged = scores ? { on: false, disabled: true, title: say("view.words.scores") } : {};
  const hasFirst = Boolean(data.outcome.prompt) && (view.hide_first || startsWithWord(data.outcome, maps.keys));
  return html`
    <div class="row view-options">
      ${choice("measure", measures)}
      ${kind === "cross" && choice("rows", ["predicted", "read"])}
      ${!(data.picture && kind === "encoder") && toggle("words", "view.words", unmerged)}
      ${toggle("hide_special", "view.special")}
      ${hasFirst && toggle("hide_first", "view.first")}
    </div>`;
}
