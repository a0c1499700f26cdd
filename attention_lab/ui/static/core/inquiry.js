/**
 * The page's one rule of state. A view holds what is asked (its boxes and controls, as the user left them) and what is
 * shown (an answer, with the question that it answers). No reply writes to what is asked. While the two differ, what
 * is shown is old, and `state` says why.
 */
/** @import { Failure, Line } from "./types.js" */
import { same } from "./arrays.js";

export { same };

/** @template {object} Asked @template Data */
export class Inquiry {
  /** @type {{question: Asked, answer: Data} | null} */
  shown = null;
  /** The last failure, until there is an answer. @type {(Failure & {question: Asked}) | null} */
  failure = null;
  /** The question last submitted, until it is replied to. @type {Asked | null} */
  #due = null;
  /** One request is out at a time. @type {{question: Asked, wanted: AbortController} | null} */
  #out = null;
  #idle = true;
  /** @type {(() => void)[]} */
  #watchers = [];
  #line;
  #onAnswer;

  /**
   * @param {Asked} asked nothing is sent before `ask`
   * @param {Line<NoInfer<Asked>, Data>} line
   * @param {(answer: NoInfer<Data>, question: NoInfer<Asked>) => void} onAnswer
   */
  constructor(asked, line, onAnswer) {
    this.asked = asked;
    this.#line = line;
    this.#onAnswer = onAnswer;
  }

  /** Whether what is shown answers what is asked. */
  get current() {
    return same(this.shown?.question, this.asked);
  }

  /** "typed" is a question that has not been submitted. */
  get state() {
    if (this.#idle) return "idle";
    if (this.current) return "current";
    if (this.#out && same(this.#due, this.asked)) return "working";
    if (same(this.failure?.question, this.asked)) return this.failure?.lost ? "offline" : "refused";
    return "typed";
  }

  /** @param {() => void} watcher is called whenever what is asked, what is shown or the state may have changed */
  watch(watcher) {
    this.#watchers.push(watcher);
  }

  /** Changes what is asked, and does not submit it. @param {Partial<Asked>} fields */
  draft(fields) {
    this.#change(fields);
    this.#tell();
  }

  /** Changes what is asked, and submits all of it. @param {Partial<Asked>} [fields] */
  ask(fields = {}) {
    this.#change(fields);
    this.#due = this.current ? null : this.asked;
    if (!same(this.#out?.question, this.#due)) this.#out?.wanted.abort();
    this.#send();
    this.#tell();
  }

  /** For a view that is out of sight: no answer is wanted until the next `ask`. */
  withdraw() {
    this.#idle = true;
    this.#due = this.failure = null;
    this.#out?.wanted.abort();
    this.#tell();
  }

  /**
   * What is asked once the user has changed those fields.
   * @protected @param {Partial<Asked>} fields @returns {Asked}
   */
  revised(fields) {
    return { ...this.asked, ...fields };
  }

  /** @param {Partial<Asked>} fields */
  #change(fields) {
    this.asked = this.revised(fields);
    this.#idle = false;
    if (this.current) this.failure = null;
  }

  async #send() {
    if (this.#out || !this.#due) return;
    const [question, wanted] = [this.#due, new AbortController()];
    this.#out = { question, wanted };
    const reply = await this.#line.send(question, wanted.signal);
    this.#out = null;
    // A request that was called off may have failed for that reason alone, so it is sent again.
    const settles = same(question, this.#due) && ("data" in reply || !wanted.signal.aborted);
    if (settles) this.#due = null;
    else this.#send();
    try {
      if (settles && !this.current) "data" in reply ? this.#show(question, reply.data) : this.#fail(question, reply);
    } finally {
      this.#tell();
    }
  }

  /** @param {Asked} question @param {Data} answer */
  #show(question, answer) {
    this.shown = { question, answer };
    this.failure = null;
    this.#onAnswer(answer, question);
  }

  /** @param {Asked} question @param {Failure} failure */
  #fail(question, failure) {
    this.failure = { ...failure, question };
    if (failure.lost) this.#line.whenBack().then(() => this.state === "offline" && this.ask());
  }

  #tell() {
    for (const watcher of this.#watchers) watcher();
  }
}
