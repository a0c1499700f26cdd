/** A table of words, each coloured by a number from 0 to 1. */
/** @import { Caption } from "../core/types.js" */

import { useElement } from "../core/hooks.js";
import { UNIT } from "../core/matrices.js";
import { swatch } from "../core/theme.js";
import { html, useLayoutEffect } from "../vendor/preact.js";
import { outlineOf } from "./outline.js";
import { FigureMenu } from "./saving.js";

/** @typedef {{word: string, value: number, number: string, marked?: boolean}} WordCell */
/** @typedef {{corner: string, columns: string[], rows: {name: string, cells: WordCell[]}[]}} Words */

/** With `atEnd`, it opens on its last columns. @param {{name: string, words: Words, caption: Caption, atEnd?: boolean}} props */
export function WordTable({ name, words, caption, atEnd }) {
  const { corner, columns, rows } = words;
  const scroller = useElement();
  useLayoutEffect(() => {
    if (atEnd) scroller.current.scrollTo({ left: scroller.current.scrollWidth });
  }, [atEnd, columns.join()]);
  /** Scrolled, the first column would lie over others. */
  function draw() {
    scroller.current.scrollTo({ left: 0 });
    return outlineOf(scroller.current);
  }
  /** @param {WordCell} cell */
  const cell = ({ word, value, number, marked }) =>
    html`<td class=${marked ? "marked" : ""} style=${swatch(UNIT, value)}><bdi>${word}</bdi><small>${number}</small></td>`;
  return html`
    <div class="word-table">
      <div ref=${scroller} tabindex="0" role="group" aria-label=${name}>
        <table class="drawn">
          <thead><tr>${[corner, ...columns].map((text) => html`<th scope="col"><bdi>${text}</bdi></th>`)}</tr></thead>
          <tbody>${rows.map((row) => html`<tr><th scope="row">${row.name}</th>${row.cells.map(cell)}</tr>`)}</tbody>
        </table>
      </div>
      <${FigureMenu} caption=${caption} draw=${draw} />
    </div>`;
}
