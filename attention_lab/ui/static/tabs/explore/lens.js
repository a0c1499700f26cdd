/** The logit lens: what the model would say if it stopped after each layer. */
/** @import { LensTable } from "../../core/api.js" */
/** @import { Shown, ViewProps } from "./types.js" */
import { fixed, labelName, percent } from "../../core/format.js";
import { modelOf, say } from "../../core/settings.js";
import { html } from "../../vendor/preact.js";
import { Drawer } from "../../widgets/drawer.js";
import { WordTable } from "../../widgets/word-table.js";
import { useDrawerAnswer } from "./drawer-answer.js";

/** @param {{found: LensTable, of: Shown}} props */
function Layers({
  found: { read, layers },
  of: {
    scene,
    data: { outcome },
    details,
  },
}) {
  const [labels, numbers] = [modelOf(scene.model).can.answers === "label", outcome.numbers.length > 0];
  const rows = layers.map((cells, layer) => ({
    name: say("depth.layer", { layer }),
    cells: cells.map(([token, p], position) => ({
      word: labels ? labelName(token) : token,
      value: numbers ? 0 : p,
      number: numbers ? fixed(p, 2) : percent(p),
      marked: token === layers.at(-1)?.[position][0],
    })),
  }));
  const about = say(numbers ? "lens.about.number" : labels ? "lens.about.label" : "lens.about");
  const ledAlongOld = outcome.edited && outcome.steps.length > 0 && !outcome.follows_new && !scene.target;
  // A GPT's answer follows its last token.
  return html`
    <p class="note">${about}${ledAlongOld && ` ${say("steps.edited")}`}</p>
    <${WordTable} name=${say("lens.title")} words=${{ corner: say("rows.read"), columns: read, rows }} atEnd=${Boolean(outcome.prompt)}
      caption=${[say("lens.title"), about, ...details.slice(1)]} />`;
}

/** @param {ViewProps} props */
export function Lens(props) {
  const { found, of, drawer } = useDrawerAnswer(props, "lens", "lens");
  return html`<${Drawer} ...${drawer}>${found && html`<${Layers} found=${found} of=${of} />`}<//>`;
}
