/** The lesson that a student is in: which step, how far through it, and what they predicted. */
/** @import { LessonPlace, OpenedLesson } from "../core/api.js" */
import { same } from "../core/arrays.js";
import { remember, remembered } from "../core/memory.js";
import { ask } from "../core/server.js";
import { signal } from "../vendor/preact.js";
import { agreeTo, needsOf } from "../widgets/downloads.js";
import { report } from "./status.js";
import { show } from "./tabs.js";

/** @typedef {{lesson: OpenedLesson, index: number, stage: "predict" | "do" | "explain", chosen: number | null}} Progress */

/** Null while no lesson is open. */
export const progress = signal(/** @type {Progress | null} */ (null));
/** Counts the lessons that were asked for, so that a late reply does not replace a newer one. */
let asked = 0;

/** Returns the step as a link and a vote name it. A teacher's draft has no id, and so no place. @returns {LessonPlace | null} */
export const lessonPlace = () =>
  progress.value?.lesson.id ? { id: progress.value.lesson.id, step: progress.value.index } : null;

/** A remembered prediction holds only for the same step, with as many choices. @param {OpenedLesson} lesson @param {number} index */
const stepKey = (lesson, index) => [lesson.id, index, lesson.steps[index].choices.length];

/** @param {Progress} next */
export function advance(next) {
  const { lesson, index, stage, chosen } = next;
  progress.value = next;
  remember("lesson.progress", JSON.stringify([stepKey(lesson, index), { stage, chosen }]));
}

/** Opens a step and the view that it starts on. @param {OpenedLesson} lesson @param {number} index */
export function goToStep(lesson, index) {
  advance({ lesson, index, stage: "predict", chosen: null });
  show(lesson.steps[index].show);
}

export function closeLesson() {
  asked++;
  progress.value = null;
}

/** Returns null if the lesson cannot be had, and says why, or if another has been asked for since. @param {string} id */
async function fetched(id, again = false) {
  const own = ++asked;
  const open = progress.value?.lesson;
  const result = open?.id === id && !again ? { data: open } : await ask("lesson", { id });
  if (own !== asked) return null;
  const needs = "data" in result && needsOf(result.data.models);
  if ("error" in result) report(result.error);
  else if (needs && !needs.met) report(needs.text);
  else return result.data;
  return null;
}

/** Whoever calls this has told the user what the lesson downloads. @param {string} id */
export async function startLesson(id) {
  const lesson = await fetched(id);
  if (!lesson) return;
  agreeTo(lesson.models);
  goToStep(lesson, 0);
}

/**
 * Opens the step of a link, which brings its own view. After a reload, the step is as far on as it was. With `again`, a
 * step that is open already is fetched too, as it must be in a new language. @param {LessonPlace | null} place
 */
export async function resumeLesson(place, again = false) {
  if (!place) return closeLesson();
  if (!again && same(place, lessonPlace())) return;
  const lesson = await fetched(place.id, again);
  if (!lesson) return;
  const index = Math.min(place.step ?? 0, lesson.steps.length - 1);
  const [where, answered] = JSON.parse(remembered("lesson.progress") ?? "[]");
  advance({ lesson, index, stage: "predict", chosen: null, ...(same(where, stepKey(lesson, index)) && answered) });
}
