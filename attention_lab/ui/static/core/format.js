/** Numbers and names, as the page writes and reads them. */
/** @import { Kind } from "./api.js" */
import { say, settings } from "./settings.js";

const ENGLISH = new Intl.NumberFormat("en");

/** Writes a number with a real minus sign, and with none if it rounds to 0. @param {number} value */
export const fixed = (value, digits = 3) => (Number(value.toFixed(digits)) + 0).toFixed(digits).replace("-", "−");

/** @param {number} value */
export const signed = (value, digits = 3) => (Number(value.toFixed(digits)) > 0 ? "+" : "") + fixed(value, digits);

/** @param {number} share */
export const percent = (share, digits = 0) => `${fixed(100 * share, digits)}%`;

/** Writes a weight in percent, with decimals where a whole percent would say too little. @param {number} share */
export const weightText = (share) => percent(share, share < 0.001 ? 2 : share < 0.1 ? 1 : 0);

/**
 * Thousands are set apart by commas in English, and elsewhere, where a comma is the decimal mark, by spaces.
 * @param {number} value
 */
export const grouping = (value) => ENGLISH.format(value).replaceAll(",", settings.language === "en" ? "," : "\u202f");

/** Reads a number as people type it, with a point or a comma. Returns NaN if it is none. @param {string} text */
export function typedNumber(text) {
  const plain = text.trim().replace(",", ".").replace("−", "-");
  return /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i.test(plain) ? Number(plain) : Number.NaN;
}

/** @param {{kind: Kind, layer: number | null, head: number | null}} place */
export function placeName({ kind, layer, head }) {
  const form = layer === null ? "everywhere" : head === null ? "layer" : "head";
  return say(`place.${form}`, { kind: say(`kind.${kind}`), layer, head });
}

/** A classifier's label, in the page's language if it is one that the page has a word for. @param {string} label */
export const labelName = (label) => settings.messages[`label.${label}`] ?? label;

/** Keeps a right-to-left word from reordering the text around it. @param {string} text */
export const isolated = (text) => `\u2068${text}\u2069`;
