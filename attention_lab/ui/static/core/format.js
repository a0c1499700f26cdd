/** Numbers and names, as the page writes them. */
import { say } from "./words.js";

/** With a real minus sign, and none on a number that rounds to 0. */
export const fixed = (value, digits = 3) => (Number(value.toFixed(digits)) + 0).toFixed(digits).replace("-", "−");

export const signed = (value, digits = 3) => (Number(value.toFixed(digits)) > 0 ? "+" : "") + fixed(value, digits);

export const percent = (share, digits = 0) => `${fixed(100 * share, digits)}%`;

/** @param {{kind: string, layer: number | null, head: number | null}} place */
export function placeName({ kind, layer, head }) {
  const form = layer == null ? "everywhere" : head == null ? "layer" : "head";
  return say(`place.${form}`, { kind: say(`kind.${kind}`), layer, head });
}

/** Keeps a right-to-left word from reordering the text around it. */
export const isolated = (text) => `\u2068${text}\u2069`;
