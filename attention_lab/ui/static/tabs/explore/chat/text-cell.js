/** Inside, for a long text: one cell's arithmetic, with only the heaviest keys of its row listed. */
/** @import { TextProps } from "../types.js" */
import { useAnswer } from "../../../core/asking.js";
import { fixed, grouping } from "../../../core/format.js";
import { rankedHeads } from "../../../core/matrices.js";
import { modelOf, say } from "../../../core/settings.js";
import { html } from "../../../vendor/preact.js";
import { Button, Select } from "../../../widgets/controls.js";
import { Explained } from "../../../widgets/terms.js";
import { headsName, spanOr, tokensIn } from "../../../widgets/text/words.js";
import { Awaited, marked, WhyOld } from "../../../widgets/why-old.js";
import { Stages } from "../inside.js";

const MOST_QUERIES = 128;

/** A mean has no arithmetic, so the head that gives most to the text is offered. @param {TextProps} props */
function ChooseOneHead({ choice, choose, shares = [] }) {
  const best = rankedHeads(shares).find(({ layer }) => layer === (choice.layer ?? layer));
  return html`
    <p class="note">${say("text.one_head")}</p>
    ${best && html`<div class="row"><${Button} onClick=${() => choose({ layer: best.layer, head: best.head })}>${headsName(best)}<//></div>`}`;
}

/** Draws `View` once a single head is chosen. @param {(props: TextProps) => unknown} View */
export const forOneHead = (View) => (/** @type {TextProps} */ props) =>
  html`<${props.choice.head === null ? ChooseOneHead : View} ...${props} />`;

/** @param {TextProps} props */
export function TextCell({ page, question, run, choice: { layer, head, span } }) {
  const reply = useAnswer("text_cell", question, { kind: "decoder", layer: layer ?? 0, head, span, ...page.cell });
  if (!reply.answer) return html`<${Awaited} reply=${reply} class="inside" />`;
  const { cell, listed, other_keys, other_powers, sharing } = reply.answer;
  const rows = tokensIn(spanOr(run, span)).map((token) => token - Number(token >= run.written));
  const queries = [...new Set([...rows.slice(0, MOST_QUERIES), cell.query])].sort((one, other) => one - other);
  /** @param {number} row */
  const queryName = (row) =>
    `${row} ${cell.queries[row] ?? ""}${row >= run.written - 1 ? ` ⇒ ${run.labels[row + 1] ?? ""}` : ""}`;
  const facts = [
    modelOf(question.model).can.rotary && say("text.rotary", { query: cell.query, key: listed[cell.key] }),
    sharing.length > 1 && say("text.sharing", { heads: sharing.join(", ") }),
  ];
  const others = other_keys > 0 && say("text.other_keys", { count: grouping(other_keys), sum: fixed(other_powers, 4) });
  return html`
    <div ...${marked(reply, "inside")}>
      <div class="row">
        <${Select} name=${say("inside.query")} value=${cell.query} options=${queries.map((row) => [row, queryName(row)])}
          onChange=${(/** @type {number} */ query) => (page.cell = { query, key: null })} />
        →
        <${Select} name=${say("inside.key")} value=${listed[cell.key]} options=${listed.map((key, index) => [key, `${key} ${cell.keys[index]}`])}
          onChange=${(/** @type {number} */ key) => (page.cell = { query: cell.query, key })} />
      </div>
      <${WhyOld} reply=${reply} />
      <div class="drawn">
        ${facts.map((text) => text && html`<p class="note"><${Explained} text=${text} names=${["rotary", "groups"]} /></p>`)}
        <${Stages} cell=${cell} scene=${reply.question} others=${others} />
      </div>
    </div>`;
}
