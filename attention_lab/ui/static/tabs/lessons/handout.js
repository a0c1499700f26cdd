/** A lesson on paper: its questions first, and its answers from a new page. Each picture is the real tab, live. */
/** @import { LessonStep, LinkState, OpenedLesson } from "../../core/api.js" */
/** @import { LoadedTab, ShellProps } from "../../shell/tabs.js" */
import { same } from "../../core/arrays.js";
import { useAnswer } from "../../core/asking.js";
import { useElement } from "../../core/hooks.js";
import { say } from "../../core/settings.js";
import { html, useLayoutEffect, useState } from "../../vendor/preact.js";
import { Button, Toggle } from "../../widgets/controls.js";
import { Consent } from "../../widgets/downloads.js";
import { marked, WhyOld } from "../../widgets/why-old.js";

/** The stylesheet keeps a tab's results, and hides its controls. @param {{state: LinkState, tab: ShellProps}} props */
function Picture({ state, tab }) {
  const [loaded, setLoaded] = useState(/** @type {LoadedTab | null} */ (null));
  const [error, setError] = useState("");
  useLayoutEffect(() => void tab.loadTab(state).then(setLoaded, () => setError(say("tab.not_loaded"))), []);
  // A tab whose scene is refused goes on to another, which must not be printed in its place.
  if (error) return html`<p class="alert">${say("handout.no_picture", { error })}</p>`;
  return html`
    <div class="printed" inert aria-busy=${!loaded} data-side=${state.page.side}>
      ${loaded && html`<${loaded.View} ...${loaded.props} report=${setError} active />`}
    </div>`;
}

/** @param {"predict" | "do" | "explain"} stage @param {LessonStep} step */
const paragraph = (stage, step) => html`<p><b>${say(`lesson.${stage}`)}.</b> ${step[stage]}</p>`;

/** @param {{lesson: OpenedLesson, answers: boolean, tab: ShellProps}} props */
function Pages({ lesson: { title, about, steps }, answers, tab }) {
  /** @param {LessonStep} step @param {number} index */
  const question = (step, index) => html`
    <section>
      <h3>${say("handout.step", { step: index + 1 })}</h3>
      ${paragraph("predict", step)}
      ${!same(step.show, steps[index - 1]?.show) && html`<${Picture} state=${step.show} tab=${tab} />`}
      <ul>${step.choices.map((choice) => html`<li>${choice}</li>`)}</ul>
      ${paragraph("do", step)}
    </section>`;
  /** @param {LessonStep} step @param {number} index */
  const solution = (step, index) => html`
    <section>
      <h3>${say("handout.step", { step: index + 1 })}: ${step.choices[step.answer]}</h3>
      ${paragraph("explain", step)}
      ${step.done && !same(step.done, steps[index - 1]?.done) && html`<${Picture} state=${step.done} tab=${tab} />`}
    </section>`;
  return html`
    <div class="questions"><h2>${title}</h2><p class="note">${about}</p>${steps.map(question)}</div>
    <div class="answers" hidden=${!answers}><h2>${title}: ${say("handout.answers")}</h2>${steps.map(solution)}</div>`;
}

/** @param {{id: string, tab: ShellProps}} props */
export function Handout({ id, tab }) {
  const reply = useAnswer("lesson", { id });
  const [answers, setAnswers] = useState(true);
  const element = useElement();
  const close = () => (tab.page.handout = undefined);
  useLayoutEffect(() => {
    // Paper is white.
    const wasDark = document.body.classList.contains("dark");
    document.body.classList.remove("dark");
    // A class, since after one print a :has() on the page would restyle all of it at every change.
    document.body.classList.add("with-handout");
    element.current.focus();
    scrollTo({ top: 0 });
    return () => {
      document.body.classList.remove("with-handout");
      if (wasDark) document.body.classList.add("dark");
    };
  }, []);
  return html`
    <article ref=${element} ...${marked(reply, "handout")} tabindex="-1"
      onKeyDown=${(/** @type {KeyboardEvent} */ { key }) => key === "Escape" && close()}>
      <div class="row handout-tools">
        <${Button} class="primary" onClick=${() => print()}>${say("handout.print")}<//>
        <${Toggle} name=${say("handout.with_answers")} on=${answers} onChange=${setAnswers} />
        <span class="note">${say("handout.drawing")}</span>
        <${Button} onClick=${close}>${say("close")}<//>
      </div>
      <${WhyOld} reply=${reply} />
      ${reply.answer && html`<${Consent} models=${reply.answer.models}><${Pages} lesson=${reply.answer} answers=${answers} tab=${tab} /><//>`}
    </article>`;
}
