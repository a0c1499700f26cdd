/** A lesson's step, above the live tab that it has set up: predict, do, and read why. */
/** @import { LinkState } from "../core/api.js" */
/** @import { Lesson, Progress } from "./lesson.js" */
/** @import { ComponentChildren } from "../vendor/preact.js" */
import { useElement } from "../core/hooks.js";
import { remember } from "../core/memory.js";
import { say, settings } from "../core/settings.js";
import { html, useLayoutEffect } from "../vendor/preact.js";
import { Button } from "../widgets/controls.js";
import { needsOf } from "../widgets/lesson-needs.js";
import { Explained } from "../widgets/terms.js";
import { Votes } from "./tally.js";

/** @typedef {{lesson: Lesson, progress: Progress, onFinish: () => void}} StepProps */

/**
 * A button that the next one will appear in place of, so the second click of a double click must not count.
 * @param {{act: () => void, class?: string, children: ComponentChildren}} props
 */
const Onward = ({ act, ...rest }) =>
  html`<${Button} ...${rest} onClick=${(/** @type {MouseEvent} */ { detail }) => detail > 1 || act()} />`;

/** What follows an explanation: the next step, or the next lesson with any download that it needs. @param {StepProps} props */
function WayOn({ lesson, progress: { lesson: opened, index }, onFinish }) {
  if (index < opened.steps.length - 1)
    return html`<${Onward} class="primary" act=${() => lesson.go(opened, index + 1)}>${say("lesson.next")}<//>`;
  const next = opened.id ? settings.lessons[settings.lessons.findIndex(({ id }) => id === opened.id) + 1] : undefined;
  const needs = next && needsOf(next.models);
  const offered = next && needs?.met !== false;
  /** @param {() => void} then */
  const finishing = (then) => () => {
    if (opened.id) remember(`lesson.${opened.id}`, "done");
    then();
  };
  return html`
    ${offered && needs && html`<span class="note">${say("lesson.next_needs", { needs: needs.text })}</span>`}
    ${offered && html`<${Onward} class="primary" act=${finishing(() => lesson.start(next.id))}>${say("lesson.next_lesson")}<//>`}
    ${(!offered || needs) && html`<${Onward} class=${!offered && "primary"} act=${finishing(onFinish)}>${say("lesson.finish")}<//>`}`;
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

/** @param {StepProps} props */
function Step(props) {
  const [{ lesson, progress }, element] = [props, useElement()];
  const { lesson: opened, index, stage, chosen } = progress;
  const { choices, answer, done } = opened.steps[index];
  // The button that was pressed is gone, and a phone that follows the teacher may be anywhere on the page.
  useLayoutEffect(() => element.current.focus({ preventScroll: true }), [opened, index, stage]);
  useLayoutEffect(() => scrollTo({ top: 0 }), [opened, index]);

  /** On a phone the panel scrolls with the page, and what changes is below the fold. @param {LinkState} view */
  function showMe(view) {
    lesson.show(view);
    if (getComputedStyle(element.current).position === "static") element.current.nextElementSibling?.scrollIntoView();
  }

  const actions = {
    predict: null,
    do: html`
      ${done && html`<${Onward} act=${() => showMe(done)}>${say("lesson.show")}<//>`}
      <${Onward} class="primary" act=${lesson.explain}>${say("lesson.why")}<//>`,
    explain: html`<${WayOn} ...${props} />`,
  }[stage];
  return html`
    <section ref=${element} class="view card lesson" tabindex="-1" aria-label=${say("lesson")}>
      <div class="heading">
        <h2>${opened.title}<span class="tag">${say("lesson.step", { step: index + 1, steps: opened.steps.length })}</span></h2>
        ${index > 0 && html`<${Onward} class="small" act=${() => lesson.go(opened, index - 1)}>${say("lesson.back")}<//>`}
        <${Button} class="small" onClick=${lesson.close}>${say("lesson.close")}<//>
      </div>
      <div class="lesson-body">
        <p aria-live="polite"><span class="stage" data-stage=${stage}>${say(`lesson.${stage}`)}</span> ${textOf(progress)}</p>
        ${actions && html`<div class="row">${actions}</div>`}
        <${Votes} place=${lesson.place()} choices=${choices} right=${stage === "explain" ? answer : null} chosen=${chosen}
          onChoose=${lesson.choose} />
      </div>
    </section>`;
}

/** `onList` opens the list of lessons. @param {{lesson: Lesson, onList: () => void}} props */
export function LessonPanel({ lesson, onList }) {
  const { progress } = lesson;
  function finish() {
    lesson.close();
    if (progress?.lesson.id) onList();
  }
  return progress && html`<${Step} lesson=${lesson} progress=${progress} onFinish=${finish} />`;
}
