/** The lesson that a teacher is making. The browser keeps it after every change, in the format of a lesson's file. */
/** @import { LessonStep, OpenedLesson } from "../core/api.js" */
import { remember, remembered } from "../core/memory.js";
import { say } from "../core/settings.js";
import { signal } from "../vendor/preact.js";

/** @typedef {Pick<OpenedLesson, "title" | "about" | "minutes" | "steps">} LessonFile */

/** `open` is whether the editor is on the page, `selected` the step on show, and `saved` whether a file holds all of it. */
const EMPTY = {
  file: { format_version: 2, title: "", about: "", minutes: 5, steps: /** @type {LessonStep[]} */ ([]) },
  open: false,
  selected: 0,
  saved: true,
};

export const draft = signal(EMPTY);

export function readDraft() {
  draft.value = JSON.parse(remembered("lesson.draft") ?? "null") ?? EMPTY;
}

// Another tab of this browser may be editing too.
addEventListener("storage", readDraft);

/** @param {Partial<typeof EMPTY>} fields */
export function keep(fields) {
  draft.value = { ...draft.value, ...fields };
  remember("lesson.draft", JSON.stringify(draft.value));
}

/** @param {Partial<LessonFile>} fields */
export const change = (fields, selected = draft.value.selected) =>
  keep({ file: { ...draft.value.file, ...fields }, selected, saved: false });

/** Changes the selected step. @param {Partial<LessonStep>} fields */
export function changeStep(fields) {
  const { file, selected } = draft.value;
  change({ steps: file.steps.with(selected, { ...file.steps[selected], ...fields }) });
}

/** Starts again, empty or from a lesson that was opened. @param {LessonFile} [lesson] */
export const replace = ({ title, about, minutes, steps } = EMPTY.file) =>
  keep({ file: { ...EMPTY.file, title, about, minutes, steps }, selected: 0, saved: true });

/** Returns what must still be filled in before it is a lesson, or null. @param {LessonFile} file @returns {{text: string, step?: number} | null} */
export function gapIn({ title, steps }) {
  if (!title.trim()) return { text: say("editor.no_title") };
  if (!steps.length) return { text: say("editor.no_steps") };
  for (const [step, { predict, choices, answer, do: action, explain }] of steps.entries()) {
    const blank = [predict, ...choices, action, explain].some((text) => !text.trim());
    if (blank || answer < 0)
      return { text: say(blank ? "editor.blank" : "editor.no_answer", { step: step + 1 }), step };
  }
  return null;
}
