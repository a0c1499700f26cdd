/** Arrays as ui/packing.py sends them. */

/** @typedef {{shape: number[], data: Float32Array | Uint8Array, approximate: boolean}} Tensor */

function bytesOf(base64) {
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

function dataOf({ shape, floats, bits, bytes, steps }) {
  if (floats !== undefined) return new Float32Array(bytesOf(floats).buffer);
  const size = shape.reduce((product, length) => product * length, 1);
  if (bits !== undefined) {
    const eights = bytesOf(bits);
    return new Uint8Array(size).map((_, index) => (eights[index >> 3] >> (7 - (index & 7))) & 1);
  }
  const levels = new Int8Array(bytesOf(bytes).buffer);
  const cells = size / steps.length;
  return new Float32Array(size).map((_, index) => levels[index] * steps[Math.floor(index / cells)]);
}

/** The flat values under the leading `indices`: `at(weights, layer, head)` is one map. */
export function at(packed, ...indices) {
  const { shape, data } = unpack(packed);
  let start = 0;
  let size = data.length;
  indices.forEach((index, axis) => (start += index * (size /= shape[axis])));
  return data.subarray(start, start + size);
}

export const largest = (values) => values.reduce((most, value) => Math.max(most, Math.abs(value)), 0);

export const sum = (values) => values.reduce((total, value) => total + value, 0);
