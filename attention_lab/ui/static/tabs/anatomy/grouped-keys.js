/** Grouped keys: which heads read the same keys and values, and how much of the cache that saves. */
/** @import { KeyGroups } from "../../core/api.js" */
/** @import { Page } from "../../core/types.js" */
import { at, range } from "../../core/arrays.js";
import { useStore } from "../../core/asking.js";
import { grouping } from "../../core/format.js";
import { axes, UNIT } from "../../core/matrices.js";
import { say } from "../../core/settings.js";
import { html } from "../../vendor/preact.js";
import { Bar, Slider, Toggle } from "../../widgets/controls.js";
import { Diagram } from "../../widgets/diagram.js";
import { afterConsent, captionOf, Experiment, experimentOn, memorySize } from "../../widgets/experiment.js";
import { MapRow } from "../../widgets/map-row.js";

/** @typedef {{found: KeyGroups, page: Page, caption: string[]}} Shown */

/** @param {Shown} props */
function Wiring({ found: { groups }, page, caption }) {
  const title = say("groups.title", { heads: groups.flat().length, sets: groups.length });
  /** @param {number[]} heads @param {number} index */
  const group = (heads, index) => html`
    <button type="button" class="key-group" aria-pressed=${page.group === index} onClick=${() => (page.group = index)}>
      <span>${heads.map((head) => html`<span class="as-query">Q${head}</span>`)}</span>
      <span><span class="as-key">K${index}</span><span class="as-value">V${index}</span></span>
    </button>`;
  return html`
    <${Diagram} caption=${[title, ...caption]} class="drawn"><h3 class="unsaved">${title}</h3><div class="key-groups">${groups.map(group)}</div><//>`;
}

/** @param {Shown} props */
function Memory({ found: { groups, token_bytes, model_bytes, longest }, page, caption }) {
  const stops = [
    ...range(24)
      .map((power) => 16 * 2 ** power)
      .filter((length) => length < longest),
    longest,
  ];
  const tokens = Math.min(page.context ?? 64, longest);
  const sizes = {
    real: token_bytes * tokens,
    ...(page.unshared && { unshared: (token_bytes * tokens * groups.flat().length) / groups.length }),
    model: model_bytes,
  };
  const [top, title] = [Math.max(...Object.values(sizes)), say("groups.memory", { count: grouping(tokens) })];
  const bars = Object.entries(sizes).map(
    ([name, bytes]) => html`
      <span>${say(`groups.${name}`)}</span><${Bar} share=${bytes / top} class=${name} /><b>${memorySize(bytes)}</b>`,
  );
  return html`
    <div class="toolbar">
      <${Slider} name=${say("groups.length")} stops=${stops} value=${tokens}
        onChange=${(/** @type {number} */ length) => (page.context = length)} />
      <${Toggle} name=${say("groups.compare")} on=${page.unshared} onChange=${(/** @type {boolean} */ on) => (page.unshared = on)} />
    </div>
    <${Diagram} caption=${[title, caption[0]]} class="drawn"><h3 class="unsaved">${title}</h3><div class="sizes">${bars}</div><//>`;
}

/** @param {Shown} props */
function Maps({ found: { groups, tokens, weights, mask }, page, caption }) {
  const heads = groups[page.group ?? -1];
  if (!heads) return html`<p class="note">${say("groups.tap")}</p>`;
  /** @param {number} head */
  function map(head) {
    const values = at(weights, head);
    const matrix = { ...axes(tokens, tokens), values, mask: at(mask), scale: UNIT, name: say("value.weights") };
    return { id: `head-${head}`, name: say("groups.head", { head }), matrix, details: caption };
  }
  return html`<div class="card"><${MapRow} maps=${heads.map(map)} page=${page} /></div>`;
}

export const GroupedKeys = afterConsent("groups", (tab) => {
  const store = useStore(tab, "key_groups", () => ({ ...experimentOn("The cat chased the little dog"), layer: 1 }));
  const { answer, question } = store.reply;
  const caption = question && [...captionOf(question), `${say("layer")} ${question.layer}`];
  const shown = { found: answer, page: tab.page, caption };
  return html`
    <${Experiment} name="groups" store=${store} active=${tab.active}>
      ${
        answer &&
        html`
          <div class="halves">
            <div class="card">
              <${Slider} name=${say("layer")} stops=${range(answer.layers)} value=${store.asked.layer}
                onChange=${(/** @type {number} */ layer) => store.ask({ layer })} />
              <${Wiring} ...${shown} />
            </div>
            <div class="card"><${Memory} ...${shown} /></div>
          </div>
          <${Maps} ...${shown} />`
      }
    <//>`;
});
