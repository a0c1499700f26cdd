/** One view's questions to the server and their answers: which reply counts, and why what is shown may be old. */
/** @import { Failure, Line, Reply } from "./types.js" */
import { signal } from "../vendor/preact.js";
import { same } from "./arrays.js";

/** Milliseconds for which an answer may be awaited before the old one fades. */
const PATIENCE = 400;
/** Asking again for a request that has been out this long gives it up, and sends it anew. */
const HUNG = 1000;

/** @template {object} Asked @template Data */
export class Exchange {
  /** @type {{question: Asked, answer: Data} | null} */
  #shown = null;
  /** The last failure, until there is an answer. @type {(Failure & {question: Asked}) | null} */
  #failure = null;
  /** The question last submitted. @type {Asked | null} */
  #wanted = null;
  /** The same, but only until it is replied to. @type {Asked | null} */
  #due = null;
  /** One request is out at a time. @type {{question: Asked, sent: number, unwanted: AbortController} | null} */
  #out = null;
  #slow = false;
  #timer = 0;
  /** Whoever has read a Reply is drawn again when this changes. */
  #news = signal(0);
  #line;

  /** @param {Line<Asked, Data>} line */
  constructor(line) {
    this.#line = line;
  }

  /** Submits a question, unless it is the last one again. Null wants no answer. @param {Asked | null} question */
  want(question) {
    if (!same(question, this.#wanted)) this.#submit(question);
  }

  /** Submits a question even if it has just failed, or hangs. @param {Asked | null} [question] */
  insist(question = this.#wanted) {
    if (this.#out && performance.now() - this.#out.sent > HUNG) this.#out.unwanted.abort();
    this.#submit(question);
    this.#tell();
  }

  /** What is shown, and how it stands to `asked`. @param {Asked | null} asked @returns {Reply<Asked, Data>} */
  replyTo(asked) {
    this.#news.value;
    const state = this.#stateOf(asked);
    const failure = ["working", "refused", "offline"].includes(state) ? this.#failure : null;
    const shown = this.#shown ?? { question: null, answer: null };
    const slow = this.#slow && state === "working";
    return { ...shown, state, current: state === "current", failure, slow, retry: this.#retry };
  }

  #retry = () => this.insist();

  /** @param {Asked | null} asked @returns {Reply<Asked, Data>["state"]} */
  #stateOf(asked) {
    if (!asked) return "idle";
    if (same(this.#shown?.question, asked)) return "current";
    if (same(this.#due, asked)) return "working";
    if (same(this.#failure?.question, asked)) return this.#failure?.lost ? "offline" : "refused";
    return "typed";
  }

  /** @param {Asked | null} question */
  #submit(question) {
    const due = same(this.#shown?.question, question) ? null : question;
    if (!due) this.#failure = null;
    if (!same(this.#out?.question, due)) this.#out?.unwanted.abort();
    this.#wanted = question;
    this.#await(due);
    this.#send();
  }

  /** @param {Asked | null} due */
  #await(due) {
    if (!due || !this.#due) {
      clearTimeout(this.#timer);
      this.#slow = false;
    }
    if (due && !this.#due) this.#timer = setTimeout(this.#grownSlow, PATIENCE);
    this.#due = due;
  }

  #grownSlow = () => {
    this.#slow = true;
    this.#tell();
  };

  async #send() {
    if (this.#out || !this.#due) return;
    const [question, unwanted] = [this.#due, new AbortController()];
    this.#out = { question, sent: performance.now(), unwanted };
    const result = await this.#line.send(question, unwanted.signal);
    this.#out = null;
    // A request that was called off may have failed for that reason alone, so it is sent again.
    if (!same(question, this.#due) || ("error" in result && unwanted.signal.aborted)) return void this.#send();
    this.#await(null);
    if ("data" in result) [this.#shown, this.#failure] = [{ question, answer: result.data }, null];
    else this.#fail({ ...result, question });
    this.#tell();
  }

  /** @param {Failure & {question: Asked}} failure */
  #fail(failure) {
    this.#failure = failure;
    if (failure.lost) this.#line.whenBack().then(() => this.#stateOf(this.#wanted) === "offline" && this.insist());
  }

  #tell() {
    this.#news.value = this.#news.peek() + 1;
  }
}
