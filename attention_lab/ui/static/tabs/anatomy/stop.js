/** One stop on a word's way: a sentence of why, over the numbers. */
/** @import { Journey, Stop, Vector } from "../../core/api.js" */
import { at, largest, present } from "../../core/arrays.js";
import { fixed, grouping, isolated, labelName, percent } from "../../core/format.js";
import { classes } from "../../core/hooks.js";
import { UNIT } from "../../core/matrices.js";
import { say } from "../../core/settings.js";
import { swatch } from "../../core/theme.js";
import { html } from "../../vendor/preact.js";
import { LabelBars, VectorRow } from "../../widgets/bars.js";

/** With more than this on <s>, it would mislead to say that a token reads the others. */
const RESTING = 0.6;
/** With less than this, it would mislead to say that a word crosses over, even if no other gets more. */
const CROSSING = 0.15;
/** What each row is to the rows above it. @type {Partial<Record<Vector["role"], string>>} */
const SIGNS = { position: "+", placed: "=", read: "+", rest: "+", hidden: "→", sum: "=", normed: "→" };

/** @typedef {{journey: Journey, stop: Stop}} Props */

/** Returns the token whose numbers are on show. A classifier answers from its first. @param {Journey} journey @param {Stop} stop */
export function carrierOf({ source, word, written, candidates }, { kind, box }) {
  if (box === "answer") return labelName(candidates[0].label);
  if (kind !== "encoder") return present(written.at(-1))[0];
  return source[["linear", "softmax"].includes(box) ? 0 : word][0];
}

/** Returns which sentence explains a stop. @param {Journey} journey @param {Stop} stop */
export function topicOf({ word, written, last }, { kind, box, weights = [] }) {
  if (kind !== "cross" && weights.length > 1 && weights[0] > RESTING) return "resting";
  if (kind === "cross" && weights[word] < Math.max(CROSSING, ...weights)) return "elsewhere";
  if (box === "answer") return !written.length ? "answer.encoder" : last ? "answer.last" : "answer.decoder";
  if (box === "attention_norm" || box === "feed_norm") return "norm";
  return ["feed", "memory", "softmax"].includes(box) ? box : `${box}.${kind}`;
}

/** @param {Journey} journey @param {Stop} stop */
export function whyOf(journey, stop) {
  const { source, word, candidates, outputs } = journey;
  const { vectors, weights = [0] } = stop;
  const hidden = vectors.find(({ role }) => role === "hidden");
  const most = Math.max(...weights);
  return say(`stop.${topicOf(journey, stop)}`, {
    word: isolated(source[word][0]),
    token: isolated(carrierOf(journey, stop)),
    next: isolated(labelName(candidates[0].label)),
    chance: percent(candidates[0].probability),
    id: source[word][1],
    position: positionOf(journey, stop),
    size: vectors.at(0)?.values.shape[0],
    wide: hidden && grouping(hidden.values.shape[0]),
    active: hidden && at(hidden.values).filter((value) => value > 0).length,
    share: percent(weights[word] ?? 0),
    rest: percent(weights[0]),
    best: isolated(keysRead(journey, stop)[weights.indexOf(most)][0]),
    most: percent(most),
    outputs: grouping(outputs),
  });
}

/** @param {Journey} journey @param {Stop} stop */
const keysRead = ({ source, written }, { kind }) => (kind === "decoder" ? written : source);

/** @param {Journey} journey @param {Stop} stop */
const positionOf = ({ word, written }, { kind }) => (kind === "encoder" ? word : written.length - 1);

/** The rows of a stop, all on one scale. @param {Props} props */
function Vectors({ journey, stop }) {
  const limit = Math.max(...stop.vectors.map(({ values }) => largest(at(values)))) || 1;
  const rows = stop.vectors.map(({ role, key = 0, values }, order) => {
    const token = isolated(role === "read" ? keysRead(journey, stop)[key][0] : carrierOf(journey, stop));
    const name = say(`row.${role}`, { token, position: positionOf(journey, stop) });
    const sign =
      order === 0 ? "" : (SIGNS[role] ?? (stop.box.endsWith("norm") ? "+" : role === "attended" ? "=" : "→"));
    return html`<${VectorRow} sign=${sign} name=${name} values=${at(values)} limit=${limit} style=${role === "read" ? "as-value" : ""} />`;
  });
  return html`${rows}<p class="note">${say("stop.key")}</p>`;
}

/** Tokens, each over what is said of it. @param {{tokens: [string, string | number][], followed?: number, weights?: number[]}} props */
export function Tokens({ tokens, followed, weights }) {
  const chips = tokens.map(
    ([label, under], index) => html`
      <span class=${classes("word", index === followed && "followed")} style=${weights && swatch(UNIT, weights[index])}>
        <bdi>${label}</bdi><small>${under}</small>
      </span>`,
  );
  return html`<div class="words chips-read drawn">${chips}</div>`;
}

/** @param {{candidates: Journey["candidates"], measure: "logit" | "probability"}} props */
function Ranking({ candidates, measure }) {
  const most = measure === "logit" ? largest(candidates.map(({ logit }) => logit)) : 1;
  const rows = candidates.map(({ label, [measure]: value }) => ({
    label: labelName(label),
    share: Math.abs(value) / most,
    text: measure === "logit" ? fixed(value, 2) : percent(value, 1),
    style: value < 0 ? "negative" : "",
  }));
  return html`<${LabelBars} rows=${rows} />`;
}

/** @param {Props} props */
export function StopPicture({ journey, stop }) {
  const { word, written, candidates } = journey;
  const { kind, box, weights } = stop;
  const tokens = keysRead(journey, stop);
  const followed = kind === "decoder" ? written.length - 1 : word;
  if (box === "tokens") return html`<${Tokens} tokens=${tokens} followed=${followed} />`;
  if (box === "answer" && written.length)
    return html`<${Tokens} tokens=${[...written, [candidates[0].label, candidates[0].id]]} followed=${written.length} />`;
  if (box === "softmax" || box === "answer") return html`<${Ranking} candidates=${candidates} measure="probability" />`;
  const reads = html`
    <div class="reads">
      <p class="note">${say("row.weights", { token: isolated(carrierOf(journey, stop)) })}</p>
      <${Tokens} tokens=${weights?.map((weight, index) => [tokens[index][0], percent(weight)])} followed=${followed} weights=${weights} />
    </div>`;
  return html`
    ${weights && reads}
    <${Vectors} journey=${journey} stop=${stop} />
    ${box === "linear" && html`<${Ranking} candidates=${candidates} measure="logit" />`}`;
}
