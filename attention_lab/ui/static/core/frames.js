/** A recorded frame's weights as a Matrix. */
import { at } from "./arrays.js";
import { range } from "./dom.js";
import { axisOf } from "./link.js";
import { titles } from "./matrices.js";
import { UNIT } from "./theme.js";
import { say } from "./words.js";

/**
 * @param {object} weights packed, [layer, head, query, key]
 * @param {{source: string[], target: string[]}} tokens what to draw, from the start of each axis
 * @param {{kind: string, layer: number, head: number | null}} place
 * @param {object} [mask] packed like the weights. Without it, only a decoder's future is blocked.
 */
export function frameMatrix(weights, { source, target }, { kind, layer, head }, mask) {
  const [, heads, , width] = weights.shape;
  const read = target.slice(0, -1);
  const rows = kind === "encoder" ? axisOf("source", source) : kind === "cross" ? axisOf("target", target.slice(1), 1) : axisOf("target", read);
  const columns = kind === "decoder" ? axisOf("target", read) : axisOf("source", source);
  const cells = rows.groups.flatMap((_, row) => columns.groups.map((_, column) => [row, column]));
  const chosen = (head === null ? range(heads) : [head]).map((each) => at(weights, layer, each));
  const allowed = mask && at(mask, layer, head ?? 0);
  return {
    rows,
    columns,
    values: Float32Array.from(cells, ([row, column]) => chosen.reduce((total, map) => total + map[row * width + column], 0) / chosen.length),
    mask: Uint8Array.from(cells, ([row, column]) => (allowed ? allowed[row * width + column] : kind !== "decoder" || column <= row)),
    scale: UNIT,
    name: say("value.weights"),
    digits: 3,
    ...titles(rows, columns),
  };
}
