/** "Every token": one block's tensors, formula and code. */
/** @import { BlockTensor, Kind, OpenedBlock } from "../../core/api.js" */
/** @import { Caption, Matrix, Page } from "../../core/types.js" */
/** @import { Box, BoxPlace } from "./paper.js" */
import { at, largest, present } from "../../core/arrays.js";
import { Focus } from "../../core/focus.js";
import { placeName } from "../../core/format.js";
import { axes, maskOf, signedScale, UNIT } from "../../core/matrices.js";
import { say } from "../../core/settings.js";
import { html, useMemo } from "../../vendor/preact.js";
import { Code } from "../../widgets/code.js";
import { Heatmap } from "../../widgets/heatmap/heatmap.js";
import { Explained } from "../../widgets/terms.js";
import { shapeText } from "./stack.js";
import { Tokens } from "./stop.js";

/** @typedef {{kind: Kind, block: string, layer: number, head: number}} Picked */

export const PER_HEAD = ["split", "scores", "mask", "softmax", "mix"];
/** The blocks whose words depend on the kind of attention or the stack. */
const BY_KIND = ["project", "mask", "linear", "answer"];
/** @type {Record<string, string>} */
const PARTS = { q: "as-query", k: "as-key", v: "as-value" };

/** The blocks inside each box of a layer, in order. @type {Partial<Record<Box, string[]>>} */
export const INNER = {
  attention: ["project", ...PER_HEAD, "concat"],
  attention_norm: ["attention_residual", "attention_norm"],
  feed: ["feed"],
  feed_norm: ["feed_residual", "feed_norm"],
};

/** Returns the block that a box opens on. @param {BoxPlace} place */
export function blockIn({ kind, box }) {
  if (box === "softmax") return kind === "encoder" ? "label" : "next_token";
  return box === "attention" ? "softmax" : box;
}

/** @param {string} block */
export function boxAround(block) {
  if (["label", "next_token"].includes(block)) return "softmax";
  return /** @type {Box} */ (Object.entries(INNER).find(([, blocks]) => blocks.includes(block))?.[0] ?? block);
}

/** @param {Picked} picked */
export const blockTitle = ({ kind, block }) => `${say(`kind.${kind}`)}: ${say(`block.${block}.title`)}`;

/** @param {BlockTensor} tensor @returns {Matrix} */
function matrixFor({ name, rows, columns, values: packed, mask, flags }) {
  if (flags) return maskOf(rows, present(columns), flags);
  const values = at(present(packed));
  const numbered = {
    rows,
    columns: columns ?? { count: present(packed).shape[1] },
    rowTitle: say("axis.token"),
    columnTitle: say(columns ? "axis.output" : "axis.dimension"),
  };
  const scale = ["weights", "probabilities"].includes(name) ? UNIT : signedScale(largest(values) || 1);
  return {
    ...(columns && columns.side !== "output" ? axes(rows, columns) : numbered),
    values,
    mask: mask && at(mask),
    scale,
    name: say("value.value"),
  };
}

/** @param {{tensor: BlockTensor, details: Caption, focus: Focus, kept: [Page, string]}} props */
function Tensor({ tensor, details, ...shared }) {
  const name = say(`tensor.${tensor.name}`);
  const shape = [tensor.shape, tensor.broadcast].flatMap((each) => (each ? [shapeText(each)] : [])).join(" → ");
  const picture = tensor.ids
    ? html`<${Tokens} tokens=${tensor.ids.map((id, index) => [tensor.rows.groups[index].label, id])} />`
    : html`<${Heatmap} name=${say("anatomy.tensor")} matrix=${matrixFor(tensor)} caption=${[`${name} ${shape}`, ...details]} height=${320} ...${shared} />`;
  return html`<div class="tensor">
    <h4 class="drawn"><span class=${PARTS[tensor.name.toLowerCase()]}>${name}</span> <code class="shape">${shape}</code></h4>
    ${picture}
  </div>`;
}

/** @param {{opened: OpenedBlock, picked: Picked, page: Page, caption: Caption}} props */
export function Block({ opened, picked, page, caption }) {
  const [{ block, kind, layer, head }, focus] = [picked, useMemo(() => new Focus(), [])];
  const place = boxAround(block) in INNER && placeName({ kind, layer, head: PER_HEAD.includes(block) ? head : null });
  const details = [blockTitle(picked), place || "", caption.join(" · ")];
  const about = BY_KIND.includes(block) ? say(`block.${block}.about.${kind}`) : say(`block.${block}.about`);
  // The formula is MathML from ui/tabs/anatomy/blocks.py. Nothing that a user typed is in it.
  return html`
    <p class="drawn"><${Explained} text=${about} /></p>
    <div class="formula drawn" tabindex="0" dangerouslySetInnerHTML=${{ __html: opened.formula }} />
    ${opened.tensors.map((tensor, index) => html`<${Tensor} ...${{ tensor, details, focus }} kept=${[page, `tensor ${index}`]} />`)}
    <details class="drawn folded-code">
      <summary>${say("anatomy.code")}</summary>
      ${opened.code.map((source) => html`<${Code} source=${source} />`)}
    </details>`;
}
