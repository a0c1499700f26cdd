/** From what payloads/maps.py sends to what a heatmap draws. */
/** @import { Axis, HeadMap, Packed } from "./api.js" */
/** @import { Matrix, Numbered, Place, Scale } from "./types.js" */
import { at, isApproximate, keysOf, largest, range, same } from "./arrays.js";
import { fixed, signed } from "./format.js";
import { say } from "./settings.js";

/** Below this, a difference is drawn faint rather than stretched over the whole scale. */
const SMALL_CHANGE = 0.1;

/** @type {Scale} */
export const UNIT = { low: 0, high: 1 };

/** @param {number} limit @returns {Scale} */
export const signedScale = (limit) => ({ low: -limit, high: limit });

/**
 * Whether the weights are too small to see on a scale that goes to 1: they are shared among many keys, or left by a sink.
 * @param {HeadMap} maps
 */
export const hasOwnScale = (maps) => maps.keys.groups.length > 64 || maps.without_first;

/** @param {Axis} rows @param {Axis} columns */
export function axes(rows, columns) {
  const carried = rows.side === "source" ? "source" : rows.shift ? "predicted" : "read";
  return { rows, columns, rowTitle: say(`axis.query.${carried}`), columnTitle: say(`axis.key.${columns.side}`) };
}

/** @param {HeadMap} maps @param {ArrayLike<number>} values @returns {Scale} */
function scaleOf(maps, values) {
  if (maps.measure === "scores") return signedScale(largest(values) || 1);
  return maps.measure === "norms" || hasOwnScale(maps) ? { low: 0, high: largest(values) || 1 } : UNIT;
}

/**
 * @param {HeadMap} maps @param {number[]} indices [layer, column] in the maps of every head; nothing in those of one
 * @returns {Matrix<Axis>}
 */
export function matrixOf(maps, ...indices) {
  const values = at(maps.values, ...indices);
  return {
    ...axes(maps.queries, maps.keys),
    values,
    mask: at(maps.mask, ...indices),
    partly: maps.partly ? at(maps.partly, ...indices) : undefined,
    scale: scaleOf(maps, values),
    name: say(`value.${maps.measure}`),
    approximate: isApproximate(maps.values),
    underMask: maps.measure === "scores",
  };
}

/**
 * Returns the map after the edits less the map before them, or null if there is no edit.
 * @param {HeadMap} maps @param {number[]} indices @returns {Matrix<Axis> | null}
 */
export function differenceOf(maps, ...indices) {
  if (!maps.difference) return null;
  const values = at(maps.difference, ...indices);
  const scale = signedScale(Math.max(largest(values), SMALL_CHANGE));
  return { ...matrixOf(maps, ...indices), values, scale, name: say("value.change"), underMask: true };
}

/** On this scale an allowed cell is pale enough for the stripes to stand out beside it. */
export const MASK_SCALE = { low: 0, high: 3 };

/** The mask itself. @param {Axis} queries @param {Axis} keys @param {Packed} packed @returns {Matrix<Axis>} */
export function maskOf(queries, keys, packed) {
  const mask = at(packed);
  return { ...axes(queries, keys), values: mask, mask, scale: MASK_SCALE, name: "", flags: true };
}

/** @param {Axis | Numbered} axis */
export const lengthOf = (axis) => ("groups" in axis ? axis.groups.length : axis.count);

/** @param {Axis | Numbered} axis @param {number} index @param {string} title */
export const labelAt = (axis, index, title) =>
  "groups" in axis ? axis.groups[index].label : `${title} ${index}`.trim();

/** "weight 0.912", or "blocked". @param {Matrix} matrix @param {number} index */
export function valueText(matrix, index) {
  const blocked = matrix.mask && !matrix.mask[index];
  if (matrix.flags || (blocked && !matrix.underMask)) return say(blocked ? "value.blocked" : "value.allowed");
  const value = matrix.values[index];
  const exact = (matrix.scale.low < 0 ? signed : fixed)(value, matrix.digits ?? 4);
  const remark = blocked ? `, ${say("value.blocked")}` : matrix.partly?.[index] ? `, ${say("value.partly")}` : "";
  return `${matrix.name} ${matrix.approximate ? `≈ ${fixed(value, 2)}` : exact}${remark}`;
}

/** @param {Matrix["values"]} [one] @param {Matrix["values"]} [other] */
function sameCells(one, other) {
  if (!one || !other || one.length !== other.length) return one === other;
  if (one.buffer === other.buffer && one.byteOffset === other.byteOffset) return true;
  return one.every((value, index) => value === other[index]);
}

/** Whether two matrices would be drawn alike. @param {Partial<Matrix>} first @param {Partial<Matrix>} second */
export function sameMatrix(first, second) {
  if (first === second) return true;
  const cells = { values: null, mask: null, partly: null };
  const alike = keysOf(cells).every((name) => sameCells(first[name], second[name]));
  return alike && same({ ...first, ...cells }, { ...second, ...cells });
}

/** @typedef {{on: boolean[][]}} Switches whether each head is on, by layer */

/** Returns the heads that a place stands for: one, or for a mean all of its layer. @param {Switches} maps @param {Place} place */
export const headsAt = ({ on }, { kind, layer, head }) =>
  (head === null ? range(on[layer].length) : [head]).map((each) => ({ kind, layer, head: each }));

/** @param {Switches} maps @param {Omit<Place, "kind">} place */
export const isOff = ({ on }, { layer, head }) => (head === null ? !on[layer].includes(true) : !on[layer][head]);

/** Returns every head with its number, the largest in size first. @param {number[][]} scores by layer and head */
export const rankedHeads = (scores) =>
  scores
    .flatMap((values, layer) => values.map((value, head) => ({ layer, head, value })))
    .sort((one, other) => Math.abs(other.value) - Math.abs(one.value));
