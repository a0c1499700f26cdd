/** The logit lens: what the model would say if it stopped after each layer. */
/** @import { LensTable } from "../../core/api.js" */
/** @import { AnswerProps } from "./types.js" */
import { fixed, labelName, percent } from "../../core/format.js";
import { say } from "../../core/settings.js";
import { html } from "../../vendor/preact.js";
import { WordTable } from "../../widgets/word-table.js";
import { inDrawer } from "./in-drawer.js";

/** Returns the keys of the note, and of the name of the columns. Only a model that writes answers for the next token. @param {AnswerProps} props */
function wordingOf({ can, outcome: { numbers, marked, steps } }) {
  if (can.answers === "span") return ["lens.about.span", "lens.read.span"];
  if (can.answers === "tags" || marked.length) return ["lens.about.tags", "lens.read"];
  if (numbers.length) return ["lens.about.number", "lens.read"];
  return [can.classifies ? "lens.about.label" : "lens.about", steps.length ? "rows.read" : "lens.read"];
}

/** @param {AnswerProps & {found: LensTable}} props */
function Layers(props) {
  const { can, outcome, forced, about, found } = props;
  const { read, layers } = found;
  const numbers = outcome.numbers.length > 0;
  const rows = layers.map((cells, layer) => ({
    name: say("depth.layer", { layer }),
    cells: cells.map(([token, p], position) => ({
      word: can.classifies ? labelName(token) : token,
      value: numbers ? 0 : p,
      number: numbers ? fixed(p, 2) : percent(p),
      marked: token === layers.at(-1)?.[position][0],
    })),
  }));
  const [how, corner] = wordingOf(props).map((key) => say(key));
  // A GPT's answer follows its last token.
  return html`
    <p class="note">${how}${forced && ` ${say("steps.edited")}`}</p>
    <${WordTable} name=${say("lens.title")} words=${{ corner, columns: read, rows }} atEnd=${can.continues}
      caption=${[say("lens.title"), how, ...about]} />`;
}

export const Lens = inDrawer("lens", "lens", Layers);
