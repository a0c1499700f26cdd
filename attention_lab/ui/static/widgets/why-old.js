/** Marks an answer as old, and says why. */
/** @import { Inquiry } from "../core/inquiry.js" */
/** @import { Reply } from "../core/types.js" */

import { h, showIf } from "../core/dom.js";
import { classes } from "../core/hooks.js";
import { say } from "../core/settings.js";
import { html } from "../vendor/preact.js";
import { Button, button } from "./controls.js";

/** Milliseconds for which an answer may be awaited before the old one fades. */
const PATIENCE = 400;

/**
 * `owner` gets the Inquiry's state as data-state, which fades everything of the class "drawn" inside it, and the class
 * "ready" once there is an answer.
 * @template {object} Asked @template Data @param {HTMLElement} owner @param {Inquiry<Asked, Data>} inquiry
 */
export function whyOld(owner, inquiry) {
  const [alert, note] = [h("p.alert", { role: "alert" }), h("p.note")];
  const again = button(say("again"), () => inquiry.ask(), "small");
  const element = h(".why-old", { hidden: true }, h("div", alert, note, again));
  let waiting = 0;
  inquiry.watch(() => {
    const { state, failure, shown } = inquiry;
    const old = !["idle", "current"].includes(state);
    const message = (old && state !== "typed" && failure?.error) || "";
    if (owner.dataset.state !== state) {
      owner.dataset.state = state;
      owner.classList.remove("slow");
      clearTimeout(waiting);
      if (state === "working") waiting = setTimeout(() => owner.classList.add("slow"), PATIENCE);
    }
    owner.ariaBusy = String(state === "working");
    owner.classList.toggle("ready", shown !== null);
    owner.classList.toggle("failing", Boolean(message));
    element.classList.toggle("failed", Boolean(message));
    element.classList.toggle("working", state === "working" && !message);
    if (alert.textContent !== message) alert.textContent = message;
    note.textContent = !old || (message && !shown) ? "" : say(message ? "old.failed" : `old.${state}`);
    showIf(old, element);
    showIf(state === "refused" && Boolean(failure?.again), again);
  });
  return { element };
}

// COMPONENTS

/**
 * Properties for the element around an answer. They fade everything of the class "drawn" inside it while it is old.
 * @param {Reply} reply @param {unknown[]} names its own classes
 */
export const marked = ({ state, question, failure, slow }, ...names) => ({
  class: classes(...names, question && "ready", slow && "slow", failure && "failing"),
  "data-state": state,
  "aria-busy": state === "working",
});

/** Says why an answer is old. A `floating` one lies over it, so that nothing moves. @param {{reply: Reply, floating?: boolean}} props */
export function WhyOld({ reply: { state, question, failure, retry }, floating }) {
  const old = !["idle", "current"].includes(state);
  const notice = html`
    <div class=${classes("why-old", failure ? "failed" : state === "working" && "working")} hidden=${!old}>
      <div>
        <p class="alert" role="alert">${failure?.error}</p>
        <p class="note">${old && (failure ? question && say("old.failed") : say(`old.${state}`))}</p>
        ${state === "refused" && failure?.again && html`<${Button} class="small" onClick=${retry}>${say("again")}<//>`}
      </div>
    </div>`;
  return floating ? html`<div class="floating">${notice}</div>` : notice;
}
