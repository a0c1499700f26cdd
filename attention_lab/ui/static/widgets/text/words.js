/** A GPT's text as words, and each word's share of a row of weights. */
/** @import { TextRun } from "../../core/api.js" */
import { range, sum } from "../../core/arrays.js";
import { say } from "../../core/settings.js";

/** Where no word gets this much, the shading stays faint and is not stretched over the whole scale. */
const SMALL_WEIGHT = 0.005;
const QUOTED = 36;

/** @typedef {[number, number]} Span the first token, and the one after the last */
/** @typedef {"sink" | "template" | "text" | "reply"} Part */
/** @typedef {{first: number, end: number, text: string, part: Part, special: boolean}} Word */
/** @typedef {{layer: number | null, head: number | null}} Heads with no head a layer's mean, and with no layer all */

/** @type {Part[]} */
export const PARTS = ["sink", "template", "text", "reply"];

/** @type {WeakMap<TextRun, Word[]>} */
const known = new WeakMap();

/** @param {TextRun} run @returns {Word[]} */
export function wordsOf(run) {
  const found = known.get(run);
  if (found) return found;
  const specials = new Set(run.special);
  const words = run.words.map((first, index) => {
    const end = run.words[index + 1] ?? run.tokens.length;
    const special = specials.has(first);
    /** @type {Part} */
    const part = run.sinks.includes(first) ? "sink" : first >= run.written ? "reply" : special ? "template" : "text";
    return { first, end, text: run.tokens.slice(first, end).join(""), part, special };
  });
  known.set(run, words);
  return words;
}

/** @param {Word} word @param {Span | null} span */
export const isIn = ({ first, end }, span) => span !== null && first < span[1] && span[0] < end;

/** @param {Span} span */
export const tokensIn = ([first, end]) => range(end - first).map((index) => first + index);

/** Returns the chosen span. If there is none, or the text lacks its tokens, returns the whole reply. @param {TextRun} run @param {Span | null} span @returns {Span} */
export const spanOr = ({ written, tokens: { length } }, span) =>
  span && span[0] < Math.min(span[1], length) ? [span[0], Math.min(span[1], length)] : [written, length];

/** Returns the text of a span on one line, cut short if it is long. @param {TextRun} run @param {Span} span */
export function quoted(run, span) {
  const text = run.tokens.slice(...span).join("");
  const letters = [...(text.replaceAll("\n", "↵").trim() || "␣")];
  return letters.length > QUOTED ? `${letters.slice(0, QUOTED - 1).join("")}…` : letters.join("");
}

/** @param {Heads} heads */
export const headsName = ({ layer, head }) =>
  layer === null ? say("text.all_heads") : say(head === null ? "text.layer" : "text.head", { layer, head });

/**
 * Each word's weight, the words of the text that get most, the top of the scale, and the share of each part.
 * The scale is set by the user's text alone: a sink or the word just written would leave all of that white.
 * @param {TextRun} run @param {Float32Array | Uint8Array} weights by token @param {Span} span the tokens that read
 */
export function shadesOf(run, weights, span) {
  const words = wordsOf(run);
  const values = words.map(({ first, end }) => sum(weights.subarray(first, end)));
  const ranked = range(words.length)
    .filter((index) => words[index].part === "text" && !isIn(words[index], span) && values[index] > 0)
    .sort((one, other) => values[other] - values[one]);
  const shares = PARTS.map((part) => sum(values.filter((_, index) => words[index].part === part)));
  const wholeReply = span[0] === run.written && span[1] === run.tokens.length && span[1] - span[0] > 1;
  return { values, ranked, shares, wholeReply, high: Math.max(values[ranked[0]] ?? 0, SMALL_WEIGHT) };
}

/** @typedef {ReturnType<typeof shadesOf>} Shades */
