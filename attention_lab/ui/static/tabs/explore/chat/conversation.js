/** What a chat model takes beside the last message: a system message, earlier turns, and a length for the reply. */
/** @import { TextRun } from "../../../core/api.js" */
/** @import { Exploring, Input } from "../types.js" */
import { modelOf, say, settings } from "../../../core/settings.js";
import { html, useState } from "../../../vendor/preact.js";
import { Button, Slider, TextBox, Toggle } from "../../../widgets/controls.js";
import { PLAIN } from "../explorer.js";

const REPLY_TOKENS = 64;
const LENGTHS = [1, 8, 16, 32, 64, 128, 256, 512];

/** Returns the fields with which a text goes through the chat template, or does not. @param {Input["writing"]} writing @param {boolean} on */
const chatting = (writing, on) => ({
  chat: on ? { system: "", earlier: [] } : null,
  writing: { ...writing, new_tokens: on ? REPLY_TOKENS : 1 },
});

/** A chat model opens on a text with a question. @param {string} model */
export function examplesOf(model) {
  const { can, examples } = modelOf(model);
  return can.chats ? [...settings.examples.conversations, ...examples.sentences] : examples.sentences;
}

/**
 * A chat model replies to any text but an example to go on from. Another chat model takes over the same conversation.
 * @param {{model: string, text: string}} input @param {Partial<Input>} before
 */
export function conversationFor({ model, text }, before) {
  const { can, examples } = modelOf(model);
  if (can.chats && before.chat && before.writing && before.text === text)
    return { chat: before.chat, writing: unstopped(before.writing) };
  return chatting(PLAIN.writing, can.chats && !examples.sentences.includes(text));
}

/** The length that the user chose stays for the next message, but not one that Stop left. @param {Input["writing"]} writing */
export const unstopped = (writing) =>
  LENGTHS.includes(writing.new_tokens) && writing.new_tokens > 8 ? writing : { ...writing, new_tokens: REPLY_TOKENS };

/** @param {{store: Exploring}} props */
export function ChatSwitch({ store }) {
  const { model, chat, writing } = store.asked;
  if (!modelOf(model).can.chats) return null;
  return html`<${Toggle} name=${say("text.template")} title=${say("text.template.about")} on=${chat}
    onChange=${(/** @type {boolean} */ on) => store.ask(chatting(writing, on))} />`;
}

/** Controls for the toolbar of a model that writes, while it is in a conversation. @param {{store: Exploring}} props */
export function ChatControls({ store }) {
  const { chat, writing } = store.asked;
  const [opened, setOpened] = useState(false);
  if (!chat) return null;
  const { system, earlier } = chat;
  const open = opened || Boolean(chat.system);
  function toggleSystem() {
    setOpened(!open);
    if (system) store.ask({ chat: { earlier, system: "" } });
  }
  /** @param {string} text @param {boolean} submitted */
  function onSystem(text, submitted) {
    setOpened(true);
    store[submitted ? "ask" : "draft"]({ chat: { earlier, system: text } });
  }
  /** @param {number} kept how many of the earlier messages stay */
  const backTo = (kept) =>
    store.ask({
      text: earlier[kept].content,
      chat: { system, earlier: earlier.slice(0, kept) },
      writing: unstopped(writing),
    });
  const box = html`
    <div class="system-message">
      <${TextBox} name=${say("text.system")} placeholder=${say("text.system.placeholder")} value=${system} lines
        submit=${say("target.use")} onText=${onSystem} />
    </div>`;
  const lastAsked = earlier.findLastIndex(({ role }) => role === "user");
  return html`
    <${Button} aria-expanded=${open} onClick=${toggleSystem}>${say("text.system")}<//>
    ${lastAsked >= 0 && html`<${Button} onClick=${() => backTo(lastAsked)}>${say("text.turn_back")}<//>`}
    ${lastAsked > 0 && html`<${Button} onClick=${() => backTo(0)}>${say("text.first_turn")}<//>`}
    <${Slider} name=${say("text.length")} stops=${LENGTHS} value=${writing.new_tokens}
      onChange=${(/** @type {number} */ new_tokens) => store.ask({ writing: { ...writing, new_tokens } })} />
    ${open && box}`;
}

/** The reply on show becomes part of the conversation. @param {{store: Exploring, question: Input, run: TextRun}} props */
export function NextMessage({ store, question: { chat, text, writing }, run }) {
  const [typed, setTyped] = useState("");
  /** @param {string} next @param {boolean} submitted */
  function onText(next, submitted) {
    const sent = submitted && chat && next.trim() && store.reply.current;
    setTyped(sent ? "" : next);
    if (!sent) return;
    const earlier = chat.earlier.concat({ role: "user", content: text }, { role: "assistant", content: run.reply });
    store.ask({ text: next, chat: { ...chat, earlier }, writing: unstopped(writing) });
  }
  return html`<${TextBox} name=${say("text.next")} value=${typed} lines submit=${say("text.send")} onText=${onText} />`;
}
