/** Long work as it happens: how far the model has read, its reply as it grows, and the button that stops it. */
/** @import { Reply } from "../../../core/types.js" */
/** @import { Exploring } from "../types.js" */
import { useElement } from "../../../core/hooks.js";
import { ask } from "../../../core/server.js";
import { modelOf, say } from "../../../core/settings.js";
import { html, useLayoutEffect, useState } from "../../../vendor/preact.js";
import { Bar, Button } from "../../../widgets/controls.js";

/** In characters. */
const SHORT_TEXT = 200;

/** @param {{reply: Reply, name: string}} props */
export function Progress({ reply, name }) {
  const { done = 0, total = 1 } = reply.news.value.progress ?? {};
  return html`
    <div class="work-done" role="progressbar" aria-label=${name} aria-valuenow=${done} aria-valuemax=${total}>
      <span class="note">${name}</span><${Bar} share=${done / total} />
    </div>`;
}

/** Whether a reply is on its way that is worth watching. A short text's next token is not. @param {Exploring} store */
export const isWriting = ({ asked: { model, chat, text }, reply }) =>
  reply.slow && modelOf(model).can.continues && (chat !== null || text.length > SHORT_TEXT);

/** @param {{store: Exploring}} props */
export function BeingWritten({ store }) {
  const element = useElement();
  const { part } = store.reply.news.value;
  const [stopping, setStopping] = useState(false);
  useLayoutEffect(() => element.current.scrollIntoView({ block: "nearest" }), []);
  useLayoutEffect(() => element.current.querySelector("p")?.scrollTo(0, Number.MAX_SAFE_INTEGER), [part]);

  /** A stopped reply is the answer to a question that asks for only so many tokens, so a link gives the same one. */
  async function stop() {
    const { asked } = store;
    if (!part) return store.giveUp();
    setStopping(true);
    const result = await ask("stop_writing", asked);
    setStopping(false);
    const new_tokens = ("data" in result && result.data.tokens) || part.tokens;
    if (store.asked === asked && !store.reply.current) store.ask({ writing: { ...asked.writing, new_tokens } });
  }
  return html`
    <div ref=${element} class="pane being-written">
      ${part ? html`<p dir="auto">${part.reply}</p>` : html`<${Progress} reply=${store.reply} name=${say("text.reading")} />`}
      <${Button} class="accent" aria-disabled=${stopping} onClick=${stop}>${say("text.stop")}<//>
    </div>`;
}
