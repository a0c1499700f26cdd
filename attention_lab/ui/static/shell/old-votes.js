/** Joins the lesson panel to the room's element, until the room is a component and tally.js has Votes. */
/** @import { LessonPlace } from "../core/api.js" */
/** @import { Lesson } from "./lesson.js" */
import { Old } from "../core/dom.js";
import { effect, html, untracked } from "../vendor/preact.js";
import { Button } from "../widgets/controls.js";

/** @typedef {{onVote: (place: LessonPlace, choice: number) => void, onMove: () => void}} Listener */
/** @typedef {ReturnType<typeof forOldRoom>} LessonPanel */
/** @typedef {import("./lesson.js").Progress & {chosen: number}} Progress */

/** @type {{element: HTMLElement, listener: Listener} | null} */
let room = null;

/** @param {Lesson} lesson */
export const forOldRoom = (lesson) => ({
  place: lesson.place,
  progress: () => lesson.progress && { ...lesson.progress, chosen: lesson.progress.chosen ?? -1 },
  /** @param {HTMLElement} element @param {Listener} listener */
  attach(element, listener) {
    room = { element, listener };
    effect(() => void [lesson.progress, untracked(listener.onMove)]);
  },
});

/** @param {{place: LessonPlace | null, choices: string[], chosen: number | null, onChoose: (choice: number) => void}} props */
export function Votes({ place, choices, chosen, onChoose }) {
  /** @param {number} choice @returns {(event: MouseEvent) => void} */
  const choosing = (choice) => (event) => {
    if (event.detail > 1) return;
    if (place) room?.listener.onVote(place, choice);
    onChoose(choice);
  };
  const buttons = choices.map((text, at) => html`<${Button} class="choice" onClick=${choosing(at)}>${text}<//>`);
  return html`${chosen === null && html`<div class="row">${buttons}</div>`}${room && place && html`<${Old} of=${room} />`}`;
}
