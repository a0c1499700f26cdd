/** Explore's state: its store, the head on show, and the moves that more than one of its views can make. */
/** @import { EveryHead, Kind } from "../../core/api.js" */
/** @import { Page, Place } from "../../core/types.js" */
/** @import { Signal } from "../../vendor/preact.js" */
/** @import { News } from "./chat/writing.js" */
/** @import { Exploring, Input, Shown } from "./types.js" */
import { same } from "../../core/arrays.js";
import { headName, optionsLine, sceneLines } from "../../core/captions.js";
import { toggleKeys } from "../../core/edits.js";
import { Focus } from "../../core/focus.js";
import { isOff } from "../../core/matrices.js";
import { describeModel, modelOf, say } from "../../core/settings.js";
import { batch, signal } from "../../vendor/preact.js";

/** @type {Input["view"]} */
export const DEFAULT_VIEW = {
  measure: "weights",
  words: false,
  hide_special: false,
  hide_first: false,
  rows: "predicted",
  importance: false,
  new_answer: false,
  as_text: null,
};
/** What goes with a sentence until the user adds to it. */
export const PLAIN = {
  target: null,
  pair: null,
  chat: null,
  writing: { new_tokens: 1, temperature: 0, top_k: 50, top_p: 1, seed: 0 },
};

/** @param {Shown} shown */
export const hasPushes = ({ scene, data: { outcome } }) =>
  modelOf(scene.model).can.attribution &&
  [outcome.steps, outcome.labels, outcome.marked, outcome.numbers].some((each) => each.length > 0);

/** @param {Input} input */
export const textsOf = ({ model, text, target, pair, picture, writing }) => [
  model,
  text,
  target,
  pair,
  picture,
  writing,
];

/** The head that a model opens on in each kind of attention. @param {EveryHead} data */
function clearestHeads({ kinds, picture }) {
  /** @type {Record<string, Omit<Place, "kind">>} */
  const heads = {};
  for (const [kind, { clearest }] of Object.entries(kinds)) heads[kind] = { layer: clearest[0], head: clearest[1] };
  // A patch's own neighbours are the clearest thing in a picture, but what [CLS] reads last is what decides.
  if (picture) heads.encoder = { layer: kinds.encoder.on.length - 1, head: null };
  return heads;
}

/** @param {Input} input @param {EveryHead} data @param {Place} place @returns {Shown} */
function shownOf(input, data, place) {
  const maps = data.kinds[place.kind];
  // Rollout has a mean and no heads.
  const scene = { ...input, ...place, head: maps.columns.includes(place.head) ? place.head : null };
  return {
    ...{ scene, data, maps },
    question: { ...input, view: { new_answer: data.outcome.follows_new } },
    title: headName(scene, maps.measure) + (isOff(maps, scene) ? ` (${say("off")})` : ""),
    details: [optionsLine(scene.view, maps.measure, scene.kind), ...sceneLines(scene, data.outcome.tokens)],
  };
}

export class Explorer {
  focus = new Focus();
  /** The head that the model on show opened on. @type {Place} */
  opening = { kind: "cross", layer: 0, head: null };
  /** The tab's root, once it is drawn. @type {{current: HTMLElement | null}} */
  root = { current: null };
  #shown = signal(/** @type {Shown | null} */ (null));
  /** @type {Kind} */
  #kind = "cross";
  /** The head last picked in each kind. @type {Record<string, Omit<Place, "kind">>} */
  #heads = {};
  /** @type {{model: string, text: string, place: Place, side: Page["side"]} | null} */
  #arriving = null;

  /** @param {Exploring} store @param {Page} page @param {Signal<News>} news of the reply that is being written */
  constructor(store, page, news) {
    this.news = news;
    this.store = store;
    this.page = page;
  }

  get shown() {
    return this.#shown.value;
  }

  /** Picks a head, and opens a view beside it, once what is asked now is answered. @param {Place} place @param {Page["side"]} side */
  arriveAt(place, side) {
    const { model, text } = this.store.asked;
    this.#arriving = { model, text, place, side };
    if (this.store.reply.current) this.take();
  }

