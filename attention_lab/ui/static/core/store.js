/**
 * What is asked on a tab: the model, the texts, the edits and the options, as the user left them. No reply writes to
 * it. It knows which edits outlive a change of input, and can undo them.
 */
/** @import { EditedScene, Edits, Line } from "./types.js" */
import { batch, computed, signal } from "../vendor/preact.js";
import { same } from "./arrays.js";
import { isEdited, UNEDITED, withinRows, withoutPlaces } from "./edits.js";
import { Exchange } from "./exchange.js";

const UNDO_STEPS = 100;

/**
 * @template Asked @template Data
 * @typedef {object} Rules
 * @property {(scene: Asked) => unknown} [alsoTokens] what else decides the tokens, beside the model and the texts
 * @property {(scene: Asked, text: string) => string} [asRead] the text less what makes no difference to its tokens
 * @property {(scene: Asked) => boolean} [mayChange] whether its model may answer the same question differently by now
 * @property {(answer: Data, question: Asked) => number} [promptLength] how many of a GPT's tokens it did not write
 */

/**
 * Returns how many of the tokens that a GPT has written stay rows of its maps, or null if all do. It keeps them as it
 * writes on or goes back, but not when it samples them in another way.
 * @param {EditedScene} before @param {EditedScene} now
 */
function writtenRowsKept({ writing: before }, { writing: now }) {
  if (!before || !now || before.new_tokens === 1) return null;
  if (!same({ ...before, new_tokens: 0 }, { ...now, new_tokens: 0 })) return 0;
  return now.new_tokens < before.new_tokens ? now.new_tokens - 1 : null;
}

/** @template {EditedScene} Asked @template Data */
export class Store {
  #asked;
  #past = signal(/** @type {Edits[]} */ ([]));
  #cleared = signal(false);
  /** @type {unknown} */
  #gesture = null;
  /**
   * The edits of the input on show, for when a new input is given up before it is answered.
   * @type {{input: string, intervention: Edits, past: Edits[]} | null}
   */
  #setAside = null;
  #exchange;
  #reply;
  #rules;

  /** @param {Asked} asked nothing is sent before `ask` @param {Line<Asked, Data>} line @param {Rules<Asked, Data>} [rules] */
  constructor(asked, line, rules = {}) {
    this.#asked = signal(asked);
    this.#exchange = new Exchange(line);
    this.#reply = computed(() => this.#exchange.replyTo(this.asked));
    this.#rules = rules;
  }

  /** What the boxes and controls show. */
  get asked() {
    return this.#asked.value;
  }

  /** The answer on show, together with its question. */
  get reply() {
    return this.#reply.value;
  }

  /** The Scene for a link: the one on show, unless the next is on its way. */
  get settled() {
    return this.reply.state === "working" ? null : this.reply.question;
  }

  get canUndo() {
    return this.#past.value.length > 0;
  }

  /** Whether cut cells, hidden tokens or patches were lost to a new input since the last edit. */
  get cleared() {
    return this.#cleared.value;
  }

  /** A click on an old picture says nothing about what is asked. A quick second click on the same tokens does. */
  get takesEdits() {
    return ["current", "working"].includes(this.reply.state) && this.#isShown(this.asked);
  }

  /** Changes what is asked, and does not submit it. @param {Partial<Asked>} fields */
  draft(fields) {
    batch(() => {
      this.#asked.value = this.#revised(fields);
    });
  }

  /** Changes what is asked, and submits all of it. @param {Partial<Asked>} [fields] */
  ask(fields = {}) {
    batch(() => {
      this.draft(fields);
      this.#exchange.insist(this.asked);
      if (this.reply.current && this.#rules.mayChange?.(this.asked)) this.refresh();
    });
  }

  /** Asks for a Scene that brings its own edits, as a link or an example does. @param {Partial<Asked>} fields */
  open(fields) {
    // The browser's own history may be from a version with fewer kinds of edit.
    const intervention = { ...UNEDITED, ...fields.intervention };
    this.#set({ ...fields, intervention }, isEdited(intervention) ? [UNEDITED] : []);
  }

  /** Applies an edit that was made on the picture, unless that is of another input. @param {(edits: Edits) => Edits} apply */
  edit(apply) {
    if (this.takesEdits) this.adjust(apply);
  }

  /**
   * Applies an edit that was made with a control. Those in a row with one `gesture`, such as a drag, are one step of undo.
   * @param {(edits: Edits) => Edits} apply @param {unknown} [gesture]
   */
  adjust(apply, gesture = null) {
    const { intervention } = this.asked;
    const past = this.#past.value;
    const steps = gesture && gesture === this.#gesture ? past : [...past, intervention].slice(-UNDO_STEPS);
    this.#set({ ...this.asked, intervention: apply(intervention) }, steps);
    this.#gesture = gesture;
  }

  undo() {
    const past = this.#past.value;
    if (past.length) this.#set({ ...this.asked, intervention: past.at(-1) }, past.slice(0, -1));
  }

  /** Calls off the request that is out. What is asked stays, as if it had not been submitted. */
  giveUp() {
    this.#exchange.insist(null);
  }

  /** Asks again for the answer on show, which stays meanwhile. */
  refresh() {
    this.#exchange.refresh();
  }

  /** @param {Partial<Asked>} fields @param {Edits[]} past */
  #set(fields, past) {
    batch(() => {
      this.#past.value = past;
      this.#cleared.value = false;
      this.#setAside = null;
      this.#gesture = null;
      this.ask(fields);
    });
  }

  /** Returns a text that is equal for two Scenes if they have the same tokens. @param {Asked} scene */
  #input(scene) {
    const { alsoTokens, asRead } = this.#rules;
    const texts = [scene.text, scene.target, scene.pair].map((text) => text && (asRead?.(scene, text) ?? text));
    return JSON.stringify([scene.model, texts, scene.picture, alsoTokens?.(scene)]);
  }

  /** @param {Asked} scene */
  #isShown(scene) {
    const { question } = this.reply;
    return question !== null && this.#input(question) === this.#input(scene);
  }

  /** Returns what is asked once the user has changed those fields. @param {Partial<Asked>} fields @returns {Asked} */
  #revised(fields) {
    const before = this.asked;
    const next = { ...this.asked, ...fields };
    const newInput = this.#input(next) !== this.#input(before);
    const written = writtenRowsKept(before, next);
    if (fields.intervention || (!newInput && written === null)) return next;
    this.#gesture = null;
    if (newInput && this.#isShown(next) && this.#setAside?.input === this.#input(next)) {
      this.#past.value = this.#setAside.past;
      this.#cleared.value = false;
      return { ...next, intervention: this.#setAside.intervention };
    }
    const { intervention } = before;
    const { answer, question } = this.reply;
    const past = this.#past.value;
    if (this.#isShown(before)) this.#setAside = { input: this.#input(before), intervention, past };
    const prompt =
      !newInput && question && answer && this.#isShown(next) && this.#rules.promptLength?.(answer, question);
    /** @param {Edits} edits */
    const keep = (edits) => (prompt ? withinRows(edits, prompt + (written ?? 0)) : withoutPlaces(edits));
    const allKept = same(keep(intervention), intervention);
    this.#past.value = prompt && allKept ? past.map(keep) : [];
    this.#cleared.value = next.model === before.model && (this.cleared || !allKept);
    return { ...next, intervention: next.model === before.model ? keep(intervention) : UNEDITED };
  }
}
