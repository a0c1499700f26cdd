/** Lines of the running code, as ui/blocks.py's `excerpt` gives them. */
import { h } from "../core/dom.js";

export const excerpt = ({ file, first, lines }) =>
  h(
    "figure.code",
    h("figcaption", file),
    h("pre", lines.map(([text, lit], index) => h(`span.${lit ? "lit" : ""}`, { dataset: { line: first + index } }, `${text}\n`))),
  );
