/** A tab's Scene, with its undo history. A change that Python refuses is rolled back, so nothing is lost. */
import { UNEDITED, isEdited, withoutPlaces } from "./edits.js";
import { channel } from "./server.js";
import { modelOf, say } from "./words.js";

const UNDO_STEPS = 100;

/** The sentence last run on any tab, so that the next tab opens on it. */
export const latest = { model: null, text: null };

/** A GPT's rows keep their tokens as it writes on, but not when it goes back or draws them otherwise. */
const rewrites = (before, now) =>
  before?.new_tokens > 1 && (now.new_tokens < before.new_tokens || ["temperature", "top_k", "seed"].some((name) => now[name] !== before[name]));

/**
 * @param {object} options
 * @param {string} options.handler the Python function that answers a Scene
 * @param {boolean} [options.shares] whether other tabs should take up its sentence
 * @param {(scene: object) => string} [options.placesOf] what cell edits are tied to, beside the model and the texts
 * @param {(data: any) => any} options.onData called once `store.shown` is the Scene that `data` answers
 */
export function createStore({ handler, owner, scene, alert, shares = true, placesOf = () => "", onData, onRefused = () => {} }) {
  let wanted = { scene: { intervention: UNEDITED, ...scene }, past: [], gesture: null };
  let shown = wanted;
  const send = channel(
    handler,
    owner,
    (data, state) => {
      shown = state;
      const { model, text } = state.scene;
      if (shares && modelOf(model).own) Object.assign(latest, { model, text });
      alert.set("");
      return onData(data);
    },
    (error, { instead }) => {
      if (instead) return instead(error);
      wanted = shown;
      alert.set(error);
      onRefused();
    },
  );
  const go = (state) => send((wanted = state).scene, state);
  const places = ({ intervention }) => intervention.blocked.length + intervention.hidden.length;
  const tie = (each) => JSON.stringify([each.model, each.text, each.target, each.pair, each.picture, placesOf(each)]);

  const store = {
    get shown() {
      return shown.scene;
    },
    get wanted() {
      return wanted.scene;
    },
    /** Whether the last change cost any cut cells or hidden tokens. */
    get cleared() {
      return Boolean(shown.cleared);
    },
    get canUndo() {
      return shown.past.length > 0;
    },
    /** Whether what is on show is what was last asked for. */
    get settled() {
      return wanted === shown;
    },
    /** Opens on a link's Scene. If there is none, or Python refuses it, on the usual one. */
    start(linked, { onScene = () => {}, report }) {
      const usual = wanted;
      const instead = (error) => (report(say("link.refused", { error })), onScene(usual.scene), go(usual));
      onScene(linked ?? usual.scene);
      return go(linked ? { scene: linked, past: isEdited(linked.intervention) ? [UNEDITED] : [], instead } : usual);
    },
    /** Changes any fields. One that brings its own `intervention` can be undone to no edits. */
    change(fields) {
      let { past } = wanted;
      const next = { ...wanted.scene, ...fields };
      if (fields.intervention) past = [UNEDITED];
      else if (next.model !== wanted.scene.model) [next.intervention, past] = [UNEDITED, []];
      else if (tie(next) !== tie(wanted.scene) || rewrites(wanted.scene.writing, next.writing)) [next.intervention, past] = [withoutPlaces(next.intervention), []];
      const cleared = !fields.intervention && places(next) < places(wanted.scene);
      return go({ scene: next, past, gesture: null, cleared });
    },
    /** Edits in a row with the same `gesture`, such as a slider's, are one step of undo. */
    edit(apply, gesture = null) {
      // A click on the old picture says nothing about the sentence that is on its way.
      if (tie(wanted.scene) !== tie(shown.scene)) return;
      const { scene: now, past } = wanted;
      const merged = gesture && gesture === wanted.gesture;
      const next = { ...now, intervention: apply(now.intervention) };
      return go({ scene: next, past: merged ? past : [...past, now.intervention].slice(-UNDO_STEPS), gesture });
    },
    undo() {
      const { scene: now, past } = wanted;
      if (past.length) return go({ scene: { ...now, intervention: past.at(-1) }, past: past.slice(0, -1), gesture: null });
    },
    reset: () => store.edit(() => UNEDITED),
  };
  return store;
}
