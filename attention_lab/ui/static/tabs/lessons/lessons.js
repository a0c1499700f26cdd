/** Lessons: the course, or one lesson's handout. A lesson itself runs above the other tabs. */
/** @import { LessonSummary } from "../../core/api.js" */
/** @import { ShellProps } from "../../shell/tabs.js" */
import { grouped } from "../../core/arrays.js";
import { useAnswer } from "../../core/asking.js";
import { remembered } from "../../core/memory.js";
import { say, settings } from "../../core/settings.js";
import { html } from "../../vendor/preact.js";
import { Button } from "../../widgets/controls.js";
import { needsOf } from "../../widgets/downloads.js";
import { TabPanel } from "../../widgets/sections.js";
import { Handout } from "./handout.js";

/** @param {LessonSummary & {number: number, tab: ShellProps}} props */
function Card({ id, title, about, minutes, models, number, tab }) {
  const needs = needsOf(models);
  const done = remembered(`lesson.${id}`) && html`<span class="tag">${say("lessons.done")}</span>`;
  return html`
    <li>
      <button type="button" class="card" onClick=${() => tab.startLesson(id)}>
        <span class="count">${number}</span>
        <b>${title}</b>
        <span>${about}${needs && html`<span class=${needs.met ? "needs" : "needs notice"}>${needs.text}</span>`}</span>
        <span class="note">${say("lessons.minutes", { minutes })}${done}</span>
      </button>
      <${Button} class="small" aria-label=${say("handout.of", { title })} onClick=${() => (tab.page.handout = id)}>
        ${say("handout")}
      <//>
    </li>`;
}

/** The list is asked for each time, since the teacher may have added a lesson. @param {{tab: ShellProps}} props */
function Course({ tab }) {
  const { lessons } = useAnswer("course", {}).answer ?? settings;
  /** @param {LessonSummary[]} some */
  const part = (some) => html`
    <h2>${say(`course.${some[0].part}`)}</h2>
    <ol class="lesson-list">${some.map((lesson) => html`<${Card} ...${lesson} number=${lessons.indexOf(lesson) + 1} tab=${tab} />`)}</ol>`;
  return html`
    <div class="course">
      <div class="heading">
        <p class="guide">${say("lessons.about")}</p>
        <${Button} onClick=${tab.editLesson}>${say("editor")}<//>
      </div>
      ${grouped(lessons, (lesson) => lesson.part).map(part)}
    </div>`;
}

/** @param {ShellProps} tab */
export function View(tab) {
  const id = tab.page.handout;
  const shown = id ? html`<${Handout} key=${id} id=${id} tab=${tab} />` : html`<${Course} tab=${tab} />`;
  return html`<${TabPanel} tab=${tab}>${tab.active && shown}<//>`;
}
