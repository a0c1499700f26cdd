/** Keeps the browser's history, and so the address bar, in step with the view. */
/** @import { State } from "./address.js" */
import { same } from "../core/arrays.js";
import { linkTo, weightOf } from "./address.js";

const PAUSE = 60;

/**
 * `root` has data-behind until the address bar has caught up.
 * @param {HTMLElement} root @param {() => State | null} stateNow null while the view is on its way
 */
export function recorder(root, stateNow) {
  let timer = 0;
  /** Whether the view is on its way to one that the history already has. */
  let restoring = true;
  /** A sentence that is being typed is one entry of the history, not one for each letter. */
  let [typing, entryIsDraft, confirmed] = [false, false, false];

  /** @returns {Promise<"scene" | "picture" | null>} what the link leaves out */
  async function record() {
    const state = root.isConnected && stateNow();
    if (!state) return null;
    const { hash, leftOut } = await linkTo(state);
    if (!root.isConnected || !same(state, stateNow())) return record();
    const before = history.state;
    if (!same(before, state)) {
      const isNew = !restoring && before?.tab && weightOf(before) !== weightOf(state) && !(typing && entryIsDraft);
      history[isNew ? "pushState" : "replaceState"](state, "", location.pathname + location.search + hash);
      entryIsDraft = typing;
    }
    if (confirmed) typing = entryIsDraft = confirmed = false;
    restoring = false;
    return leftOut;
  }

  /** The view may have changed. */
  function note() {
    clearTimeout(timer);
    root.dataset.behind = "";
    const own = setTimeout(() => record().finally(() => own === timer && delete root.dataset.behind), PAUSE);
    timer = own;
  }

  function beginRestoring() {
    restoring = true;
    clearTimeout(timer);
  }

  /** @param {Event} event */
  function onInput({ target }) {
    [typing, confirmed] = [target instanceof Element && target.matches("input[type=text], textarea"), false];
  }

  /** Enter, or leaving the box, ends the draft, though its answer may be yet to come. */
  function confirm() {
    confirmed = true;
    note();
  }

  for (const type of ["submit", "focusout"]) root.addEventListener(type, confirm, true);
  root.addEventListener("input", onInput, true);
  return { note, record, beginRestoring };
}
