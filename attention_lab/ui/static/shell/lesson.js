/** The lesson that a student is in: which step, how far through it, and what they predicted. */
/** @import { LessonPlace, LinkState, OpenedLesson } from "../core/api.js" */
import { same } from "../core/arrays.js";
import { remember, remembered } from "../core/memory.js";
import { ask } from "../core/server.js";
import { signal } from "../vendor/preact.js";
import { needsOf } from "../widgets/lesson-needs.js";

/** @typedef {{stage: "predict" | "do" | "explain", chosen: number | null}} Answered */
/** @typedef {{lesson: OpenedLesson, index: number} & Answered} Progress */

/** @type {Answered} */
const UNANSWERED = { stage: "predict", chosen: null };

export class Lesson {
  #progress = signal(/** @type {Progress | null} */ (null));
  /** Counts the lessons that were asked for, so that a late reply does not replace a newer one. */
  #asked = 0;

  /** @param {(state: LinkState) => void} show opens a view @param {(text: string) => void} report tells of a failure */
  constructor(show, report) {
    this.show = show;
    this.report = report;
  }

  /** Null while no lesson is open. */
  get progress() {
    return this.#progress.value;
  }

  /** The step as a link and a vote name it. A teacher's draft has no id, and so no place. @returns {LessonPlace | null} */
  place = () => (this.progress?.lesson.id ? { id: this.progress.lesson.id, step: this.progress.index } : null);

  /** @param {string} id */
  start = async (id) => {
    const lesson = await this.#fetched(id);
    if (lesson) this.go(lesson, 0);
  };

  /** Opens a step and the view that it starts on. @param {OpenedLesson} lesson @param {number} index */
  go(lesson, index) {
    this.#set({ lesson, index, ...UNANSWERED });
    this.show(lesson.steps[index].show);
  }

  /**
   * Opens the step of a link, which brings its own view. After a reload, the step is as far on as it was.
   * @param {LessonPlace | null} place
   */
  async resume(place) {
    if (!place) return this.close();
    if (same(place, this.place())) return;
    const lesson = await this.#fetched(place.id);
    if (!lesson) return;
    const index = Math.min(place.step ?? 0, lesson.steps.length - 1);
    const [where, answered] = JSON.parse(remembered("lesson.progress") ?? "[]");
    const known = same(where, [lesson.id, index, lesson.steps[index].choices.length]);
    this.#set({ lesson, index, ...(known ? answered : UNANSWERED) });
  }

  /** Null takes the prediction back, as when the teacher has deleted the votes. @param {number | null} chosen */
  choose = (chosen) => {
    const stage = chosen === null ? "predict" : this.progress?.stage === "explain" ? "explain" : "do";
    if (this.progress) this.#set({ ...this.progress, stage, chosen });
  };

  explain = () => this.progress && this.#set({ ...this.progress, stage: "explain" });

  close = () => {
    this.#asked++;
    this.#progress.value = null;
  };

  /** @param {Progress} progress */
  #set(progress) {
    const { lesson, index, stage, chosen } = progress;
    this.#progress.value = progress;
    const where = [lesson.id, index, lesson.steps[index].choices.length];
    remember("lesson.progress", JSON.stringify([where, { stage, chosen }]));
  }

  /** @param {string} id */
  async #fetched(id) {
    const own = ++this.#asked;
    const result = this.progress?.lesson.id === id ? { data: this.progress.lesson } : await ask("lesson", { id });
    if (own !== this.#asked) return null;
    const needs = "data" in result && needsOf(result.data.models);
    if ("error" in result) this.report(result.error);
    else if (needs && !needs.met) this.report(needs.text);
    else return result.data;
    return null;
  }
}
