/** The arithmetic of one cell, from q and k to the head's output. analysis/inside.py works out every number. */
/** @import { Arithmetic } from "../../core/api.js" */
/** @import { FullScene } from "../../core/types.js" */
/** @import { HeadProps } from "./types.js" */
import { at, largest } from "../../core/arrays.js";
import { useAnswer } from "../../core/asking.js";
import { groupOf, useResting } from "../../core/focus.js";
import { fixed } from "../../core/format.js";
import { useLastFit } from "../../core/hooks.js";
import { signedScale, valueText } from "../../core/matrices.js";
import { say } from "../../core/settings.js";
import { swatch } from "../../core/theme.js";
import { html } from "../../vendor/preact.js";
import { Button, Select } from "../../widgets/controls.js";
import { marked, WhyOld } from "../../widgets/why-old.js";
import { isPatched } from "./one-head.js";

/** A key whose weight is below this is not listed among the values that are added up. */
const LEAST_LISTED = 0.005;

/** @param {number} value */
const exactly = (value) => fixed(value, 4);

/** @param {string} name @param {number} value */
const number = (name, value) => html`<b data-number=${name}>${exactly(value)}</b>`;

/** @param {string} name @param {unknown[]} content */
const stage = (name, ...content) => html`<li key=${name}><h4>${say(`inside.${name}`)}</h4>${content}</li>`;

/** @param {string} label @param {ArrayLike<number>} values @param {string} [part] "query", "key" or "value" */
function strip(label, values, limit = largest(values), part = "") {
  const scale = signedScale(limit || 1);
  const cells = Array.from(
    values,
    (value, index) => html`<i title="${index}: ${exactly(value)}" style=${swatch(scale, value)} />`,
  );
  return html`<div class="strip"><bdi class=${part && `as-${part}`}>${label}</bdi><span>${cells}</span></div>`;
}

/** @param {string[]} heading @param {unknown[][]} rows */
const table = (heading, rows, chosen = -1) => html`
  <table class="numbers">
    <thead><tr>${heading.map((text) => html`<th>${text}</th>`)}</tr></thead>
    <tbody>
      ${rows.map((cells, index) => html`<tr class=${index === chosen ? "chosen" : ""}>${cells.map((cell) => html`<td>${cell}</td>`)}</tr>`)}
    </tbody>
  </table>`;

/** @param {Arithmetic} cell */
function scoreStages({ q, k, products, dot, divisor, divided, scale, position_bias: bias, scores, key }) {
  const limit = largest([...q, ...k]);
  const score = number("score", scores[key]);
  const quotient = bias === null ? score : exactly(divided);
  const rows = products.map((product, index) => [String(index), ...[q[index], k[index], product].map(exactly)]);
  return [
    stage(
      "dot",
      [strip("q", q, limit, "query"), strip("k", k, limit, "key"), strip("q × k", products)],
      html`<p>${say("inside.sum", { count: q.length })} ${number("dot", dot)}</p>`,
      html`<details><summary>${say("inside.numbers")}</summary>${table(["", "q", "k", "q × k"], rows)}</details>`,
    ),
    stage(scale, html`<p>${exactly(dot)} ÷ ${number("divisor", divisor)} = ${quotient}</p>`),
    bias !== null && stage("bias", html`<p>${exactly(divided)} + ${number("bias", bias)} = ${score}</p>`),
  ];
}

/** @param {Arithmetic} cell @param {string} others */
function weightStages({ keys, key, scores, mask, blind, top, powers, total, weights, merged }, others) {
  const heading = [say("inside.key"), say("value.scores"), say("inside.power"), say("value.weights")];
  const rows = keys.map((label, i) => [
    html`<bdi>${label}</bdi>`,
    mask[i] ? exactly(scores[i]) : "−∞",
    exactly(powers[i]),
    exactly(weights[i]),
  ]);
  const softmax = html`
    <p class="result">${number("power", powers[key])} ÷ ${number("total", total)} = ${number("weight", weights[key])}</p>
    <p class="note">${say("inside.top", { top: exactly(top) })}</p>
    ${table(heading, rows, key)}
    <p class="note">${others}</p>`;
  const joined = merged?.weights.map(exactly).join(" + ");
  return [
    stage("mask", html`<p>${say(blind ? "inside.blind" : mask[key] ? "inside.allowed" : "inside.blocked")}</p>`),
    !blind && stage("softmax", softmax),
    merged && stage("words", html`<p>(${joined}) ÷ ${merged.rows} = ${number("merged", merged.weight)}</p>`),
  ];
}

