/** Keeps a page in touch with its class, by asking ui/tabs/room.py again and again. All that it shows is in `heard`. */
/** @import { LessonPlace, LinkState, Order, RoomNews, Vote } from "../core/api.js" */
/** @import { ask } from "../core/server.js" */
/** @import { State } from "./address.js" */
import { same } from "../core/arrays.js";
import { remember, remembered } from "../core/memory.js";
import { batch, signal } from "../vendor/preact.js";

/** Milliseconds between two requests. With no class there is little to hear. */
const EVERY = { host: 1000, student: 2000, alone: 3000, unhosted: 10000 };
/** A request on a network that has gone away may never end. */
const PATIENCE = 8000;
const MOST_VOTES = 100;

const newToken = () =>
  Array.from(crypto.getRandomValues(new Uint8Array(16)), (byte) => byte.toString(16).padStart(2, "0")).join("");

export const hostKey = () => (remembered("key") ?? "").slice(0, 100);

/** It says nothing about who this is, only that it is the same browser. */
function voter() {
  if (!/^[0-9a-f]{32}$/.test(remembered("voter") ?? "")) remember("voter", newToken());
  return remembered("voter") ?? "";
}

/** This tab's name, which lasts through a reload. It is stored only between two pages, so a duplicated tab gets its own. */
function tabName() {
  try {
    const name = sessionStorage.getItem("attention-lab.tab") ?? newToken();
    sessionStorage.removeItem("attention-lab.tab");
    addEventListener("pagehide", () => sessionStorage.setItem("attention-lab.tab", name));
    return name;
  } catch {
    return newToken();
  }
}

/**
 * @typedef {object} Shell
 * @property {typeof ask} ask
 * @property {() => State | null} stateNow
 * @property {(view: LinkState) => void} onShow opens the host's view
 * @property {(text: string) => void} onError
 */

export class RoomLine {
  /** The latest news, and the step that its tally is of. */
  heard = signal(/** @type {RoomNews & {place: LessonPlace | null} | null} */ (null));
  /** Votes are sent until a reply comes. The server keeps the first, so sending one twice does no harm. */
  unsent = signal(/** @type {Vote[]} */ ([]));
  /** The `call` or the `step` of the lead that this student has stopped following. */
  left = signal(remembered("room.left") ?? "");
  #place = /** @type {LessonPlace | null} */ (null);
  #tab = tabName();
  #seen = "";
  /** The host's view as it was last sent, with its call. @type {unknown} */
  #sent = null;
  /** Requests go one after another, so that the last click wins and no reply is older than the one before. */
  #turn = Promise.resolve();
  #again = false;
  #wake = () => {};
  #shell;

  /** @param {Shell} shell */
  constructor(shell) {
    this.#shell = shell;
  }

  get isHost() {
    return Boolean(this.heard.value?.attendance);
  }

  /** Whether there is a class: students for a host, and a host for a student. */
  get inClass() {
    const { attendance, lead, hosted } = this.heard.value ?? {};
    return Boolean(attendance ? attendance.here || attendance.has_votes || lead : hosted);
  }

  get following() {
    const lead = this.heard.value?.lead;
    return Boolean(lead && !this.isHost && ![lead.call, lead.step].includes(this.left.value));
  }

  /** Stops following until the host's next "step", or next "call" to follow. Null follows again. @param {"step" | "call" | null} until */
  leave(until) {
    this.left.value = (until && this.heard.value?.lead?.[until]) ?? "";
    remember("room.left", this.left.value);
    this.#seen = "";
    this.refresh();
  }

  /** Asks for the votes on that step from now on. @param {LessonPlace | null} place */
  watch(place) {
    this.#place = place;
    if (place) this.refresh();
  }

  /** @param {LessonPlace} place @param {number} choice */
  vote(place, choice) {
    this.unsent.value = [...this.unsent.value, { ...place, choice }].slice(0, MOST_VOTES);
    this.refresh();
  }

  /** Whether a vote on that step has yet to arrive. @param {LessonPlace} place */
  isSending(place) {
    return this.unsent.value.some((/** @type {Vote} */ vote) => vote.id === place.id && vote.step === place.step);
  }

  /** Resolves once the news shows what came of the host's order. @param {Omit<Order, "key">} changes */
  order(changes) {
    this.#turn = this.#turn.then(() => this.#give(changes));
    return this.exchange();
  }

  exchange() {
    this.#turn = this.#turn.then(() => this.#hear()).then(() => this.#sendView());
    return this.#turn;
  }

  /** Asks now, or as soon as the request that is out has ended. */
  refresh() {
    this.#again = true;
    this.#wake();
  }

  /** @param {HTMLElement} root it goes on for as long as this is on the page */
  async keepUp(root) {
    let hadHost = false;
    while (root.isConnected) {
      this.#again = false;
      // A student's phone in a pocket asks for nothing. The host's page must go on, or the class would lose its host.
      if (!document.hidden || this.isHost || this.unsent.value.length) await this.exchange();
      if (this.#again) continue;
      hadHost ||= this.inClass || this.unsent.value.length > 0;
      const role = this.isHost ? (this.inClass ? "host" : "alone") : hadHost ? "student" : "unhosted";
      await new Promise((done) => {
        this.#wake = () => done(null);
        setTimeout(done, EVERY[role]);
      });
    }
  }

  /** @param {Omit<Order, "key">} changes */
  async #give(changes) {
    const order = { key: hostKey(), tab: this.#tab, ...changes };
    const result = await this.#shell.ask("lead_room", order, AbortSignal.timeout(PATIENCE));
    if (!("error" in result)) return;
    if (result.lost || result.again) this.#sent = null;
    this.#shell.onError(result.error);
  }

  async #hear() {
    const place = this.#place;
    const votes = this.unsent.value;
    const left = this.left.value;
    const request = { voter: voter(), key: hostKey(), tab: this.#tab, place, votes, left, seen: this.#seen };
    const result = await this.#shell.ask("room", request, AbortSignal.timeout(PATIENCE));
    if ("error" in result) return;
    batch(() => {
      this.unsent.value = this.unsent.value.slice(votes.length);
      const heard = { ...result.data, place };
      if (!same(heard, this.heard.value)) this.heard.value = heard;
    });
    // The student may have left while this was on its way.
    const { lead } = result.data;
    if (!lead?.view || !this.following) return;
    this.#seen = lead.version;
    this.#shell.onShow(lead.view);
  }

  async #sendView() {
    const lead = this.heard.value?.lead;
    const view = lead?.yours && this.#shell.stateNow();
    if (!view || same(this.#sent, [lead.call, view])) return;
    this.#sent = [lead.call, view];
    await this.#give({ view });
  }
}

/** The page's line, once it has opened. */
export const roomLine = signal(/** @type {RoomLine | null} */ (null));