  /** Shows the store's answer, with the views that suit what has changed. */
  take() {
    const [{ question, answer }, before, arriving] = [this.store.reply, this.#shown.peek(), this.#arriving];
    if (!answer) return;
    batch(() => {
      describeModel(question.model, answer.model);
      if ("text" in answer) {
        [this.#shown.value, this.#arriving] = [null, null];
        return;
      }
      this.page.text = undefined;
      if (question.model === before?.scene.model) this.#followOn(before, question, answer);
      else this.#begin(answer, before !== null);
      if (arriving?.model === question.model && arriving.text === question.text) {
        this.#choose(arriving.place, answer);
        this.page.side = arriving.side ?? this.page.side;
      }
      this.#arriving = null;
      this.pick({});
    });
  }

  /** @param {Partial<Place>} place */
  pick = (place) => {
    const { question, answer } = this.store.reply;
    if (!answer || "text" in answer) return;
    this.#choose(place, answer);
    this.#shown.value = shownOf(question, answer, { kind: this.#kind, ...this.#heads[this.#kind] });
  };

  /** @param {Partial<Input["view"]>} fields */
  changeView = (fields) => this.store.ask({ view: { ...this.store.asked.view, ...fields } });

  /** Hides those tokens from every head, or brings them back. @param {Kind} kind @param {number[]} tokens */
  hide = (kind, tokens) => this.store.edit((edits) => toggleKeys(edits, kind, tokens));

  /** Colours the grid. @param {NonNullable<Page["rank"]>} rank */
  rankBy = (rank) => {
    this.page.rank = rank;
    if (this.store.asked.view.importance !== (rank === "importance"))
      this.changeView({ importance: rank === "importance" });
  };

  /** The same from a phone or a drawer, where the grid may be out of sight. @param {"push" | "patching"} rank */
  revealRank(rank) {
    this.rankBy(rank);
    const grid = this.root.current?.querySelector(".all-heads");
    const { top = 0, bottom = 0 } = grid?.getBoundingClientRect() ?? {};
    if (top < 0 || (top + bottom) / 2 > innerHeight) grid?.scrollIntoView({ block: "center" });
  }

  /** @param {Partial<NonNullable<Page["contenders"]>>} contenders */
  askWhy({ step = 0, answer = null, rival = null }) {
    if (!this.shown || !hasPushes(this.shown)) return;
    this.page.contenders = { step, answer, rival };
    this.revealRank("push");
    // An encoder reaches the answer only through cross attention.
    if (this.#kind === "encoder") this.pick({ kind: "cross" });
  }

  /** A head that the model lacks, as a link may name, is passed over. @param {Partial<Place>} place @param {EveryHead} data */
  #choose({ kind = this.#kind, ...chosen }, { kinds }) {
    const { layer, head } = { ...this.#heads[kind], ...chosen };
    if (kinds[kind]?.on[layer]?.[head ?? 0] !== undefined) [this.#kind, this.#heads[kind]] = [kind, { layer, head }];
  }

  /** For another model. @param {EveryHead} data @param {boolean} replacing whether one was on show before */
  #begin(data, replacing) {
    const { kinds, picture, outcome } = data;
    this.#heads = clearestHeads(data);
    this.#kind = "cross" in kinds ? "cross" : /** @type {Kind} */ (Object.keys(kinds)[0]);
    this.opening = { kind: this.#kind, ...this.#heads[this.#kind] };
    const usual = outcome.edited ? "change" : outcome.prompt ? "steps" : "lines";
    this.page.side = picture ? "picture" : outcome.painting ? "painting" : usual;
    if (replacing) Object.assign(this.page, { contenders: undefined, alignment: undefined });
  }

  /** For another answer of the same model. @param {Shown} before @param {Input} input @param {EveryHead} data */
  #followOn({ scene, data: { outcome: was } }, input, { outcome, picture }) {
    const otherAnswer = !same(textsOf(input), textsOf(scene)) || outcome.followed !== was.followed;
    if (otherAnswer) this.page.contenders = null;
    // What a GPT has just written is its last step.
    if (outcome.prompt && outcome.followed !== was.followed) this.page.step = null;
    // A patch is made on the grid, and leaves its own head's map as it is.
    const showsChange = !picture && !outcome.painting && this.page.rank !== "patching";
    if (outcome.edited && !was.edited && showsChange) this.page.side = "change";
  }
}
