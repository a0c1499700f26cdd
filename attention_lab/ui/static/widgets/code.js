/** Lines of the running code. */
/** @import { Excerpt } from "../core/api.js" */

import { html } from "../vendor/preact.js";

/** Only the lit lines, with one on either side. @param {Excerpt} whole @returns {Excerpt} */
export function aroundLit({ file, first, lines }) {
  const lit = lines.map(([, marked]) => marked);
  const start = Math.max(0, lit.indexOf(true) - 1);
  return { file, first: first + start, lines: lines.slice(start, lit.lastIndexOf(true) + 2) };
}

/** @param {{source: Excerpt}} props */
export function Code({ source: { file, first, lines } }) {
  const spans = lines.map(
    ([text, lit], index) => html`<span class=${lit ? "lit" : ""} data-line=${first + index}>${`${text}\n`}</span>`,
  );
  return html`<figure class="code"><figcaption>${file}</figcaption><pre>${spans}</pre></figure>`;
}
