/** Which source word each word of the translation comes from. */
/** @import { ViewProps } from "./types.js" */
import { at } from "../../core/arrays.js";
import { percent } from "../../core/format.js";
import { UNIT } from "../../core/matrices.js";
import { say } from "../../core/settings.js";
import { html } from "../../vendor/preact.js";
import { Captioned, named, numbered, Segments } from "../../widgets/controls.js";
import { Drawer } from "../../widgets/drawer.js";
import { Lines } from "../../widgets/lines.js";
import { useDrawerAnswer } from "./drawer-answer.js";
import { rowsAreOld } from "./map-notes.js";

/** The page's `alignment` is the user's choice; without one, the best is shown. @param {ViewProps} props */
export function Alignment(props) {
  const [{ page, focus }, { found, of, drawer }] = [props.explorer, useDrawerAnswer(props, "align", "alignment")];
  if (!found) return html`<${Drawer} ...${drawer} />`;
  const choice = page.alignment && page.alignment.layer < found.choices.length ? page.alignment : found.best;
  const { target, source, weights, links, accuracy } = found.choices[choice.layer][choice.rows];
  const how = say(`align.method.${choice.rows}`, choice);
  const notice = rowsAreOld(of) ? say("align.before_edits", of.data.outcome) : "";
  const titles = { rowTitle: say("align.target"), columnTitle: say("align.source"), name: say("value.weights") };
  /** @param {"layer" | "rows"} field @param {string} name @param {unknown[]} options */
  const picker = (field, name, options) => html`
    <${Captioned} caption=${say(name)}>
      <${Segments} name=${say(name)} value=${choice[field]} options=${options}
        onChange=${(/** @type {unknown} */ value) => (page.alignment = { ...choice, [field]: value })} />
    <//>`;
  const pairs = links.map(
    ([t, s]) =>
      html`<span class="pair"><bdi>${target.groups[t].label}</bdi> ← <bdi>${source.groups[s].label}</bdi></span>`,
  );
  return html`
    <${Drawer} ...${drawer}>
      <div class="beside">
        <${Lines} matrix=${{ rows: target, columns: source, values: at(weights), scale: UNIT, ...titles }} focus=${focus}
          caption=${[say("align.title"), how, notice, ...of.details.slice(1)]} height=${300} tokensOnly />
        <div class="explain">
          <div class="row">
            ${picker("layer", "layer", numbered(found.choices.length))}
            ${picker("rows", "align.step", named("align", ["predicted", "read"]))}
          </div>
          <p class="notice drawn">${notice}</p>
          <div class="pairs drawn">${pairs}</div>
          <p class="note">${how}${accuracy !== null && ` ${say("align.accuracy", { share: percent(accuracy) })}`}</p>
        </div>
      </div>
    <//>`;
}
