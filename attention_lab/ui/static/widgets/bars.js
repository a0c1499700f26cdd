/** Numbers as bars. A vector has one for each number: up if it is above 0, down if below. */
import { largest } from "../core/arrays.js";
import { fixed } from "../core/format.js";
import { html } from "../vendor/preact.js";
import { Bar } from "./controls.js";

const PRINTED = 3;
/** With more numbers than this, bars are too thin to have gaps between them. */
const MOST_APART = 64;

/** @typedef {ArrayLike<number>} Numbers */

/** Vectors that are to be compared share a `limit`. @param {{values: Numbers, limit?: number}} props */
export function Bars({ values, limit = largest(values) || 1 }) {
  const width = values.length > MOST_APART ? 1 : 0.75;
  /** @param {number} sign */
  const side = (sign) =>
    Array.from(values, (value, index) =>
      sign * value > 0 ? `M${index} 0V${(-value / limit).toFixed(3)}h${width}V0z` : "",
    ).join("");
  return html`<svg class="bars" viewBox="0 -1 ${values.length} 2" preserveAspectRatio="none" aria-hidden="true">
    <rect class="zero" y="-0.012" width=${values.length} height="0.024" />
    <path class="up" d=${side(1)} />
    <path class="down" d=${side(-1)} />
  </svg>`;
}

/**
 * One line of a sum: its sign, its name, its first numbers and its bars.
 * @param {{sign?: string, name: string, values: Numbers, limit?: number, style?: string}} props
 */
export function VectorRow({ sign = "", name, values, limit, style = "" }) {
  const printed = Array.from(values).slice(0, PRINTED);
  return html`<div class="vector ${style}" data-sign=${sign}>
    <span class="name"><b>${sign}</b><span>${name}</span></span>
    <span class="first">${printed.map((value) => html`<span>${fixed(value, 2)}</span>`)}…</span>
    <${Bars} values=${values} limit=${limit} />
  </div>`;
}

/** A list of labels, each with a bar for its share of 1. @param {{rows: {label: string, share: number, text: string, style?: string}[]}} props */
export function LabelBars({ rows }) {
  const bars = rows.map(
    ({ label, share, text, style }) =>
      html`<div class="label-bar"><bdi>${label}</bdi><${Bar} share=${share} class=${style} /><b>${text}</b></div>`,
  );
  return html`<div class="labels">${bars}</div>`;
}
