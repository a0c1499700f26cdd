/** A table of words, each coloured by a number from 0 to 1. */
/** @import { Caption, Drawing } from "../core/types.js" */

import { useElement } from "../core/hooks.js";
import { UNIT } from "../core/matrices.js";
import { swatch } from "../core/theme.js";
import { html, useLayoutEffect } from "../vendor/preact.js";
import { FigureMenu, s } from "./saving.js";

const LETTER = 8.5;
const ROW = 38;

/** @typedef {{word: string, value: number, number: string, marked?: boolean}} WordCell */
/** @typedef {{corner: string, columns: string[], rows: {name: string, cells: WordCell[]}[]}} Words */

/** @param {Words} words @returns {Drawing} */
function asDrawing({ corner, columns, rows }) {
  /** @param {string[]} texts */
  const widthOf = (texts) => 16 + LETTER * Math.max(4, ...texts.map(({ length }) => length));
  let x = widthOf([corner, ...rows.map(({ name }) => name)]);
  const names = [corner, ...rows.map(({ name }) => name)].map((name, row) =>
    s("text", { x: 8, y: row * ROW + 24, "font-size": 13 }, name),
  );
  const drawn = columns.map((heading, column) => {
    const cells = rows.map((row) => row.cells[column]);
    const width = widthOf([heading, ...cells.map(({ word }) => word)]);
    const parts = cells.flatMap(({ word, value, number, marked }, row) => {
      const y = (row + 1) * ROW;
      const { background, color } = swatch(UNIT, value);
      return [
        s("rect", { x: 1 - width / 2, y, width: width - 2, height: ROW - 2, rx: 4, fill: background }),
        s("text", { y: y + 16, fill: color, "font-weight": marked ? 700 : 400 }, word),
        s("text", { y: y + 30, fill: color, "font-size": 11 }, number),
      ];
    });
    x += width;
    const place = { transform: `translate(${x - width / 2} 0)`, "text-anchor": "middle", "font-size": 13 };
    return s("g", place, s("text", { y: 24 }, heading), ...parts);
  });
  return { width: x + 8, height: (rows.length + 1) * ROW + 8, content: [...names, ...drawn] };
}

/** With `atEnd`, it opens on its last columns. @param {{name: string, words: Words, caption: Caption, atEnd?: boolean}} props */
export function WordTable({ name, words, caption, atEnd }) {
  const { corner, columns, rows } = words;
  const scroller = useElement();
  useLayoutEffect(() => {
    if (atEnd) scroller.current.scrollTo({ left: scroller.current.scrollWidth });
  }, [atEnd, columns.join()]);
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
      <${FigureMenu} caption=${caption} draw=${() => asDrawing(words)} />
    </div>`;
}
