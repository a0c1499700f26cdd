/** Arrays as payloads/packing.py sends them. */

/** @typedef {{shape: number[], data: Float32Array | Uint8Array, approximate: boolean}} Tensor */

export function bytesOf(base64) {
  if (Uint8Array.fromBase64) return Uint8Array.fromBase64(base64);
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index++) bytes[index] = text.charCodeAt(index);
  return bytes;
}

const unpacked = new WeakMap();

/** @returns {Tensor} */
export function unpack(packed) {
  if (!unpacked.has(packed)) {
    unpacked.set(packed, { shape: packed.shape, data: dataOf(packed), approximate: "bytes" in packed });
  }
  return unpacked.get(packed);
}

/** A float16 that is 0 or more, as weights are. */
const fromHalf = (bits) => (bits >> 10 ? (1024 + (bits & 1023)) * 2 ** ((bits >> 10) - 25) : bits * 2 ** -24);

function dataOf({ shape, floats, float16, bits, bytes, steps }) {
  if (float16 !== undefined) return Float32Array.from(new Uint16Array(bytesOf(float16).buffer), fromHalf);
  if (floats !== undefined) return new Float32Array(bytesOf(floats).buffer);
  const size = shape.reduce((product, length) => product * length, 1);
  if (bits !== undefined) {
    const [eights, flags] = [bytesOf(bits), new Uint8Array(size)];
    for (let index = 0; index < size; index++) flags[index] = (eights[index >> 3] >> (7 - (index & 7))) & 1;
    return flags;
  }
  const values = new Float32Array(new Int8Array(bytesOf(bytes).buffer));
  const cells = size / steps.length;
  steps.forEach((step, map) => {
    for (let index = map * cells; index < (map + 1) * cells; index++) values[index] *= step;
  });
  return values;
}

/** The flat values under the leading `indices`: `at(weights, layer, head)` is one map. */
export function at(packed, ...indices) {
  const { shape, data } = unpack(packed);
  let start = 0;
  let size = data.length;
  indices.forEach((index, axis) => (start += index * (size /= shape[axis])));
  return data.subarray(start, start + size);
}

export function largest(values) {
  let most = 0;
  for (let index = 0; index < values.length; index++) most = Math.max(most, Math.abs(values[index]));
  return most;
}

export const sum = (values) => values.reduce((total, value) => total + value, 0);
