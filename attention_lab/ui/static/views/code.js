/** Lines of the running code, as ui/blocks.py's `excerpt` gives them. */
import { h } from "../core/dom.js";

/** Only the lit lines, with one on either side. */
export function aroundLit({ file, first, lines }) {
  const lit = ([, marked]) => marked;
  const start = Math.max(0, lines.findIndex(lit) - 1);
  return { file, first: first + start, lines: lines.slice(start, lines.findLastIndex(lit) + 2) };
}

export const excerpt = ({ file, first, lines }) =>
  h(
    "figure.code",
    h("figcaption", file),
    h("pre", lines.map(([text, lit], index) => h(`span.${lit ? "lit" : ""}`, { dataset: { line: first + index } }, `${text}\n`))),
  );
