/** Keeps the browser's history, and so the address bar, in step with the view and the lesson. */
/** @import { State } from "./address.js" */
import { same } from "../core/arrays.js";
import { whenBack } from "../core/server.js";
import { say } from "../core/settings.js";
import { effect, signal } from "../vendor/preact.js";
import { linkTo, readAddress, takeKey, weightOf } from "./address.js";
import { lessonPlace, progress, resumeLesson } from "./lesson.js";
import { report } from "./status.js";
import { show, TABS, viewNow } from "./tabs.js";

const PAUSE = 60;

/** The element that the page is in. @type {HTMLElement} */
let frame;
const restoring = signal(true);
/** Whether the next view to be recorded is one that the history has already. */
let restored = true;
/** A sentence that is being typed is one entry of the history, not one for each letter. */
let typing = false;
let entryIsDraft = false;
let confirmed = false;

/** Returns all that a link holds, or null while the view is on its way. @returns {State | null} */
export function stateNow() {
  const view = restoring.value || !frame.isConnected ? null : viewNow();
  return view && { ...view, lesson: lessonPlace() };
}

/** Opens a view with its place in a lesson. @param {State} state */
export async function enter(state) {
  await resumeLesson(state.lesson ?? null);
  await show(state, progress.value?.lesson.models);
}

/** Opens what the address bar holds. @returns {Promise<void>} */
async function restore() {
  restoring.value = restored = true;
  const read = await readAddress();
  if ("error" in read && read.lost) return whenBack().then(restore);
  const state = ("data" in read && read.data) || { tab: TABS[0] };
  report("error" in read ? read.error : state.without_picture ? say("link.had_picture") : "");
  await enter(state);
  restoring.value = false;
}

/** Writes the view into the address bar. @returns {Promise<"scene" | "picture" | null>} what the link leaves out */
export async function record() {
  const state = stateNow();
  if (!state) return null;
  const { hash, leftOut } = await linkTo(state);
  if (!same(state, stateNow())) return record();
  const before = history.state;
  if (!same(before, state)) {
    const isNew = !restored && before?.tab && weightOf(before) !== weightOf(state) && !(typing && entryIsDraft);
    history[isNew ? "pushState" : "replaceState"](state, "", location.pathname + location.search + hash);
    entryIsDraft = typing;
  }
  if (confirmed) typing = entryIsDraft = confirmed = false;
  restored = false;
  return leftOut;
}

/** Resolves once the address's view is open. `root` has data-behind until the address bar has caught up. @param {HTMLElement} root */
export function keepHistory(root) {
  frame = root;
  let timer = 0;
  function recordSoon() {
    clearTimeout(timer);
    root.dataset.behind = "";
    const own = setTimeout(() => record().finally(() => own === timer && delete root.dataset.behind), PAUSE);
    timer = own;
  }
  /** @param {Event} event */
  function onInput({ target }) {
    typing = target instanceof Element && target.matches("input[type=text], textarea");
    confirmed = false;
  }
  /** Enter, or leaving the box, ends the draft, though its answer may be yet to come. */
  function confirm() {
    confirmed = true;
    recordSoon();
  }
  for (const type of ["submit", "focusout"]) root.addEventListener(type, confirm, true);
  root.addEventListener("input", onInput, true);
  window.onpopstate = () => (takeKey() ? location.reload() : restore());
  effect(() => {
    if (!root.isConnected) return;
    root.ariaBusy = String(restoring.value);
    stateNow();
    recordSoon();
  });
  return restore();
}
