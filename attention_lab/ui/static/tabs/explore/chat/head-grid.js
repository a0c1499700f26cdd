/** Every head as one square, coloured by how much of the chosen words' weight it gives to the text or to a source. */
/** @import { Heads } from "../../../widgets/text/words.js" */
import { largest, range } from "../../../core/arrays.js";
import { weightText } from "../../../core/format.js";
import { classes } from "../../../core/hooks.js";
import { rankedHeads } from "../../../core/matrices.js";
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
  const heads = html`
    <${Select} name=${say("head")} value=${head} options=${options("head", on[0].length)}
      onChange=${(/** @type {number | null} */ to) => onPick({ layer, head: to })} />`;
  return html`
    <div class="row">
      <${Select} name=${say("layer")} value=${layer} options=${options("layer", on.length)}
        onChange=${(/** @type {number | null} */ to) => onPick({ layer: to, head: to === null ? null : head })} />
      ${layer !== null && heads}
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
  const numbers = range(on[0].length).map((head) => html`<span>${head}</span>`);
  /** @param {number} index */
  function block(index) {
    const layers = range(on.length).slice(index * rows, (index + 1) * rows);
    return html`<div style=${{ "--heads": on[0].length }}><span />${numbers}${layers.map(row)}</div>`;
  }
  /** @param {{layer: number, head: number, value: number}} ranked */
  const strong = ({ layer, head, value }) => html`
    <${Button} class="small" title=${headsName({ layer, head })} onClick=${() => onPick({ layer, head })}><b>${layer}.${head}</b> ${weightText(value)}<//>`;
  return html`
    <div class="head-squares drawn">${range(blocks).map(block)}</div>
    <div class="row drawn strongest-heads">
      <span class="note">${say("text.strongest")}</span>${rankedHeads(shares).slice(0, STRONGEST).map(strong)}
    </div>`;
}
