/** What lab.diagnose found wrong with a model that its author has wrapped. */
/** @import { ShownFinding } from "../../core/api.js" */
import { classes } from "../../core/hooks.js";
import { modelOf, say, settings } from "../../core/settings.js";
import { html } from "../../vendor/preact.js";
import { Button } from "../../widgets/controls.js";

/** @param {{model: string, startLesson: (id: string) => void}} props */
export function Findings({ model, startLesson }) {
  const { findings, findings_note } = modelOf(model);
  if (!findings) return null;
  /** @param {ShownFinding} finding */
  function item({ message, evidence, lesson }) {
    const taught = settings.lessons.find(({ id }) => id === lesson);
    const toLesson =
      taught &&
      html`<${Button} class="textual" onClick=${() => startLesson(taught.id)}>${say("findings.lesson", taught)}<//>`;
    return html`<li><p>${message}</p><p class="note">${evidence} ${toLesson}</p></li>`;
  }
  return html`
    <details class=${classes("card findings", !findings.length && "clean")} open>
      <summary><h3>${findings.length ? say("findings.title", { count: findings.length }) : say("findings.none")}</h3></summary>
      <p class="note">${findings_note}</p>
      <ul>${findings.map(item)}</ul>
    </details>`;
}
