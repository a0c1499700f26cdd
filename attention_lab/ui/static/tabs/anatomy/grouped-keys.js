/** Grouped keys: which heads read the same keys and values, and how much of the cache that saves. */
/** @import { KeyGroups } from "../../core/api.js" */
/** @import { Shown } from "../../widgets/scene-section.js" */
import { at, range } from "../../core/arrays.js";
import { grouping } from "../../core/format.js";
import { axes, UNIT } from "../../core/matrices.js";
import { say } from "../../core/settings.js";
import { html } from "../../vendor/preact.js";
import { LabelBars } from "../../widgets/bars.js";
import { asking, keeping } from "../../widgets/binding.js";
import { Slider, Toggle } from "../../widgets/controls.js";
import { Diagram } from "../../widgets/diagram.js";
import { experiment, memorySize } from "../../widgets/experiment.js";
import { MapRow } from "../../widgets/map-row.js";

const USUAL = { text: "The cat chased the little dog", layer: 1 };
const LENGTHS = range(24).map((power) => 16 * 2 ** power);

/** @typedef {Shown<KeyGroups, typeof USUAL>} Props */

/** @param {Props} props */
function Wiring({ answer: { groups, layers }, store, page, caption }) {
  const title = say("groups.title", { heads: groups.flat().length, sets: groups.length });
  /** @param {number[]} heads @param {number} index */
  const group = (heads, index) => html`
    <button type="button" class="key-group" aria-pressed=${page.group === index} onClick=${() => (page.group = index)}>
      <span>${heads.map((head) => html`<span class="as-query">Q${head}</span>`)}</span>
      <span><span class="as-key">K${index}</span><span class="as-value">V${index}</span></span>
    </button>`;
  return html`
    <div class="card">
      <${Slider} name=${say("layer")} stops=${range(layers)} value=${store.asked.layer} onChange=${asking(store, "layer")} />
      <${Diagram} caption=${[title, ...caption]} class="drawn"><h3 class="unsaved">${title}</h3><div class="key-groups">${groups.map(group)}</div><//>
    </div>`;
}

/** @param {Props} props */
function Memory({ answer: { groups, token_bytes, model_bytes, longest }, page, caption }) {
  const tokens = Math.min(page.context ?? 64, longest);
  const sizes = {
    real: token_bytes * tokens,
    ...(page.unshared && { unshared: (token_bytes * tokens * groups.flat().length) / groups.length }),
    model: model_bytes,
  };
  const rows = Object.entries(sizes).map(([name, bytes]) => ({
    label: say(`groups.${name}`),
    share: bytes / Math.max(...Object.values(sizes)),
    text: memorySize(bytes),
    style: name,
  }));
  const title = say("groups.memory", { count: grouping(tokens) });
  return html`
    <div class="card">
      <div class="toolbar">
        <${Slider} name=${say("groups.length")} stops=${[...LENGTHS.filter((each) => each < longest), longest]} value=${tokens}
          onChange=${keeping(page, "context")} />
        <${Toggle} name=${say("groups.compare")} on=${page.unshared} onChange=${keeping(page, "unshared")} />
      </div>
      <${Diagram} caption=${[title, ...caption]} class="drawn"><h3 class="unsaved">${title}</h3><${LabelBars} rows=${rows} /><//>
    </div>`;
}

export const GroupedKeys = experiment("groups", "key_groups", USUAL, (shown) => {
  const { groups, tokens, weights, mask } = shown.answer;
  const details = [...shown.caption, `${say("layer")} ${shown.question.layer}`];
  const common = { ...axes(tokens, tokens), mask: at(mask), scale: UNIT, name: say("value.weights") };
  const maps = groups[shown.page.group ?? -1]?.map((head) => {
    const matrix = { ...common, values: at(weights, head) };
    return { id: `head-${head}`, name: say("groups.head", { head }), matrix, details };
  });
  return html`
    <div class="halves"><${Wiring} ...${shown} caption=${details} /><${Memory} ...${shown} /></div>
    ${maps ? html`<div class="card"><${MapRow} maps=${maps} page=${shown.page} /></div>` : html`<p class="note">${say("groups.tap")}</p>`}`;
});
