/** Where one head is strongest over a set of texts. That describes a head whose role has no name. */
/** @import { StrongCell } from "../../../core/api.js" */
/** @import { Place } from "../../../core/types.js" */
/** @import { ViewProps } from "../types.js" */
import { useAnswer } from "../../../core/asking.js";
import { percent, placeName } from "../../../core/format.js";
import { UNIT } from "../../../core/matrices.js";
import { say } from "../../../core/settings.js";
import { swatch } from "../../../core/theme.js";
import { html } from "../../../vendor/preact.js";
import { Drawer, isOpen } from "../../../widgets/drawer.js";
import { Progress } from "./writing.js";

/** A token with less weight than this is not shaded. */
const FAINT = 0.03;

/** @param {string} model @param {Place | false} place */
export function useHeadExamples(model, place) {
  const question = place && place.head !== null && { model, kind: place.kind, layer: place.layer, head: place.head };
  return useAnswer("strongest_cells", question);
}

/** @param {StrongCell} example */
function exampleOf({ tokens, row, query, labels, weight }) {
  /** @param {string} text @param {number} index */
  const token = (text, index) => [
    text.match(/^\s*/)?.[0],
    html`<span data-marks=${index === query ? "chosen" : ""} style=${row[index] >= FAINT && swatch(UNIT, row[index])}>${text.trimStart() || (index === query && "␣")}</span>`,
  ];
  return html`
    <li>
      <p class="cell"><bdi class="as-query">${labels[0]}</bdi> → <bdi class="as-key">${labels[1]}</bdi> ${percent(weight)}</p>
      <p dir="auto">${tokens.map(token)}</p>
    </li>`;
}

/** @param {{reply: ReturnType<typeof useHeadExamples>}} props */
export function HeadExamples({ reply }) {
  if (reply.state === "idle") return html`<p class="note">${say("text.one_head")}</p>`;
  if (reply.state === "working") return html`<${Progress} reply=${reply} name=${say("strongest.working")} />`;
  if (!reply.answer || !reply.current) return null;
  const { examples } = reply.answer;
  return html`
    <div class="head-examples drawn">
      <p class="note">${say(examples.length ? "strongest.about" : "strongest.none", { place: placeName(reply.question) })}</p>
      <ul>${examples.map(exampleOf)}</ul>
    </div>`;
}

/** @param {ViewProps} props */
export function HeadExamplesDrawer({ page, scene }) {
  const reply = useHeadExamples(scene.model, isOpen(page, "strongest") && scene);
  return html`<${Drawer} name="strongest" page=${page} reply=${reply}><${HeadExamples} reply=${reply} /><//>`;
}
