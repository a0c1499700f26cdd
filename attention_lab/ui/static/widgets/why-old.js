/** Marks an answer as old, and says why. */
/** @import { Reply } from "../core/types.js" */
/** @import { ComponentChildren } from "../vendor/preact.js" */

import { classes } from "../core/hooks.js";
import { say } from "../core/settings.js";
import { html } from "../vendor/preact.js";
import { Button } from "./controls.js";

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

/** The element around an answer, with the reason above it while it is old. @param {{reply: Reply, class?: string, children: ComponentChildren}} props */
export const Awaited = ({ reply, class: style, children }) =>
  html`<div ...${marked(reply, style)}><${WhyOld} reply=${reply} />${children}</div>`;
