/** What lab.diagnose found wrong with a model that its author has wrapped, kept up to date as its file is saved. */
/** @import { ShownFinding, ShownGrid } from "../../core/api.js" */
import { useAnswer } from "../../core/asking.js";
import { classes } from "../../core/hooks.js";
import { modelOf, say, settings } from "../../core/settings.js";
import { html, useEffect } from "../../vendor/preact.js";
import { Button } from "../../widgets/controls.js";

const SAVE_POLL = 1000;

/** Returns the latest findings, or why there are none. A model from a file is asked about again and again. @param {string} model */
function useFindings(model) {
  const { answer, failure, state, refresh } = useAnswer("findings", { model });
  const { builds } = modelOf(model);
  const passing = failure?.lost || failure?.again;
  useEffect(() => {
    // The new model may have other layers, words and answers, and the link brings the rest back.
    if (answer && answer.builds !== builds) return location.reload();
    if (state === "working" || (builds === null && !passing)) return;
    const timer = setInterval(() => document.hidden || refresh(), SAVE_POLL);
    return () => clearInterval(timer);
  }, [state]);
  return failure && !passing ? failure : answer;
}

/** A table with one column shows its numbers. @param {{grid: ShownGrid}} props */
function Picture({ grid }) {
  const counts = grid.columns.length === 1;
  /** @param {number} row @param {number} column */
  function cell(row, column) {
    const value = grid.cells[row][column];
    const text = value === null ? "NaN" : String(Number.isInteger(value) ? value : +value.toPrecision(2));
    const shade = `${grid.shades[row][column] * (counts ? 25 : 100)}%`;
    return html`<td class=${classes(grid.marked[row][column] && "marked")} style=${{ "--shade": shade }} title=${text}
      aria-label=${text}>${(counts || value === null) && text}</td>`;
  }
  return html`
    <figure class="finding-picture">
      <table>
        ${!counts && html`<thead><tr><th />${grid.columns.map((name) => html`<th scope="col">${name}</th>`)}</tr></thead>`}
        <tbody>
          ${grid.rows.map((name, row) => html`<tr><th scope="row">${name}</th>${grid.columns.map((_, at) => cell(row, at))}</tr>`)}
        </tbody>
      </table>
      <figcaption class="note">${grid.caption}</figcaption>
    </figure>`;
}

/** @param {{finding: ShownFinding, startLesson: (id: string) => void}} props */
function Finding({ finding: { message, evidence, lesson, line, code, picture }, startLesson }) {
  const taught = settings.lessons.find(({ id }) => id === lesson);
  const toLesson =
    taught &&
    html`<${Button} class="textual" onClick=${() => startLesson(taught.id)}>${say("findings.lesson", taught)}<//>`;
  return html`
    <li>
      <div class="finding-words">
        <p>${message}</p>
        <p class="note">${evidence} ${toLesson}</p>
        ${line && html`<p class="finding-line"><span>${line}</span>${code}</p>`}
      </div>
      ${picture && html`<${Picture} grid=${picture} />`}
    </li>`;
}

/** @param {{model: string, startLesson: (id: string) => void}} props */
function Diagnosis({ model, startLesson }) {
  const found = useFindings(model);
  if (!found) return html`<p class="card findings clean note" aria-busy="true">${say("diagnosis.looking")}</p>`;
  const { findings, notes, old } = "error" in found ? { findings: [], notes: [found.error], old: null } : found;
  const title = findings.length ? say("findings.title", { count: findings.length }) : say("findings.none");
  return html`
    ${old && html`<p class="alert model-is-old" role="alert">${old}</p>`}
    <details class=${classes("card findings", !findings.length && "clean")} open>
      <summary><h3>${title}</h3></summary>
      <ul>${findings.map((finding) => html`<${Finding} finding=${finding} startLesson=${startLesson} />`)}</ul>
      ${notes.map((note) => html`<p class="note">${note}</p>`)}
    </details>`;
}

/** @param {{model: string, startLesson: (id: string) => void}} props */
export const Findings = ({ model, startLesson }) =>
  modelOf(model).can.diagnosable && html`<${Diagnosis} key=${model} model=${model} startLesson=${startLesson} />`;
