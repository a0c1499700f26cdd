/** The sentences or words that an answer rests on, beside those that get most attention. */
/** @import { RankedSource, TypedPlace } from "../../../core/api.js" */
/** @import { Signal } from "../../../vendor/preact.js" */
/** @import { Span } from "../../../widgets/text/words.js" */
/** @import { Exploring, Input } from "../types.js" */
import { largest, same } from "../../../core/arrays.js";
import { useAnswer } from "../../../core/asking.js";
import { fixed, isolated, weightText } from "../../../core/format.js";
import { classes } from "../../../core/hooks.js";
import { modelOf, say } from "../../../core/settings.js";
import { html, signal, useMemo, useState } from "../../../vendor/preact.js";
import { Bar, Button } from "../../../widgets/controls.js";
import { Drawer, isOpen } from "../../../widgets/drawer.js";
import { Progress, streaming } from "./writing.js";

const BY_DROP = 4;
const BY_ATTENTION = 2;
/** A drop that does not matter must not fill its bar. */
const LEAST_FULL_BAR = 5;

/** @typedef {Pick<Input, "model" | "text" | "pair" | "chat">} Texts */
/** @typedef {{source: string, answer: string, before: Texts & Pick<Input, "intervention">, after: Texts}} Removal */

/** By store, since a text that gets shorter may move from one view to another. @type {WeakMap<Exploring, Signal<Removal[]>>} */
const removals = new WeakMap();

/** @param {Exploring} store */
function removalsOf(store) {
  const known = removals.get(store) ?? signal([]);
  removals.set(store, known);
  return known;
}

/** @param {Input} input @returns {Texts} */
const textsOf = ({ model, text, pair, chat }) => ({ model, text, pair, chat });

/** @param {Texts} texts @param {TypedPlace} place @returns {Texts} */
function without(texts, { box, start, end }) {
  /** The space after it goes too, or before it at the end of a line or a clause. @param {string} text */
  function cut(text) {
    const [before, after] = [[...text].slice(0, start).join(""), [...text].slice(end).join("")];
    if (/(^|\n)$/.test(before)) return before + after.replace(/^ *\n?/, "");
    return after.startsWith(" ") && before.endsWith(" ") ? before + after.slice(1) : before.replace(/ $/, "") + after;
  }
  const { chat, text, pair } = texts;
  if (!chat) return box ? { ...texts, pair: cut(pair ?? "") } : { ...texts, text: cut(text) };
  const turn = box - Number(Boolean(chat.system.trim()));
  if (turn < 0) return { ...texts, chat: { ...chat, system: cut(chat.system) } };
  if (turn === chat.earlier.length) return { ...texts, text: cut(text) };
  const earlier = chat.earlier.map((each, index) => (index === turn ? { ...each, content: cut(each.content) } : each));
  return { ...texts, chat: { ...chat, earlier } };
}

/** What was last removed, for as long as the text stays as that left it. @param {{store: Exploring}} props */
export function Removed({ store }) {
  const stack = removalsOf(store);
  const last = stack.value.at(-1);
  if (!last || !same(last.after, textsOf(store.asked))) return null;
  const undo = () => {
    stack.value = stack.value.slice(0, -1);
    store.ask(last.before);
  };
  return html`
    <div class="removed">
      <p>${say("sources.removed", { source: isolated(last.source), answer: isolated(last.answer) })}</p>
      <${Button} class="small" onClick=${undo}>${say("sources.put_back")}<//>
    </div>`;
}

/** @param {Input | null | false} question */
export function useSources(question) {
  const { news, send } = useMemo(() => streaming("ranked_sources"), []);
  return { news, reply: useAnswer("ranked_sources", question, {}, send) };
}

/**
 * @param {object} props
 * @param {Exploring} props.store
 * @param {ReturnType<typeof useSources>} props.sources
 * @param {Span | null} [props.shown] the source that is underlined in the text
 * @param {(tokens: Span) => void} [props.onShow]
 */
export function Sources({ store, sources: { news, reply }, shown, onShow }) {
  const [all, setAll] = useState(false);
  if (reply.state === "working") return html`<${Progress} news=${news} name=${say("sources.working")} />`;
  if (!reply.answer || !reply.current) return null;
  const [{ sources, by_words, notice, answer }, { question }] = [reply.answer, reply];
  const [byAttention, unit] = [
    sources.toSorted((one, other) => other.attention - one.attention),
    by_words ? "word" : "sentence",
  ];
  const [mostDrop, mostAttention] = [
    Math.max(largest(sources.map(({ drop }) => drop)), LEAST_FULL_BAR),
    byAttention[0]?.attention || 1,
  ];
  const listed = sources.filter((each, rank) => all || rank < BY_DROP || byAttention.indexOf(each) < BY_ATTENTION);

  /** @param {RankedSource} source */
  function remove({ text, typed }) {
    if (!typed || !store.reply.current) return;
    const [stack, before] = [removalsOf(store), { ...textsOf(question), intervention: question.intervention }];
    const after = without(textsOf(question), typed);
    stack.value = [...stack.value, { source: text, answer, before, after }];
    // A text stays on show as text, however short it gets.
    store.ask({ ...after, ...(onShow && { view: { ...question.view, as_text: true } }) });
  }

  /** @param {RankedSource} source */
  function row(source) {
    const { text, drop, attention, tokens, typed } = source;
    const words = html`<bdi>${text}</bdi>`;
    return html`
      <tr class=${classes(same(tokens, shown) && "chosen")}>
        <th scope="row">${onShow ? html`<button type="button" title=${text} onClick=${() => onShow(tokens)}>${words}</button>` : words}</th>
        <td><b>${sources.indexOf(source) + 1}</b><span>${fixed(drop, 1)}</span><${Bar} share=${Math.max(0, drop) / mostDrop} class="drop" /></td>
        <td><b>${byAttention.indexOf(source) + 1}</b><span>${weightText(attention)}</span><${Bar} share=${attention / mostAttention} /></td>
        <td>${typed && html`<${Button} class="small" onClick=${() => remove(source)}>${say("sources.remove")}<//>`}</td>
      </tr>`;
  }
  const rank = byAttention.indexOf(sources[0]) + 1;
  const direct = !by_words && modelOf(question.model).can.answers === "continuation";
  return html`
    <div class="sources-list drawn">
      ${notice ? html`<p class="notice">${notice}</p>` : html`<p>${say(`sources.${rank > 1 ? "differ" : "agree"}.${unit}`, { rank })}</p>`}
      <table hidden=${!sources.length}>
        <thead><tr>${[unit, "drop", "attention"].map((name) => html`<th scope="col">${say(`sources.${name}`)}</th>`)}<td /></tr></thead>
        <tbody>${listed.map(row)}</tbody>
      </table>
      ${listed.length < sources.length && html`<${Button} class="textual" onClick=${() => setAll(true)}>${say("sources.all", { count: sources.length })}<//>`}
      <p class="note">${say("sources.about")} ${direct && say("sources.direct")}</p>
    </div>`;
}

/** For a model whose maps are on show. @param {{store: Exploring, question: Input, page: import("../../../core/types.js").Page}} props */
export function SourcesDrawer({ store, question, page }) {
  const sources = useSources(isOpen(page, "sources") && question);
  return html`
    <${Drawer} name="sources" page=${page} reply=${sources.reply}>
      <${Removed} store=${store} /><${Sources} store=${store} sources=${sources} />
    <//>`;
}
