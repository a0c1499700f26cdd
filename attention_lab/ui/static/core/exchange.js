/** One view's questions to the server and their answers: which reply counts, and why what is shown may be old. */
/** @import { Failure, Line, News, Reply } from "./types.js" */
import { signal } from "../vendor/preact.js";
import { same } from "./arrays.js";

/** Milliseconds for which an answer may be awaited before the old one fades. */
const PATIENCE = 400;
/** Asking again for a request that has been out this long gives it up, and sends it anew. */
const HUNG = 1000;

/** @template {object} Asked @template Data */
export class Exchange {
  /** `outdated` is set once the same question has another answer. @type {{question: Asked, answer: Data, outdated?: true} | null} */
  #shown = null;
  /** The last failure, until there is an answer. @type {(Failure & {question: Asked}) | null} */
  #failure = null;
  /** The question last submitted. @type {Asked | null} */
  #wanted = null;
  /** The same, but only until it is replied to. @type {Asked | null} */
  #due = null;
  /** One request is out at a time. @type {{question: Asked, sent: number, unwanted: AbortController, outdated?: true} | null} */
  #out = null;
  #slow = false;
  #timer = 0;
  #news = signal(/** @type {News} */ ({}));
  /** Whoever has read a Reply is drawn again when this is assigned. */
  #changed = signal({});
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
    this.#changed.value = {};
  }

  /** Asks again because the answer has changed, as it does with the language. The old one stays meanwhile. */
  refresh() {
    for (const old of [this.#shown, this.#out]) if (old) old.outdated = true;
    this.insist();
  }

  /** Returns what is shown, and how it stands to `asked`. @param {Asked | null} asked @returns {Reply<Asked, Data>} */
  replyTo(asked) {
    this.#changed.value;
    const state = this.#stateOf(asked);
    return {
      ...(this.#shown ?? { question: null, answer: null }),
      state,
      current: state === "current",
      failure: ["working", "refused", "offline"].includes(state) ? this.#failure : null,
      slow: this.#slow && state === "working",
      news: this.#news,
      retry: () => this.insist(),
      refresh: () => this.refresh(),
    };
  }

  /** @param {Asked | null} question */
  #isAnswered(question) {
    return same(this.#shown?.question, question) && !this.#shown?.outdated;
  }

  /** @param {Asked | null} asked @returns {Reply<Asked, Data>["state"]} */
  #stateOf(asked) {
    if (!asked) return "idle";
    if (this.#isAnswered(asked)) return "current";
    if (same(this.#due, asked)) return "working";
    if (same(this.#failure?.question, asked)) return this.#failure?.lost ? "offline" : "refused";
    return "typed";
  }

  /** @param {Asked | null} question */
  #submit(question) {
    const due = this.#isAnswered(question) ? null : question;
    if (!due) this.#failure = null;
    if (!same(this.#out?.question, due)) this.#out?.unwanted.abort();
    this.#wanted = question;
    this.#await(due);
    this.#send();
  }

  /** The wait is timed from the first question of a row that has had no reply. @param {Asked | null} due */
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
    this.#changed.value = {};
  };

  async #send() {
    const question = this.#due;
    if (this.#out || !question) return;
    const unwanted = new AbortController();
    unwanted.signal.onabort = () => (this.#news.value = {});
    this.#out = { question, sent: performance.now(), unwanted };
    const result = await this.#line.send(question, unwanted.signal, (told) => {
      if (!unwanted.signal.aborted) this.#news.value = { ...this.#news.value, ...told };
    });
    const { outdated } = this.#out;
    this.#out = null;
    this.#news.value = {};
    // A request that was called off may have failed for that reason alone, so it is sent again.
    const calledOff = "error" in result && unwanted.signal.aborted;
    if (outdated || calledOff || !same(question, this.#due)) return void this.#send();
    this.#await(null);
    this.#failure = "error" in result ? { ...result, question } : null;
    if ("data" in result) this.#shown = { question, answer: result.data };
    else if (result.lost) this.#line.whenBack().then(() => this.#stateOf(this.#wanted) === "offline" && this.insist());
    this.#changed.value = {};
  }
}
