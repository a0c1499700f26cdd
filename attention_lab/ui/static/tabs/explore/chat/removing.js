/** Removing a source from the text, and putting it back. */
/** @import { RankedSource, TypedPlace } from "../../../core/api.js" */
/** @import { Exploring, Input } from "../types.js" */
import { same } from "../../../core/arrays.js";
import { isolated } from "../../../core/format.js";
import { remember, remembered } from "../../../core/memory.js";
import { say } from "../../../core/settings.js";
import { html, signal } from "../../../vendor/preact.js";
import { Button } from "../../../widgets/controls.js";

const MOST_KEPT = 20;

/** @typedef {Pick<Input, "model" | "text" | "pair" | "chat">} Texts */
/** @typedef {{source: string, answer: string, before: Texts & Pick<Input, "intervention">, after: Texts}} Removal */

/** They outlast a reload. They are no part of the link, which must not hand on a sentence that was removed. */
const removals = signal(/** @type {Removal[]} */ (JSON.parse(remembered("removals", "sessionStorage") ?? "[]")));

/** @param {Removal[]} stack */
function keep(stack) {
  removals.value = stack.slice(-MOST_KEPT);
  remember("removals", JSON.stringify(removals.value), "sessionStorage");
}

/** Returns the words of an input, in one order whatever that of its fields. @param {Texts} texts */
const wordsOf = ({ model, text, pair, chat }) => [
  model,
  text,
  pair,
  chat?.system,
  chat?.earlier.map((turn) => turn.content),
];

/** Returns the texts with one stretch cut out. @param {Texts} texts @param {TypedPlace} place @returns {Texts} */
function without(texts, { box, start, end }) {
  /** The space after it goes too, or before it at the end of a line or a clause. @param {string} text */
  function cut(text) {
    const before = [...text].slice(0, start).join("");
    const after = [...text].slice(end).join("");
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

/**
 * Asks again without a source. With `asText`, the text stays on show as text, however short it gets.
 * @param {Exploring} store @param {RankedSource} source @param {string} answer the one that rested on it @param {boolean} asText
 */
export function remove(store, source, answer, asText) {
  if (!source.typed || !store.reply.current) return;
  const { model, text, pair, chat, intervention, view } = store.asked;
  const after = without({ model, text, pair, chat }, source.typed);
  keep([...removals.value, { source: source.text, answer, before: { model, text, pair, chat, intervention }, after }]);
  store.ask({ ...after, view: asText ? { ...view, as_text: true } : view });
}

/** What was last removed, for as long as the text stays as that left it. @param {{store: Exploring}} props */
export function Removed({ store }) {
  const last = removals.value.at(-1);
  if (!last || !same(wordsOf(last.after), wordsOf(store.asked))) return null;
  const undo = () => {
    keep(removals.value.slice(0, -1));
    store.ask(last.before);
  };
  return html`
    <div class="removed">
      <p>${say("sources.removed", { source: isolated(last.source), answer: isolated(last.answer) })}</p>
      <${Button} class="small" onClick=${undo}>${say("sources.put_back")}<//>
    </div>`;
}
