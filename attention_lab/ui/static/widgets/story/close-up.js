/** The arithmetic of one step of the story, for one query and one key. */
/** @import { Story } from "../../core/api.js" */
/** @import { Row, Step } from "./telling.js" */
import { at, largest, sum } from "../../core/arrays.js";
import { fixed, isolated, percent } from "../../core/format.js";
import { say } from "../../core/settings.js";
import { html } from "../../vendor/preact.js";
import { VectorRow } from "../bars.js";
import { inputOf } from "./telling.js";

const MOST_RANKED = 4;
const MOST_MIXED = 2;
const MADE = ["query", "key", "value"];

/** @typedef {{story: Story, row: Row, chosen: number, step: Step}} Props */

/** @param {string} part @param {string} word */
const nameOf = (part, word) => say(`story.of.${part}`, { word: isolated(word) });

/** @param {Props} props */
function Vector({ story, row, chosen }) {
  const values = inputOf(story, row, chosen);
  return html`
    <${VectorRow} name=${nameOf("vector", story.keys[chosen] ?? row.word)} values=${values} style="tall" />
    <p class="note">${say("story.numbers", { count: values.length })}. ${say("story.bars")}</p>`;
}

/** @param {Props} props */
function Projection({ story, row, chosen, step }) {
  const word = step === "query" ? row.word : story.keys[chosen];
  const input = inputOf(story, row, step === "query" ? -1 : chosen);
  const index = MADE.indexOf(step);
  const made = at([story.q, story.k, story.v][index], step === "query" ? row.query : chosen);
  const corner = at(story.corners, index);
  const [, rows, columns] = story.corners.shape;
  const limit = largest(corner) || 1;
  const cells = Array.from(corner, (value, cell) => {
    const [x, y] = [cell % columns, Math.floor(cell / columns)];
    return html`<rect x=${x} y=${y} width="0.85" height="0.85" fill-opacity=${0.55 + (0.45 * value) / limit} />`;
  });
  return html`
    <${VectorRow} name=${nameOf("vector", word)} values=${input} />
    <div class="learned as-${step}">
      <span class="name"><b>×</b><span>${say(`story.matrix.${step}`)}, W<sub>${"QKV"[index]}</sub></span></span>
      <svg viewBox="0 0 ${columns} ${rows}" aria-hidden="true">${cells}</svg>
      <p class="note">${say("story.matrix", { rows: input.length, columns: made.length })}</p>
    </div>
    <${VectorRow} sign="=" name=${nameOf(step, word)} values=${made} style="as-${step}" />`;
}

/** @param {Props} props */
function Match({ story, row, chosen }) {
  const [q, k] = [at(story.q, row.query), at(story.k, chosen)];
  const products = q.map((value, index) => value * k[index]);
  return html`
    <${VectorRow} name=${nameOf("query", row.word)} values=${q} style="as-query" />
    <${VectorRow} sign="×" name=${nameOf("key", story.keys[chosen])} values=${k} style="as-key" />
    <${VectorRow} sign="=" name=${say("story.products")} values=${products} />
    <p class="total">
      <span>${say("story.sum")}</span>
      <b>${fixed(sum(products), 1)} ÷ √${q.length} = ${fixed(row.scores[chosen], 1)}</b>
    </p>`;
}

/** @param {Props} props */
function Softmax({ story, row: { scores, weights, ranked } }) {
  /** @param {number[]} keys */
  function cells(keys) {
    const power = sum(keys.map((key) => Math.exp(scores[key])));
    return html`<td>${power < 1e7 ? fixed(power, power < 100 ? 2 : 0) : power.toExponential(2)}</td>
      <td><b>${percent(sum(keys.map((key) => weights[key])))}</b></td>`;
  }
  const [shown, rest] = [ranked.slice(0, MOST_RANKED), ranked.slice(MOST_RANKED)];
  return html`
    <table>
      <tr><td /><th>${say("story.lane.score")}</th><th>exp</th><th>${say("story.lane.weight")}</th></tr>
      ${shown.map((key) => html`<tr><th><bdi>${story.keys[key]}</bdi></th><td>${fixed(scores[key], 1)}</td>${cells([key])}</tr>`)}
      ${rest.length > 0 && html`<tr><th>${say("story.rest")}</th><td />${cells(rest)}</tr>`}
      <tr class="total"><th>${say("story.total")}</th><td />${cells(ranked)}</tr>
    </table>
    <p class="note">${say("story.softmax")}</p>`;
}

/** @param {Props} props */
function Mix({ story, row: { query, word, weights, ranked, best }, chosen }) {
  const named = [...new Set([best, chosen, ...ranked])].slice(0, MOST_MIXED);
  const rest = ranked.filter((key) => !named.includes(key));
  const output = at(story.output, query);
  const parts = [...named.map((key) => [key]), ...(rest.length ? [rest] : [])].map((keys) => ({
    name: `${percent(sum(keys.map((key) => weights[key])))} × ${keys === rest ? say("story.rest") : isolated(story.keys[keys[0]])}`,
    values: output.map((_, index) => sum(keys.map((key) => weights[key] * at(story.v, key)[index]))),
  }));
  const limit = Math.max(largest(output), ...parts.map(({ values }) => largest(values))) || 1;
  return html`
    ${parts.map((part, index) => html`<${VectorRow} ...${part} sign=${index ? "+" : ""} limit=${limit} style="as-value" />`)}
    <${VectorRow} sign="=" name=${nameOf("mix", word)} values=${output} limit=${limit} style="as-value" />`;
}

/** @type {Partial<Record<Step, (props: Props) => unknown>>} */
const VIEWS = { vector: Vector, score: Match, weight: Softmax, mix: Mix };

/** @param {Props} props */
export const CloseUp = (props) => html`<div class="close-up"><${VIEWS[props.step] ?? Projection} ...${props} /></div>`;
