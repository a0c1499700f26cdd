/** By hand, with arrows: one query, three keys and three values in two dimensions. It is worked out here, to keep up with a finger. */
/** @import { Page } from "../../core/types.js" */
import { sum } from "../../core/arrays.js";
import { fixed, percent } from "../../core/format.js";
import { say } from "../../core/settings.js";
import { html, useMemo } from "../../vendor/preact.js";
import { Bar, Button } from "../../widgets/controls.js";
import { Diagram } from "../../widgets/diagram.js";
import { Arrow, onPaper, Plane, REACH, written } from "./plane.js";

/** @typedef {{q: number[], k: number[][], v: number[][]}} Vectors */
/** @typedef {ReturnType<typeof attend>} Attended */
/** @typedef {Vectors & Attended & {onMove: (fields: Partial<Vectors>) => void}} Props */

export const UNMOVED = { q: null, k: null, v: null };
// biome-ignore format: a row for each of Q, K and V
const START = {
  q: [1.3, 0.1],
  k: [[1.6, 1.9], [0.9, -1.8], [-1.9, 0.8]],
  v: [[-2, 2], [2.4, 1.4], [0.2, -2.4]],
};

/** @type {Record<string, (found: Attended) => boolean>} */
const GOALS = {
  most: ({ weights }) => weights[1] > 0.9,
  equal: ({ weights }) => Math.max(...weights) - Math.min(...weights) < 0.1,
  negative: ({ scores }) => scores.every((score) => score < 0),
};

const tokens = () => say("arrows.tokens").split(" ");

/** @param {number[]} first @param {number[]} second */
const dot = (first, second) => first[0] * second[0] + first[1] * second[1];

/** Works out softmax(q Kᵀ / √2) V. @param {Vectors} vectors */
function attend({ q, k, v }) {
  const scores = k.map((key) => dot(q, key) / Math.SQRT2);
  const weights = scores.map((score) => Math.exp(score) / sum(scores.map(Math.exp)));
  const mix = [0, 1].map((axis) => sum(v.map((value, index) => weights[index] * value[axis])));
  return { scores, weights, mix };
}

/** @param {"key" | "value"} part @param {number[][]} arrows @param {(arrows: number[][]) => void} onMove */
const draggable = (part, arrows, onMove) =>
  tokens().map(
    (word, index) => html`
      <${Arrow} to=${arrows[index]} label=${word} name=${say(`story.of.${part}`, { word })} style="as-${part}"
        onMove=${(/** @type {number[]} */ moved) => onMove(arrows.with(index, moved))} />`,
  );

/** @param {Props} props */
function Match({ q, k, onMove }) {
  /** @param {number} times */
  const along = (times) => onPaper(q.map((each) => each * times));
  const far = REACH / Math.max(...q.map(Math.abs));
  const shadows = k.map((key) => {
    const foot = along(dot(q, key) / dot(q, q));
    return html`<path d="M${onPaper(key)}L${foot}" /><circle cx=${foot[0]} cy=${foot[1]} r="3.5" />`;
  });
  return html`
    <${Plane} name=${say("arrows.match")} note=${say("arrows.match.about")}>
      ${dot(q, q) > 0 && html`<g class="guide as-query"><path d="M${along(-far)}L${along(far)}" /></g><g class="guide as-key">${shadows}</g>`}
      ${draggable("key", k, (k) => onMove({ k }))}
      <${Arrow} to=${q} label=${say("story.lane.query")} name=${say("story.of.query", { word: say("arrows.asker") })}
        style="as-query" onMove=${(/** @type {number[]} */ q) => onMove({ q })} />
    <//>`;
}

/** @param {Props} props */
function Shares({ q, k, v, scores, weights, mix }) {
  const rows = tokens().map(
    (token, index) => html`
      <div class="share-row">
        <b>${token}</b>
        <span><span class="as-query">${written(q)}</span> · <span class="as-key">${written(k[index])}</span> ÷ √2 = <b class="score">${fixed(scores[index], 2)}</b></span>
        <b class="weight">${percent(weights[index])}</b>
        <${Bar} share=${weights[index]} />
      </div>`,
  );
  return html`
    <div class="part">
      <h3>${say("arrows.share")}</h3>
      <div class="shares">
        ${rows}
        <div class="mixing">
          ${v.map((value, index) => html`<span>${index ? "+" : ""}</span><span>${percent(weights[index])} × <span class="as-value">${written(value)}</span></span>`)}
          <span>≈</span><b>${written(mix)}</b>
        </div>
      </div>
    </div>`;
}

/** @param {Props} props */
const Mix = ({ v, weights, mix, onMove }) => html`
  <${Plane} name=${say("arrows.mix")} note=${say("arrows.mix.about")}>
    <g class="pulls as-value">
      <polygon points=${v.map(onPaper).join(" ")} />
      ${v.map((value, index) => html`<path d="M${onPaper(value)}L${onPaper(mix)}" style=${{ strokeWidth: 16 * weights[index] }} />`)}
    </g>
    ${draggable("value", v, (v) => onMove({ v }))}
    <${Arrow} to=${mix} label=${say("story.lane.mix")} style="mixed" />
  <//>`;

/** @param {{page: Page}} props */
export function Arrows({ page }) {
  const vectors = { q: page.arrows?.q ?? START.q, k: page.arrows?.k ?? START.k, v: page.arrows?.v ?? START.v };
  const found = attend(vectors);
  /** @param {Partial<Vectors>} fields */
  const onMove = (fields) => (page.arrows = { ...vectors, ...fields });
  const reached = useMemo(() => new Set(), []);
  const goals = Object.entries(GOALS).map(([name, isMet]) => {
    if (isMet(found)) reached.add(name);
    const mark = reached.has(name) && html`<b>✓ ${say("arrows.reached")} </b>`;
    return html`<li>${mark}${say(`arrows.goal.${name}`, { word: tokens()[1] })}</li>`;
  });
  return html`
    <div class="card">
      <div class="heading">
        <h2>${say("arrows.title")}</h2>
        <${Button} class="small" onClick=${() => (page.arrows = UNMOVED)}>${say("reset")}<//>
      </div>
      <p>${say("arrows.about")}</p>
      <${Diagram} caption=${[say("arrows.title")]} class="arrows">
        ${[Match, Shares, Mix].map((Stage) => html`<${Stage} ...${vectors} ...${found} onMove=${onMove} />`)}
      <//>
      <div class="goals"><b>${say("arrows.goals")}</b><ul aria-live="polite">${goals}</ul></div>
    </div>`;
}
