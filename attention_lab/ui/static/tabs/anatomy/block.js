/** "Every token": one block's tensors, formula and code. */
/** @import { BlockTensor, OpenedBlock } from "../../core/api.js" */
/** @import { Matrix } from "../../core/types.js" */
/** @import { Shown } from "../../widgets/scene-section.js" */
/** @import { Box, BoxPlace } from "./paper.js" */
/** @import { Panel, Picked } from "./whole-model.js" */
import { at, largest, present } from "../../core/arrays.js";
import { Focus } from "../../core/focus.js";
import { placeName } from "../../core/format.js";
import { axes, maskOf, signedScale, UNIT } from "../../core/matrices.js";
import { modelOf, say } from "../../core/settings.js";
import { html, useMemo } from "../../vendor/preact.js";
import { asking } from "../../widgets/binding.js";
import { Code } from "../../widgets/code.js";
import { HeadPicker, named, Segments } from "../../widgets/controls.js";
import { Heatmap } from "../../widgets/heatmap/heatmap.js";
import { Explained } from "../../widgets/terms.js";
import { shapeText } from "./parts.js";
import { Tokens } from "./stop.js";

const PER_HEAD = ["split", "scores", "mask", "softmax", "mix"];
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
function boxAround(block) {
  if (["label", "next_token"].includes(block)) return "softmax";
  return /** @type {Box} */ (Object.entries(INNER).find(([, blocks]) => blocks.includes(block))?.[0] ?? block);
}

/** @param {Picked} picked */
const titleOf = ({ kind, block }) => `${say(`kind.${kind}`)}: ${say(`block.${block}.title`)}`;

/** @param {BlockTensor} tensor @returns {Matrix} */
function matrixFor({ name, rows, columns, values: packed, mask, flags }) {
  if (flags) return maskOf(rows, present(columns), flags);
  const values = at(present(packed));
  const titles = { rowTitle: say("axis.token"), columnTitle: say(columns ? "axis.output" : "axis.dimension") };
  const numbered = { rows, columns: columns ?? { count: present(packed).shape[1] }, ...titles };
  const sides = columns && columns.side !== "output" ? axes(rows, columns) : numbered;
  const scale = ["weights", "probabilities"].includes(name) ? UNIT : signedScale(largest(values) || 1);
  return { ...sides, values, mask: mask && at(mask), scale, name: say("value.value") };
}

/** @param {Shown<OpenedBlock, Picked>} props */
function Block({ answer, question, page, caption }) {
  const { block, kind, layer, head } = question;
  const focus = useMemo(() => new Focus(), []);
  const place = boxAround(block) in INNER && placeName({ kind, layer, head: PER_HEAD.includes(block) ? head : null });
  const tensors = answer.tensors.map((tensor, index) => {
    const name = say(`tensor.${tensor.name}`);
    const shape = [tensor.shape, tensor.broadcast].flatMap((each) => (each ? [shapeText(each)] : [])).join(" → ");
    const picture = tensor.ids
      ? html`<${Tokens} tokens=${tensor.ids.map((id, row) => [tensor.rows.groups[row].label, id])} />`
      : html`<${Heatmap} name=${name} matrix=${matrixFor(tensor)} height=${320} focus=${focus} kept=${[page, `tensor ${index}`]}
          caption=${[`${name} ${shape}`, titleOf(question), place || "", ...caption]} />`;
    return html`
      <div class="tensor">
        <h4 class="drawn"><span class=${PARTS[tensor.name.toLowerCase()]}>${name}</span> <code class="shape">${shape}</code></h4>
        ${picture}
      </div>`;
  });
  const about = BY_KIND.includes(block) ? say(`block.${block}.about.${kind}`) : say(`block.${block}.about`);
  // The formula is MathML from ui/tabs/anatomy/blocks.py. Nothing that a user typed is in it.
  return html`
    <p class="drawn"><${Explained} text=${about} /></p>
    <div class="formula drawn" tabindex="0" dangerouslySetInnerHTML=${{ __html: answer.formula }} />
    ${tensors}
    <details class="drawn folded-code">
      <summary>${say("anatomy.code")}</summary>
      ${answer.code.map((source) => html`<${Code} source=${source} />`)}
    </details>`;
}

/** @param {Shown<OpenedBlock, Picked>} shown @returns {Panel} */
export function everyToken(shown) {
  const { store, question } = shown;
  const asked = store.asked.model === question.model ? store.asked : question;
  const { kind, layer, block } = asked;
  const { layers, heads } = modelOf(question.model);
  const steps = INNER[boxAround(block)] ?? [];
  const inner = html`<${Segments} name=${say("anatomy.inner")} value=${block} options=${named("block", steps)} onChange=${asking(store, "block")} />`;
  return {
    title: titleOf(asked),
    place: { kind, layer, box: boxAround(block) },
    onPick: (place) => store.ask({ kind: place.kind, layer: place.layer, block: blockIn(place) }),
    tools: steps.length > 1 && inner,
    body: html`
      <div class="heading">
        <h3 class="drawn">${titleOf(question)}</h3>
        <${HeadPicker} place=${asked} layers=${steps.length && layers[kind]} heads=${PER_HEAD.includes(block) ? heads[kind] : 0}
          mean=${false} onChange=${store.ask.bind(store)} />
      </div>
      <${Block} ...${shown} />`,
  };
}
