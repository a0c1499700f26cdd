/** Lessons: the course, or one lesson's handout. A lesson itself runs above the other tabs. */
/** @import { LessonSummary } from "../../core/api.js" */
/** @import { ShellProps } from "../../shell/tabs.js" */
import { grouped } from "../../core/arrays.js";
import { remembered } from "../../core/memory.js";
import { say, settings } from "../../core/settings.js";
import { html } from "../../vendor/preact.js";
import { Button } from "../../widgets/controls.js";
import { needsOf } from "../../widgets/lesson-needs.js";
import { TabPanel } from "../../widgets/sections.js";
import { Handout } from "./handout.js";

/** @param {{lesson: LessonSummary, tab: ShellProps}} props */
function Card({ lesson, tab }) {
  const [{ id, title, about, minutes }, needs] = [lesson, needsOf(lesson.models)];
  const done = remembered(`lesson.${id}`) && html`<span class="tag">${say("lessons.done")}</span>`;
  return html`
    <li>
      <button type="button" class="card" onClick=${() => tab.startLesson(id)}>
        <span class="count">${settings.lessons.indexOf(lesson) + 1}</span>
        <b>${title}</b>
        <span>${about}${needs && html`<span class=${needs.met ? "needs" : "needs notice"}>${needs.text}</span>`}</span>
        <span class="note">${say("lessons.minutes", { minutes })}${done}</span>
      </button>
      <${Button} class="small" aria-label=${say("handout.of", { title })} onClick=${() => (tab.page.handout = id)}>
        ${say("handout")}
      <//>
    </li>`;
}

/** @param {{tab: ShellProps}} props */
function Course({ tab }) {
  /** @param {LessonSummary[]} lessons */
  const part = (lessons) => html`
    <h2>${say(`course.${lessons[0].part}`)}</h2>
    <ol class="lesson-list">${lessons.map((lesson) => html`<${Card} lesson=${lesson} tab=${tab} />`)}</ol>`;
  return html`
    <div class="course">
      <div class="heading">
        <p class="guide">${say("lessons.about")}</p>
        <${Button} onClick=${tab.editLesson}>${say("editor")}<//>
      </div>
      ${grouped(settings.lessons, (lesson) => lesson.part).map(part)}
    </div>`;
}

/** @param {ShellProps} tab */
export function View(tab) {
  const id = tab.active && tab.page.handout;
  return html`
    <${TabPanel} tab=${tab}>${id ? html`<${Handout} key=${id} id=${id} tab=${tab} />` : html`<${Course} tab=${tab} />`}<//>`;
}
