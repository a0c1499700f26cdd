/** A lesson's step, above the live tab that it has set up: predict, do, and read why. */
/** @import { LinkState } from "../core/api.js" */
/** @import { Progress } from "./lesson.js" */
import { useElement } from "../core/hooks.js";
import { remember } from "../core/memory.js";
import { say, settings } from "../core/settings.js";
import { html, useLayoutEffect } from "../vendor/preact.js";
import { Button } from "../widgets/controls.js";
import { needsOf } from "../widgets/downloads.js";
import { Onward } from "../widgets/playing.js";
import { Explained } from "../widgets/terms.js";
import { advance, closeLesson, goToStep, progress, startLesson } from "./lesson.js";
import { show } from "./tabs.js";
import { Votes } from "./tally.js";

/** What follows an explanation: the next step, or the next lesson with any download that it needs. @param {Progress} progress */
function WayOn({ lesson, index }) {
  if (index < lesson.steps.length - 1)
    return html`<${Onward} class="primary" act=${() => goToStep(lesson, index + 1)}>${say("lesson.next")}<//>`;
  const next = settings.lessons.find((_, number) => settings.lessons[number - 1]?.id === lesson.id);
  const needs = next && needsOf(next.models);
  const offered = next && needs?.met !== false;
  /** A teacher's draft leads back to its editor. @param {string} [then] the lesson to go on with */
  function finish(then) {
    if (lesson.id) remember(`lesson.${lesson.id}`, "done");
    if (then) return startLesson(then);
    closeLesson();
    if (lesson.id) show({ tab: "lessons" });
  }
  return html`
    ${offered && needs && html`<span class="note">${say("lesson.next_needs", { needs: needs.text })}</span>`}
    ${offered && html`<${Onward} class="primary" act=${() => finish(next.id)}>${say("lesson.next_lesson")}<//>`}
    ${(!offered || needs) && html`<${Onward} class=${!offered && "primary"} act=${finish}>${say("lesson.finish")}<//>`}`;
}

/** @param {Progress} progress */
function textOf({ lesson, index, stage, chosen }) {
  const { choices, answer, ...texts } = lesson.steps[index];
  if (stage === "do") return texts.do;
  const verdict =
    chosen !== null &&
    say(chosen === answer ? "lesson.right" : "lesson.wrong", { chosen: choices[chosen], answer: choices[answer] });
  return html`${stage === "explain" && html`<b>${verdict}</b>${" "}`}<${Explained} text=${texts[stage]} />`;
}

/** @param {Progress} now */
function Step(now) {
  const { lesson, index, stage } = now;
  const { done } = lesson.steps[index];
  const element = useElement();
  // The button that was pressed is gone, and a phone that follows the teacher may be anywhere on the page.
  useLayoutEffect(() => element.current.focus({ preventScroll: true }), [lesson.id, index, stage]);
  useLayoutEffect(() => scrollTo({ top: 0 }), [lesson.id, index]);

  /** On a phone the panel scrolls with the page, and what changes is below the fold. @param {LinkState} view */
  function showMe(view) {
    show(view);
    if (getComputedStyle(element.current).position === "static") element.current.nextElementSibling?.scrollIntoView();
  }

  const doing = html`
    ${done && html`<${Onward} act=${() => showMe(done)}>${say("lesson.show")}<//>`}
    <${Onward} class="primary" act=${() => advance({ ...now, stage: "explain" })}>${say("lesson.why")}<//>`;
  return html`
    <section ref=${element} class="view card lesson" tabindex="-1" aria-label=${say("lesson")}>
      <div class="heading">
        <h2>${lesson.title}<span class="tag">${say("lesson.step", { step: index + 1, steps: lesson.steps.length })}</span></h2>
        ${index > 0 && html`<${Onward} class="small" act=${() => goToStep(lesson, index - 1)}>${say("lesson.back")}<//>`}
        <${Button} class="small" onClick=${closeLesson}>${say("lesson.close")}<//>
      </div>
      <div class="lesson-body">
        <p aria-live="polite"><span class="stage" data-stage=${stage}>${say(`lesson.${stage}`)}</span> ${textOf(now)}</p>
        ${stage !== "predict" && html`<div class="row">${stage === "do" ? doing : html`<${WayOn} ...${now} />`}</div>`}
        <${Votes} ...${now} />
      </div>
    </section>`;
}

export const LessonPanel = () => progress.value && html`<${Step} ...${progress.value} />`;
