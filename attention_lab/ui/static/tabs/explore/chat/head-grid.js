/** Every head as one square, coloured by how much of the chosen words' weight it gives to the text or to a source. */
/** @import { Heads } from "../../../widgets/text/words.js" */
import { largest, range } from "../../../core/arrays.js";
import { weightText } from "../../../core/format.js";
import { classes } from "../../../core/hooks.js";
import { say } from "../../../core/settings.js";
import { swatch } from "../../../core/theme.js";
import { html } from "../../../vendor/preact.js";
import { Button, numbered, Select } from "../../../widgets/controls.js";
import { headsName } from "../../../widgets/text/words.js";

const LAYERS_IN_BLOCK = 16;
const STRONGEST = 4;

/** @typedef {{on: boolean[][], heads: Heads, onPick: (heads: Heads) => void}} Picking */

/** The same choice as the grid's, for a keyboard or a thumb. @param {Picking} props */
export function HeadSelects({ on, heads: { layer, head }, onPick }) {
  /** @param {"layer" | "head"} name @param {number} count */
  const options = (name, count) => [
    [null, say(`text.every.${name}`)],
    ...numbered(count).map(([index]) => [index, `${say(name)} ${index}`]),
  ];
  return html`
    <div class="row">
      <${Select} name=${say("layer")} value=${layer} options=${options("layer", on.length)}
        onChange=${(/** @type {number | null} */ to) => onPick({ layer: to, head: to === null ? null : head })} />
      ${
        layer !== null &&
        html`<${Select} name=${say("head")} value=${head} options=${options("head", on[0].length)}
          onChange=${(/** @type {number | null} */ to) => onPick({ layer, head: to })} />`
      }
    </div>`;
}

/** @param {Picking & {shares: number[][]}} props */
export function HeadGrid({ on, heads, onPick, shares }) {
  const scale = { low: 0, high: largest(shares.flat()) || 1 };
  /** @param {number} layer @param {number} head */
  const square = (layer, head) => html`
    <button type="button" tabindex="-1" data-id="${layer}-${head}" class=${classes(!on[layer][head] && "off")}
      style=${swatch(scale, shares[layer][head])} aria-current=${heads.layer === layer && heads.head === head}
      title="${headsName({ layer, head })}: ${weightText(shares[layer][head])}" onClick=${() => onPick({ layer, head })} />`;
  /** @param {number} layer */
  const row = (layer) => html`
    <button type="button" tabindex="-1" class="layer" aria-current=${heads.layer === layer && heads.head === null}
      title=${headsName({ layer, head: null })} onClick=${() => onPick({ layer, head: null })}>${layer}</button>
    ${on[layer].map((_, head) => square(layer, head))}`;
  const blocks = on.length > LAYERS_IN_BLOCK ? 2 : 1;
  const rows = Math.ceil(on.length / blocks);
  /** @param {number} index */
  const block = (index) => html`
    <div style=${{ "--heads": on[0].length }}>
      <span />${on[0].map((_, head) => html`<span>${head}</span>`)}${range(on.length)
        .slice(index * rows, (index + 1) * rows)
        .map(row)}
    </div>`;
  const strongest = shares
    .flatMap((each, layer) => each.map((share, head) => ({ layer, head, share })))
    .sort((one, other) => other.share - one.share)
    .slice(0, STRONGEST);
  return html`
    <div class="head-squares drawn">${range(blocks).map(block)}</div>
    <div class="row drawn strongest-heads">
      <span class="note">${say("text.strongest")}</span>
      ${strongest.map(
        ({ layer, head, share }) =>
          html`<${Button} class="small" title=${headsName({ layer, head })} onClick=${() => onPick({ layer, head })}><b>${layer}.${head}</b> ${weightText(share)}<//>`,
      )}
    </div>`;
}
