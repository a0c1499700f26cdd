/** The steps of one head's story, and what is said at each. Every sentence is worked out from the numbers. */
/** @import { Story } from "../../core/api.js" */
import { at, range } from "../../core/arrays.js";
import { fixed, isolated, percent } from "../../core/format.js";
import { say } from "../../core/settings.js";

export const STEPS = /** @type {const} */ (["vector", "query", "key", "score", "weight", "value", "mix"]);

/** @typedef {(typeof STEPS)[number]} Step */
/** @typedef {ReturnType<typeof rowOf>} Row */

/** Returns the class that gives a step the colour of query, key or value. @param {Step} step */
export const colourOf = (step) => `as-${step === "mix" ? "value" : step}`;

/** Returns a key's vector before the head has made anything of it, or with a key below 0 the query's. @param {Story} story @param {Row} row @param {number} key */
export const inputOf = ({ query_inputs, key_inputs }, { query }, key) =>
  key < 0 ? at(query_inputs, query) : at(key_inputs ?? query_inputs, key);

/** Returns the numbers of one query. `ranked` has the keys that it may read, best first. @param {Story} story @param {number} query */
export function rowOf(story, query) {
  const [scores, weights, mask] = [story.scores, story.weights, story.mask].map((each) => at(each, query));
  const ranked = range(story.keys.length)
    .filter((key) => mask[key])
    .sort((first, second) => scores[second] - scores[first]);
  return { query, word: story.queries[query], scores, weights, mask, ranked, best: ranked[0] };
}

/** @param {Story} story @param {Row} row */
const valuesOf = (story, { query, word, scores, weights, best }) => ({
  word: isolated(word),
  best: isolated(story.keys[best]),
  next: isolated(story.written?.[query] ?? ""),
  size: story.query_inputs.shape[1],
  d_k: story.q.shape[1],
  score: fixed(scores[best], 1),
  share: percent(weights[best]),
});

/** Returns a sentence on where that query's attention goes. @param {Story} story @param {Row} row */
export function lookOf(story, row) {
  const { query, weights, best } = row;
  const target = story.kind !== "cross" && best === query ? "self" : story.special[best] ? "marker" : "other";
  return say(`story.looks.${weights[best] < 0.5 ? "spread" : target}`, valuesOf(story, row));
}

/** @param {Story} story @param {Row} row @param {Step} step */
export function captionOf(story, row, step) {
  const values = valuesOf(story, row);
  const sentences = [
    say(`story.${step}`, values),
    step === "key" && story.kind === "cross" && say("story.crossing"),
    step === "score" && row.ranked.length < story.keys.length && say("story.masked"),
    step === "weight" && lookOf(story, row),
    ["query", "weight"].includes(step) && story.written && say("story.writing", values),
  ];
  return { title: say(`story.${step}.title`, values), text: sentences.filter(Boolean).join(" ") };
}
