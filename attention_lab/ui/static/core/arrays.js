/** Arrays as payloads/packing.py sends them, and the few things that views do with lists. */
/** @import { Packed } from "./api.js" */

/** @param {string} base64 */
export function bytesOf(base64) {
  if (Uint8Array.fromBase64) return Uint8Array.fromBase64(base64);
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index++) bytes[index] = text.charCodeAt(index);
  return bytes;
}

/** A file that cannot be read gives "", which Python refuses in words. @param {Blob} content @returns {Promise<string>} */
export const base64Of = (content) =>
  new Promise((done) => {
    const reader = new FileReader();
    reader.onloadend = () => done(String(reader.result).split(",")[1] ?? "");
    reader.readAsDataURL(content);
  });

/** Reads a float16 that is 0 or more, as weights are. @param {number} bits */
const fromHalf = (bits) => (bits >> 10 ? (1024 + (bits & 1023)) * 2 ** ((bits >> 10) - 25) : bits * 2 ** -24);

/** @param {Packed} packed */
function decoded(packed) {
  if ("float16" in packed) return Float32Array.from(new Uint16Array(bytesOf(packed.float16).buffer), fromHalf);
  if ("floats" in packed) return new Float32Array(bytesOf(packed.floats).buffer);
  const size = packed.shape.reduce((product, length) => product * length, 1);
  if ("bits" in packed) {
    const bytes = bytesOf(packed.bits);
    return new Uint8Array(size).map((_, index) => (bytes[index >> 3] >> (7 - (index & 7))) & 1);
  }
  const values = new Float32Array(new Int8Array(bytesOf(packed.bytes).buffer));
  const cells = size / packed.steps.length;
  packed.steps.forEach((step, map) => {
    for (let index = map * cells; index < (map + 1) * cells; index++) values[index] *= step;
  });
  return values;
}

/** @type {WeakMap<Packed, Float32Array | Uint8Array>} */
const unpacked = new WeakMap();

/**
 * Returns the flat values under the leading `indices`: `at(weights, layer, head)` is one map.
 * @param {Packed} packed @param {number[]} indices
 */
export function at(packed, ...indices) {
  const values = unpacked.get(packed) ?? decoded(packed);
  unpacked.set(packed, values);
  let start = 0;
  let size = values.length;
  for (const [axis, index] of indices.entries()) {
    size /= packed.shape[axis];
    start += index * size;
  }
  return values.subarray(start, start + size);
}

/** @param {Packed} packed */
export const isApproximate = (packed) => "bytes" in packed;

/** Returns the largest absolute value. @param {ArrayLike<number>} values */
export function largest(values) {
  let most = 0;
  for (let index = 0; index < values.length; index++) most = Math.max(most, Math.abs(values[index]));
  return most;
}

/** @param {Iterable<number>} values */
export const sum = (values) => [...values].reduce((total, value) => total + value, 0);

/** @param {number} count */
export const range = (count) => Array.from({ length: count }, (_, index) => index);

/** @param {number} value @param {number} low @param {number} high */
export const clamped = (value, low, high) => Math.max(low, Math.min(high, value));

/** Returns the items in lists, one for each key. @template Item @param {Item[]} items @param {(item: Item) => string} keyOf */
export function grouped(items, keyOf) {
  /** @type {Map<string, Item[]>} */
  const groups = new Map();
  for (const item of items) {
    const group = groups.get(keyOf(item)) ?? [];
    groups.set(keyOf(item), group);
    group.push(item);
  }
  return [...groups.values()];
}

/** `Object.keys`, with the keys' type. @template {object} Given @param {Given} given */
export const keysOf = (given) => /** @type {(keyof Given & string)[]} */ (Object.keys(given));

/**
 * Returns a value that the type checker cannot know to be there.
 * @template Value @param {Value | null | undefined} value @returns {Value}
 */
export function present(value) {
  if (value === null || value === undefined) throw new Error("A value that must be there is missing.");
  return value;
}

/** Whether two values are equal as JSON. @param {unknown} first @param {unknown} second */
export const same = (first, second) => first === second || JSON.stringify(first) === JSON.stringify(second);