/** @param {Arithmetic} cell @param {FullScene} scene */
function mixStage({ keys, key, weights, values, parts, output, on }, scene) {
  const whenOff = scene.intervention.mean_ablation ? "inside.mean" : "inside.off";
  const replaced = on ? isPatched(scene) && "inside.patched" : whenOff;
  const limit = largest(at(values));
  return stage(
    "mix",
    strip(`v ${keys[key]}`, at(values, key), limit, "value"),
    html`<p class="note">${say("inside.parts")}</p>`,
    keys.map(
      (label, i) => weights[i] >= LEAST_LISTED && strip(`${fixed(weights[i], 2)} × ${label}`, at(parts, i), limit),
    ),
    strip(say("inside.output"), output, limit),
    replaced && html`<p class="note">${say(replaced)}</p>`,
  );
}

/** `others` tells of the keys that the cell does not list. @param {{cell: Arithmetic, scene: FullScene, others?: string}} props */
export const Stages = ({ cell, scene, others = "" }) =>
  html`<ol class="stages">${scoreStages(cell)}${weightStages(cell, others)}${mixStage(cell, scene)}</ol>`;

/** @param {HeadProps & {cell: Arithmetic}} props */
function Working({ cell, can, scene, maps, matrix, title }) {
  const row = groupOf(matrix.rows, cell.query);
  const column = groupOf(matrix.columns, cell.key);
  // Under that measure the heatmap's number is not the weight.
  const isNorm = maps.measure === "norms" && row >= 0 && column >= 0;
  const norms = isNorm && valueText(matrix, row * matrix.columns.groups.length + column);
  return html`
    <div class="drawn">
      <p class="note">${say("inside.of", { place: title })}</p>
      ${can.rotary && html`<p class="note">${say("inside.rotary")}</p>`}
      ${norms && html`<p class="notice">${say("inside.norms", { value: norms })}</p>`}
      ${cell.merged && html`<p class="notice">${say("inside.pieces")}</p>`}
      <${Stages} cell=${cell} scene=${scene} />
    </div>`;
}

/** The page's `cell` is in rows of the model; with no key, it is the one that is read most. @param {HeadProps} props */
function Cell(props) {
  const { page, focus, scene } = props;
  const chosen = page.cell ?? { query: 1, key: null };
  const reply = useAnswer("arithmetic", scene, chosen);
  const cell = reply.answer;
  const answered = useLastFit(props, reply.current);
  const query = cell && { side: cell.sides.queries, rows: [cell.query] };
  useResting(focus, query && { query, key: { side: cell.sides.keys, rows: [cell.key] } });
  /** @param {"query" | "key"} field @param {string[]} labels */
  const picker = (field, labels) => html`
    <${Select} name=${say(`inside.${field}`)} value=${cell?.[field]} options=${labels.map((label, index) => [index, `${index} ${label}`])}
      onChange=${(/** @type {number} */ index) => (page.cell = { ...chosen, [field]: index })} />`;
  return html`
    <div ...${marked(reply)}>
      ${cell && html`<div class="row">${picker("query", cell.queries)}→${picker("key", cell.keys)}</div>`}
      <${WhyOld} reply=${reply} />
      ${cell && html`<${Working} ...${answered} cell=${cell} />`}
    </div>`;
}

/** A mean's cell, or rollout's, has no arithmetic, and another cell's must not stand in for it. @param {HeadProps} props */
export function Inside(props) {
  const { pick, scene, maps } = props;
  const heads = maps.columns.map(
    (head) =>
      head !== null && html`<${Button} class="small" onClick=${() => pick({ head })}>${say("head")} ${head}<//>`,
  );
  const instead = html`
    <div class="instead drawn">
      <p>${say(maps.measure === "rollout" ? "inside.of_rollout" : "inside.of_mean")}</p><div class="row">${heads}</div>
    </div>`;
  return html`<div class="inside">${scene.head === null ? instead : html`<${Cell} ...${props} />`}</div>`;
}
