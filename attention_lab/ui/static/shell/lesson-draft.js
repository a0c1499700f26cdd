/** The lesson that a teacher is making. The browser keeps it after every change, in the format of a lesson's file. */
/** @import { LessonStep, LinkState, OpenedLesson } from "../core/api.js" */
import { remember, remembered } from "../core/memory.js";
import { say } from "../core/settings.js";
import { signal } from "../vendor/preact.js";

/** @typedef {Pick<OpenedLesson, "title" | "about" | "minutes" | "steps"> & {format_version: number}} LessonFile */
/**
 * @typedef {object} Kept
 * @property {LessonFile} file
 * @property {boolean} open whether the editor is on the page
 * @property {number} selected the step whose words are on show
 * @property {boolean} saved whether a file holds all of it
 */

/** @type {Kept} */
const EMPTY = {
  file: { format_version: 2, title: "", about: "", minutes: 5, steps: [] },
  open: false,
  selected: 0,
  saved: true,
};

/** @returns {Kept} */
const stored = () => JSON.parse(remembered("lesson.draft") ?? "null") ?? EMPTY;

export class Draft {
  #kept = signal(stored());

  constructor() {
    // Another tab of this browser may be editing too.
    addEventListener("storage", () => (this.#kept.value = stored()));
  }

  /** @returns {Kept} */
  get kept() {
    return this.#kept.value;
  }

  /** @param {Partial<Kept>} fields */
  set(fields) {
    this.#kept.value = { ...this.kept, ...fields };
    remember("lesson.draft", JSON.stringify(this.kept));
  }

  /** @param {Partial<LessonFile>} fields */
  change(fields, selected = this.kept.selected) {
    this.set({ file: { ...this.kept.file, ...fields }, selected, saved: false });
  }

  /** Changes the selected step. @param {Partial<LessonStep>} fields */
  changeStep(fields) {
    const { file, selected } = this.kept;
    this.change({ steps: file.steps.with(selected, { ...file.steps[selected], ...fields }) });
  }

  /** @param {LinkState} show the view that the new last step opens on */
  add(show) {
    const { steps } = this.kept.file;
    const step = { show, predict: "", choices: ["", ""], answer: -1, do: "", done: null, explain: "" };
    this.change({ steps: [...steps, step] }, steps.length);
  }

  /** Moves the selected step earlier or later. @param {-1 | 1} by */
  move(by) {
    const { file, selected } = this.kept;
    const steps = file.steps.toSpliced(selected, 1).toSpliced(selected + by, 0, file.steps[selected]);
    this.change({ steps }, selected + by);
  }

  removeStep() {
    const { file, selected } = this.kept;
    this.change({ steps: file.steps.toSpliced(selected, 1) }, Math.max(0, selected - 1));
  }

  /** The right answer stays with its choice. @param {number} index */
  removeChoice(index) {
    const { choices, answer } = this.kept.file.steps[this.kept.selected];
    this.changeStep({
      choices: choices.toSpliced(index, 1),
      answer: answer === index ? -1 : answer - Number(answer > index),
    });
  }

  /** Starts again, empty or from a lesson that was opened. @param {Omit<LessonFile, "format_version">} [lesson] */
  replace({ title, about, minutes, steps } = EMPTY.file) {
    this.set({ file: { ...EMPTY.file, title, about, minutes, steps }, selected: 0, saved: true });
  }

  /** Returns what must still be filled in before it is a lesson, or null. @returns {{text: string, step?: number} | null} */
  gap() {
    const { title, steps } = this.kept.file;
    if (!title.trim()) return { text: say("editor.no_title") };
    if (!steps.length) return { text: say("editor.no_steps") };
    for (const [step, { predict, choices, answer, do: action, explain }] of steps.entries()) {
      const blank = [predict, ...choices, action, explain].some((text) => !text.trim());
      if (blank || answer < 0)
        return { text: say(blank ? "editor.blank" : "editor.no_answer", { step: step + 1 }), step };
    }
    return null;
  }
}
