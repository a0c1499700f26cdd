/** Why scores are divided by √d_k. */
import { useAnswer } from "../../core/asking.js";
import { say } from "../../core/settings.js";
import { html } from "../../vendor/preact.js";
import { Chart } from "../../widgets/plot.js";
import { Explained } from "../../widgets/terms.js";
import { marked, WhyOld } from "../../widgets/why-old.js";

export function Scaling() {
  const reply = useAnswer("scaling", {});
  const about = reply.answer ? say("scaling.about", { keys: reply.answer.keys }) : "";
  const parts = Object.entries(reply.answer?.figures ?? {}).map(
    ([name, figure]) => html`<div class="part">
      <h4>${say(`scaling.${name}`)}</h4>
      <${Chart} name=${say(`scaling.${name}`)} figure=${figure} details=${[about]} height=${330} />
      <p class="note">${say(`scaling.${name}.about`)}</p>
    </div>`,
  );
  return html`<section ...${marked(reply, "card", "scaling")}>
    <h2>${say("scaling.title")}</h2>
    <p><${Explained} text=${about} /></p>
    <${WhyOld} reply=${reply} />
    <div class="parts">${parts}</div>
  </section>`;
}
