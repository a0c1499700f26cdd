/** From what payloads/maps.py sends to what a heatmap draws. */
import { at, largest, unpack } from "./arrays.js";
import { say } from "./words.js";
import { UNIT, signedScale } from "./theme.js";

/**
 * @typedef {object} Matrix
 * @property {import("./link.js").Axis | {count: number}} rows
 * @property {import("./link.js").Axis | {count: number}} columns
 * @property {Float32Array | Uint8Array} values row by row
 * @property {Uint8Array} [mask] 0 where blocked
 * @property {import("./theme.js").Scale} scale
 * @property {string} name what one value is called
 * @property {string} rowTitle
 * @property {string} columnTitle
 * @property {boolean} [approximate] the values travelled as bytes
 * @property {number} [digits] how many decimals are true, if fewer than 4
 * @property {boolean} [square] cells stay square, although the axes have no labels
 * @property {boolean} [flags] the values are a mask's own
 * @property {boolean} [underMask] a blocked cell still has a value, such as a score
 */

/** Below this, a difference is drawn faint rather than stretched over the whole scale. */
const SMALL_CHANGE = 0.1;

/** Shared among this many keys, weights are too small to see on a scale that goes to 1. */
export const hasOwnScale = (maps) => maps.keys.groups.length > 64;

export function titles(queries, keys) {
  const rows = queries.side === "source" ? "source" : queries.shift ? "predicted" : "read";
  return { rowTitle: say(`axis.query.${rows}`), columnTitle: say(`axis.key.${keys.side}`) };
}

/** @param {number[]} place [layer, column] in a payload of every head; nothing in a payload of one. @returns {Matrix} */
export function matrixOf(maps, ...place) {
  const values = at(maps.values, ...place);
  const scale = {
    scores: () => signedScale(largest(values) || 1),
    norms: () => ({ low: 0, high: largest(values) || 1 }),
  }[maps.measure];
  return {
    rows: maps.queries,
    columns: maps.keys,
    values,
    mask: at(maps.mask, ...place),
    scale: scale?.() ?? (hasOwnScale(maps) ? { low: 0, high: largest(values) || 1 } : UNIT),
    name: say(`value.${maps.measure}`),
    approximate: unpack(maps.values).approximate,
    underMask: maps.measure === "scores",
    ...titles(maps.queries, maps.keys),
  };
}

/** After the edits, less before. @returns {Matrix} */
export function differenceOf(maps, ...place) {
  const values = at(maps.difference, ...place);
  const scale = signedScale(Math.max(largest(values), SMALL_CHANGE));
  return { ...matrixOf(maps, ...place), values, scale, name: say("value.change"), underMask: true };
}

/** The mask itself. @returns {Matrix} */
export const maskOf = (matrix) => ({ ...matrix, values: matrix.mask, scale: { low: 0, high: 3 }, flags: true });

export const lengthOf = (axis) => axis.groups?.length ?? axis.count;
