/** A heatmap in plain words: where one row looks most. */
/** @import { Axis, Outcome } from "../../core/api.js" */
/** @import { Matrix } from "../../core/types.js" */
import { range, sum } from "../../core/arrays.js";
import { isolated, percent } from "../../core/format.js";
import { say } from "../../core/settings.js";

/** A first column that takes this much of the rows' weight is an attention sink. */
const SINK = 0.5;
/** A row whose strongest weight is below this has no favourite, and must not be read as a link between two words. */
const CLEAR = 0.4;
/** The mean share of a row that earns a head the name of a habit. */
const HABIT = 0.45;

/** @typedef {{row: number, column: number, weight: number}} Look */

/** @param {Matrix<Axis>} matrix @param {number} row @returns {Look} */
export function lookOf({ columns, values }, row) {
  const across = columns.groups.length;
  const weights = [...values.subarray(row * across, (row + 1) * across)];
  const weight = Math.max(...weights);
  return { row, column: weights.indexOf(weight), weight };
}

/** A whole word of some length makes a better example than a piece, a full stop or "I". @param {string} label */
const plainness = (label) => (/^\p{L}+$/u.test(label) ? Math.min(label.length, 4) : 0.1);

/** Returns the row that makes the best example: one word that looks hard at another. @param {Matrix<Axis>} matrix */
export function clearestLook(matrix) {
  const { rows, columns } = matrix;
  /** @param {Look} look */
  function merit({ row, column, weight }) {
    const query = rows.groups[row];
    const key = columns.groups[column];
    const atItself = rows.side === columns.side && query.pieces[0] === key.pieces[0];
    return weight * plainness(query.label) * plainness(key.label) * (atItself ? 0.1 : 1);
  }
  const looks = range(rows.groups.length).map((row) => lookOf(matrix, row));
  return looks.reduce((best, look) => (merit(look) > merit(best) ? look : best));
}

/** @param {Matrix<Axis>} matrix @param {Look} look */
export function lookInWords({ rows, columns }, { row, column, weight }) {
  const [query, key] = [rows.groups[row], columns.groups[column]].map(({ label }) => isolated(label));
  if (weight === 0) return say("look.nowhere", { query });
  const wording = rows.shift ? "look.writing" : "look.reading";
  return say(weight < CLEAR ? `${wording}.unclear` : wording, { query, key, share: percent(weight) });
}

/** Whether the text along that axis has no special token in front. @param {Outcome} outcome @param {Axis} axis */
export const startsWithWord = ({ words }, { side }) => words.side === side && words.groups[0]?.pieces[0] === 0;

/**
 * Whether the rows pour their weight into the text's first token. A causal first row has no choice, so it does not count.
 * @param {Matrix<Axis>} matrix
 */
export function hasSink({ rows, columns, values }) {
  const firsts = range(rows.groups.length).map((row) => values[row * columns.groups.length]);
  return columns.groups[0].pieces[0] === 0 && firsts.length > 2 && sum(firsts.slice(1)) >= SINK * (firsts.length - 1);
}

/**
 * Returns what a head does in this text, in one word, and how clearly, from 0 to 1.
 * @param {Matrix<Axis>} matrix @returns {{name: "previous" | "next" | "self" | "rests" | "picks" | "spreads", strength: number}}
 */
export function habitOf(matrix) {
  const { rows, columns, values } = matrix;
  const across = columns.groups.length;
  /** @param {(row: number) => number} inRow */
  const mean = (inRow) => sum(range(rows.groups.length).map(inRow)) / rows.groups.length;
  /** @param {number} row @param {number} column */
  const weightAt = (row, column) => (column >= 0 && column < across ? values[row * across + column] : 0);
  /** @param {number} by */
  const shifted = (by) => (rows.side === columns.side ? mean((row) => weightAt(row, row + by)) : 0);
  const rests = Math.max(...range(across).map((column) => mean((row) => weightAt(row, column))));
  const habits = /** @type {const} */ ([
    ["previous", shifted(-1)],
    ["next", shifted(1)],
    ["self", shifted(0)],
    ["rests", rests],
  ]);
  const [name, strength] = habits.reduce((best, habit) => (habit[1] > best[1] ? habit : best));
  if (strength >= HABIT) return { name, strength };
  const sharpness = mean((row) => lookOf(matrix, row).weight);
  return sharpness >= HABIT ? { name: "picks", strength: sharpness } : { name: "spreads", strength: 0.7 - sharpness };
}
