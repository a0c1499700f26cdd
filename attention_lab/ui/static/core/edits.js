/** An Intervention, as the JSON that Python reads. Every function returns a new one. */

export const UNEDITED = Object.freeze({
  heads_off: [],
  blocked: [],
  hidden: [],
  positions_off: [],
  scaling: true,
  temperature: 1,
});

export const isEdited = (edits) => Object.keys(UNEDITED).some((name) => String(edits[name]) !== String(UNEDITED[name]));

/** Cells and keys name places in one text, so they cannot carry over to another. */
export const withoutPlaces = (edits) => ({ ...edits, blocked: [], hidden: [] });

const same = (a, b) => Object.keys(a).every((name) => a[name] === b[name]);

/** Removes `items` from the list if all are in it, and otherwise adds those that are not. */
function toggled(list, items) {
  const missing = items.filter((item) => !list.some((each) => same(each, item)));
  return missing.length ? [...list, ...missing] : list.filter((each) => !items.some((item) => same(each, item)));
}

export const toggleHeads = (edits, kind, layer, heads) => ({
  ...edits,
  heads_off: toggled(edits.heads_off, heads.map((head) => ({ kind, layer, head }))),
});

export const toggleKeys = (edits, kind, positions) => ({
  ...edits,
  hidden: toggled(edits.hidden, positions.map((position) => ({ stack: kind === "decoder" ? kind : "encoder", position }))),
});

export const withPositions = (edits, stack, on) => ({
  ...edits,
  positions_off: [...edits.positions_off.filter((each) => each !== stack), ...(on ? [] : [stack])],
});

/**
 * A stroke over [query, key] pairs of the head on show. It lifts blocks if it starts on one, and otherwise adds them.
 * @param {{kind: string, layer: number, head: number | null}} shown
 */
export function paint(edits, shown, everywhere, pairs) {
  const { kind } = shown;
  const covers = (cell) =>
    cell.kind === kind &&
    (everywhere ? cell.layer === null : (cell.layer ?? shown.layer) === shown.layer && (cell.head ?? shown.head) === shown.head);
  const taken = new Set(edits.blocked.filter(covers).map((cell) => `${cell.query},${cell.key}`));
  if (taken.has(String(pairs[0]))) {
    const stroke = new Set(pairs.map(String));
    return { ...edits, blocked: edits.blocked.filter((cell) => !covers(cell) || !stroke.has(`${cell.query},${cell.key}`)) };
  }
  const [layer, head] = everywhere ? [null, null] : [shown.layer, shown.head];
  const added = pairs.filter((pair) => !taken.has(String(pair))).map(([query, key]) => ({ kind, query, key, layer, head }));
  return { ...edits, blocked: [...edits.blocked, ...added] };
}
