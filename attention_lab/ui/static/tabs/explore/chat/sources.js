/** The sentences or words that an answer rests on, beside those that get most attention. */
/** @import { RankedSource } from "../../../core/api.js" */
/** @import { Answer, Reply } from "../../../core/types.js" */
/** @import { Span } from "../../../widgets/text/words.js" */
/** @import { AnswerProps, Exploring, Input } from "../types.js" */
import { largest, same } from "../../../core/arrays.js";
import { useAnswer } from "../../../core/asking.js";
import { fixed, weightText } from "../../../core/format.js";
import { classes } from "../../../core/hooks.js";
import { modelOf, say } from "../../../core/settings.js";
import { html, useState } from "../../../vendor/preact.js";
import { Bar, Button } from "../../../widgets/controls.js";
import { Drawer, isOpen } from "../../../widgets/drawer.js";
import { Removed, remove } from "./removing.js";
import { Progress } from "./writing.js";

const BY_DROP = 4;
const BY_ATTENTION = 2;
/** A drop that does not matter must not fill its bar. */
const LEAST_FULL_BAR = 5;

/**
 * @param {object} props
 * @param {Exploring} props.store
 * @param {Reply<Input, Answer<"ranked_sources">>} props.reply
 * @param {Span | null} [props.shown] the source that is underlined in the text
 * @param {(tokens: Span) => void} [props.onShow]
 */
export function Sources({ store, reply, shown, onShow }) {
  const [all, setAll] = useState(false);
  if (reply.state === "working") return html`<${Progress} reply=${reply} name=${say("sources.working")} />`;
  if (!reply.answer || !reply.current) return null;
  const { sources, by_words, notice, answer } = reply.answer;
  const byAttention = sources.toSorted((one, other) => other.attention - one.attention);
  const mostDrop = Math.max(largest(sources.map(({ drop }) => drop)), LEAST_FULL_BAR);
  const mostAttention = byAttention[0]?.attention || 1;
  const listed = sources.filter((each, rank) => all || rank < BY_DROP || byAttention.indexOf(each) < BY_ATTENTION);

  /** @param {RankedSource} source */
  function row(source) {
    const { text, drop, attention, tokens, typed } = source;
    const words = html`<bdi>${text}</bdi>`;
    return html`
      <tr class=${classes(same(tokens, shown) && "chosen")}>
        <th scope="row">${onShow ? html`<button type="button" title=${text} onClick=${() => onShow(tokens)}>${words}</button>` : words}</th>
        <td><b>${sources.indexOf(source) + 1}</b><span>${fixed(drop, 1)}</span><${Bar} share=${Math.max(0, drop) / mostDrop} class="drop" /></td>
        <td><b>${byAttention.indexOf(source) + 1}</b><span>${weightText(attention)}</span><${Bar} share=${attention / mostAttention} /></td>
        <td>${typed && html`<${Button} class="small" onClick=${() => remove(store, source, answer, Boolean(onShow))}>${say("sources.remove")}<//>`}</td>
      </tr>`;
  }
  const rank = byAttention.indexOf(sources[0]) + 1;
  const unit = by_words ? "word" : "sentence";
  const { continues, answers } = modelOf(reply.question.model).can;
  const about = say(["number", "similarity"].includes(answers) ? "sources.about.number" : "sources.about");
  return html`
    <div class="sources-list drawn">
      ${notice ? html`<p class="notice">${notice}</p>` : html`<p>${say(`sources.${rank > 1 ? "differ" : "agree"}.${unit}`, { rank })}</p>`}
      <table hidden=${!sources.length}>
        <thead><tr>${[unit, "drop", "attention"].map((name) => html`<th scope="col">${say(`sources.${name}`)}</th>`)}<td /></tr></thead>
        <tbody>${listed.map(row)}</tbody>
      </table>
      ${listed.length < sources.length && html`<${Button} class="textual" onClick=${() => setAll(true)}>${say("sources.all", { count: sources.length })}<//>`}
      <p class="note">${about} ${continues && say(`sources.direct.${unit}`)}</p>
    </div>`;
}

/** For a model whose maps are on show. @param {AnswerProps} props */
export function SourcesDrawer({ store, page, question }) {
  const reply = useAnswer("ranked_sources", isOpen(page, "sources") && question);
  return html`
    <${Drawer} name="sources" page=${page} reply=${reply}>
      <${Removed} store=${store} /><${Sources} store=${store} reply=${reply} />
    <//>`;
}
