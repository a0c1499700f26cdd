/** Toys that train side by side on the server, a frame each time that this page asks. It needs no view to go on. */
/** @import { LiveToy, Start } from "../../core/api.js" */
/** @import { ask } from "../../core/server.js" */
import { together } from "../../core/server.js";
import { batch, signal } from "../../vendor/preact.js";

export class Training {
  /** One for each start, all at the same frame. Empty until they have begun. */
  runs = signal(/** @type {LiveToy[]} */ ([]));
  running = signal(false);
  /** Why the last request came to nothing. */
  error = signal("");
  /** The digits that the frames look at. Null is the example. */
  digits = signal(/** @type {string | null} */ (null));
  /** @type {string | null} */
  #wanted = null;
  #busy = false;
  #starts;
  #ask;

  /** Runs of one seed have the same starting weights and batches. @param {Start[]} starts @param {typeof ask} server */
  constructor(starts, server) {
    this.#starts = starts;
    this.#ask = server;
  }

  get finished() {
    return Boolean(this.runs.value[0]?.finished);
  }

  go() {
    this.running.value = !this.finished;
    return this.#work();
  }

  stop() {
    this.running.value = false;
  }

  /** Shows every frame so far on other digits. @param {string | null} digits */
  lookAt(digits) {
    this.#wanted = digits;
    return this.#work();
  }

  /** One round of requests is out at a time, so no reply can be late. */
  async #work() {
    this.error.value = "";
    if (this.#busy) return;
    this.#busy = true;
    while (this.running.value || this.#wanted !== this.digits.value) await this.#round();
    this.#busy = false;
  }

  /** Frames are asked for by number, and kept only if every run's have come. So a lost reply cannot put the runs out of step. */
  async #round() {
    const runs = this.runs.value;
    const digits = this.#wanted;
    const count = runs[0]?.frames.length ?? 0;
    const again = digits !== this.digits.value;
    const frames = again ? { first: 0, last: count - 1 } : { first: count, last: count };
    const requests = count
      ? runs.map(({ id }) => this.#ask("toy_frames", { id, digits, ...frames }))
      : this.#starts.map((start) => this.#ask("start_toy", { ...start, digits }));
    const result = together(await Promise.all(requests));
    batch(() => {
      if ("error" in result) {
        this.error.value = result.error;
        if (!again) this.stop();
        else if (digits === this.#wanted) this.#wanted = this.digits.value;
        return;
      }
      this.digits.value = digits;
      this.runs.value = result.data.map((run, index) => ({
        ...run,
        frames: [...(runs[index]?.frames.slice(0, frames.first) ?? []), ...run.frames],
      }));
      if (this.finished) this.stop();
    });
  }
}
