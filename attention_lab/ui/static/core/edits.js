/** An Intervention, as the JSON that Python reads. Every function returns a new one. */
/** @import { Kind, Stack } from "./api.js" */
/** @import { Edits, Place } from "./types.js" */
import { keysOf, same } from "./arrays.js";

/** @type {Edits} */
export const UNEDITED = {
  heads_off: [],
  blocked: [],
  hidden: [],
  positions_off: [],
  scaling: true,
  temperature: 1,
  mean_ablation: false,
  patches: [],
  parts_off: [],
};

/** @param {Edits} edits */
export const isEdited = (edits) => keysOf(UNEDITED).some((name) => !same(edits[name], UNEDITED[name]));

/**
 * Cells, keys and patches fit one text, so they cannot carry over to another.
 * @param {Edits} edits @returns {Edits}
 */
export const withoutPlaces = (edits) => ({ ...edits, blocked: [], hidden: [], patches: [] });

/** Returns the edits that still fit a GPT's maps once they end after that many rows. @param {Edits} edits @param {number} rows */
export const withinRows = (edits, rows) => ({
  ...edits,
  blocked: edits.blocked.filter(({ query }) => query < rows),
  hidden: edits.hidden.filter(({ position }) => position < rows),
});

/** @template {Record<string, unknown>} Item @param {Item[]} list @param {Item} item */
const has = (list, item) => list.some((each) => Object.keys(item).every((name) => each[name] === item[name]));

/**
 * Removes `items` from the list if all are in it, and otherwise adds those that are not.
 * @template {Record<string, unknown>} Item @param {Item[]} list @param {Item[]} items
 */
function toggled(list, items) {
  const missing = items.filter((item) => !has(list, item));
  return missing.length ? [...list, ...missing] : list.filter((each) => !has(items, each));
}

/** @param {Edits} edits @param {Edits["heads_off"]} heads @returns {Edits} */
export const toggleHeads = (edits, heads) => ({ ...edits, heads_off: toggled(edits.heads_off, heads) });

/** @param {Edits} edits @param {Edits["heads_off"]} heads @returns {Edits} */
export const withHeadsOff = (edits, heads) => ({
  ...edits,
  heads_off: [...edits.heads_off, ...heads.filter((head) => !has(edits.heads_off, head))],
});

/** @param {Edits} edits @param {Edits["parts_off"][number]} part */
export const hasPart = (edits, part) => has(edits.parts_off, part);

/** @param {Edits} edits @param {Edits["parts_off"][number]} part @returns {Edits} */
export const togglePart = (edits, part) => ({ ...edits, parts_off: toggled(edits.parts_off, [part]) });

/**
 * A head takes one patch, so this one replaces any from another text.
 * @param {Edits} edits @param {Edits["patches"][number]} patch @returns {Edits}
 */
export function togglePatch(edits, patch) {
  const { kind, layer, head } = patch;
  const others = edits.patches.filter((each) => !has([each], { ...each, kind, layer, head }));
  return { ...edits, patches: has(edits.patches, patch) ? others : [...others, patch] };
}

/** @param {Kind} kind @param {number} position @returns {Edits["hidden"][number]} */
const keyAt = (kind, position) => ({ stack: kind === "decoder" ? kind : "encoder", position });

/** @param {Edits} edits @param {Kind} kind @param {number[]} positions @returns {Edits} */
export function toggleKeys(edits, kind, positions) {
  const keys = positions.map((position) => keyAt(kind, position));
  return { ...edits, hidden: toggled(edits.hidden, keys) };
}

/** @param {Edits} edits @param {Stack} stack @param {boolean} on @returns {Edits} */
export const withPositions = (edits, stack, on) => ({
  ...edits,
  positions_off: [...edits.positions_off.filter((each) => each !== stack), ...(on ? [] : [stack])],
});

/**
 * Applies a stroke over [query, key] pairs of the head on show. It lifts cuts if it starts on one, and otherwise adds them,
 * except under a hidden token, where a cut could not be seen.
 * @param {Edits} edits @param {Place} shown @param {boolean} everywhere @param {number[][]} pairs @returns {Edits}
 */
export function paint(edits, shown, everywhere, pairs) {
  const { kind } = shown;
  /** @param {Edits["blocked"][number]} cell */
  const here = (cell) => (cell.layer ?? shown.layer) === shown.layer && (cell.head ?? shown.head) === shown.head;
  const covering = edits.blocked.filter(
    (cell) => cell.kind === kind && (everywhere ? cell.layer === null : here(cell)),
  );
  const taken = new Set(covering.map(({ query, key }) => `${query},${key}`));
  if (taken.has(String(pairs[0]))) {
    const stroke = new Set(pairs.map(String));
    const lifted = new Set(covering.filter(({ query, key }) => stroke.has(`${query},${key}`)));
    return { ...edits, blocked: edits.blocked.filter((cell) => !lifted.has(cell)) };
  }
  const [layer, head] = everywhere ? [null, null] : [shown.layer, shown.head];
  const added = pairs
    .filter((pair) => !taken.has(String(pair)) && !has(edits.hidden, keyAt(kind, pair[1])))
    .map(([query, key]) => ({ kind, query, key, layer, head }));
  return { ...edits, blocked: [...edits.blocked, ...added] };
}
