/** Which source word each word of the translation comes from. */
/** @import { Answer } from "../../core/types.js" */
/** @import { AnswerProps } from "./types.js" */
import { at } from "../../core/arrays.js";
import { percent } from "../../core/format.js";
import { UNIT } from "../../core/matrices.js";
import { say } from "../../core/settings.js";
import { html } from "../../vendor/preact.js";
import { named, numbered, Segments } from "../../widgets/controls.js";
import { Lines } from "../../widgets/lines.js";
import { inDrawer } from "./in-drawer.js";

/** The page's `alignment` is the user's choice; without one, the best is shown. @param {AnswerProps & {found: Answer<"alignment">}} props */
function Aligned({ page, focus, outcome, oldRows, about, found }) {
  const choice = page.alignment && page.alignment.layer < found.choices.length ? page.alignment : found.best;
  const { target, source, weights, links, accuracy } = found.choices[choice.layer][choice.rows];
  const how = say(`align.method.${choice.rows}`, choice);
  const notice = oldRows ? say("align.before_edits", outcome) : "";
  const titles = { rowTitle: say("align.target"), columnTitle: say("align.source"), name: say("value.weights") };
  /** @param {"layer" | "rows"} field @param {string} name @param {unknown[]} options */
  const picker = (field, name, options) => html`
    <${Segments} captioned name=${say(name)} value=${choice[field]} options=${options}
      onChange=${(/** @type {unknown} */ value) => (page.alignment = { ...choice, [field]: value })} />`;
  const pairs = links.map(
    ([t, s]) =>
      html`<span class="pair"><bdi>${target.groups[t].label}</bdi> ← <bdi>${source.groups[s].label}</bdi></span>`,
  );
  return html`
    <div class="beside">
      <${Lines} matrix=${{ rows: target, columns: source, values: at(weights), scale: UNIT, ...titles }} focus=${focus}
        caption=${[say("align.title"), how, notice, ...about]} height=${300} tokensOnly />
      <div class="explain">
        <div class="row">
          ${picker("layer", "layer", numbered(found.choices.length))}
          ${picker("rows", "align.step", named("align", ["predicted", "read"]))}
        </div>
        <p class="notice drawn">${notice}</p>
        <div class="pairs drawn">${pairs}</div>
        <p class="note">${how}${accuracy !== null && ` ${say("align.accuracy", { share: percent(accuracy) })}`}</p>
      </div>
    </div>`;
}

export const Alignment = inDrawer("align", "alignment", Aligned);
