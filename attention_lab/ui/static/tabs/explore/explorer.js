/** Explore's state: its store, the head on show, and the moves that more than one of its views can make. */
/** @import { EveryHead, Kind } from "../../core/api.js" */
/** @import { Page, Place, TabProps } from "../../core/types.js" */
/** @import { Answered, Exploring, Input, Shown } from "./types.js" */
import { keysOf, same } from "../../core/arrays.js";
import { headName, optionsLine, sceneLines } from "../../core/captions.js";
import { toggleHeads, toggleKeys } from "../../core/edits.js";
import { Focus } from "../../core/focus.js";
import { headsAt, isOff } from "../../core/matrices.js";
import { describeModel, modelOf, say } from "../../core/settings.js";
import { batch, signal } from "../../vendor/preact.js";
import { joined } from "../../widgets/outcome.js";

/** What goes with a sentence until the user adds to it. */
export const PLAIN = {
  target: null,
  pair: null,
  chat: null,
  writing: { new_tokens: 1, temperature: 0, top_k: 50, top_p: 1, seed: 0 },
};

/** Returns what decides the unedited answer. @param {Input} input */
export const textsOf = (input) => [input.model, input.text, input.target, input.pair, input.picture, input.writing];

/** Returns the head that a model opens on in that kind of attention. @param {EveryHead} data @param {Kind} kind @returns {Place} */
function clearestHead({ kinds, picture }, kind) {
  const { clearest, on } = kinds[kind];
  // A patch's own neighbours are the clearest thing in a picture, but what [CLS] reads last is what decides.
  if (picture && kind === "encoder") return { kind, layer: on.length - 1, head: null };
  return { kind, layer: clearest[0], head: clearest[1] };
}

/** @param {Input} input @param {EveryHead} data @param {Place} opening @returns {Answered} */
function answeredOf(input, data, opening) {
  const { outcome } = data;
  const { can } = modelOf(input.model);
  const { steps, labels, marked, numbers, tokens } = outcome;
  const forced = outcome.edited && steps.length > 0 && !input.target && !outcome.follows_new;
  const rowsWritten = !outcome.prompt || tokens.target.length - tokens.source.length > 1;
  return {
    input,
    question: { ...input, view: { new_answer: outcome.follows_new } },
    data,
    outcome,
    can,
    opening,
    traceable: can.attribution && [steps, labels, marked, numbers].some((each) => each.length > 0),
    forced,
    oldRows: forced && rowsWritten && joined(outcome.before) !== joined(outcome.after),
    about: sceneLines(input, tokens),
  };
}

/** @param {Answered} answered @param {Place} place @returns {Shown} */
function shownOf(answered, place) {
  const maps = answered.data.kinds[place.kind];
  // Rollout has a mean and no heads.
  const scene = { ...answered.input, ...place, head: maps.columns.includes(place.head) ? place.head : null };
  const title = headName(scene, maps.measure) + (isOff(maps, scene) ? ` (${say("off")})` : "");
  const details = [optionsLine(scene.view, maps.measure, scene.kind), ...answered.about];
  return { ...answered, scene, maps, title, details };
}

/** Opens the views that suit another model. @param {Page} page @param {Shown | null} before @param {Answered} now */
function beginViews(page, before, { data, outcome }) {
  const usual = outcome.edited ? "change" : outcome.prompt ? "steps" : "lines";
  page.side = data.picture ? "picture" : outcome.painting ? "painting" : usual;
  if (before) Object.assign(page, { contenders: undefined, alignment: undefined });
}

/** Opens the views that suit another answer of the same model. @param {Page} page @param {Shown} before @param {Answered} now */
function followViews(page, before, { input, data, outcome }) {
  const otherRows = outcome.followed !== before.outcome.followed;
  if (otherRows || !same(textsOf(input), textsOf(before.input))) page.contenders = null;
  // What a GPT has just written is its last step.
  if (outcome.prompt && otherRows) page.step = null;
  // A patch is made on the grid, and leaves its own head's map as it is.
  const showsChange = !data.picture && !outcome.painting && page.rank !== "patching";
  if (outcome.edited && !before.outcome.edited && showsChange) page.side = "change";
}

/** @param {Exploring} store @param {TabProps} tab */
export function explorerOf(store, { page, report }) {
  const shown = signal(/** @type {Shown | null} */ (null));
  const root = { current: /** @type {HTMLElement | null} */ (null) };
  /** The head last picked in each kind of attention. @type {Partial<Record<Kind, Place>>} */
  let picked = {};
  /** @type {{model: string, text: string, place: Place, side: Page["side"]} | null} */
  let arriving = null;

  /** A head that the model lacks, as a link may name, is passed over. @param {Partial<Place>} fields */
  function pick(fields) {
    const now = shown.peek();
    const kind = fields.kind ?? now?.scene.kind;
    if (!now || !kind || !(kind in now.data.kinds)) return;
    const { layer, head } = { ...(picked[kind] ?? clearestHead(now.data, kind)), ...fields };
    if (now.data.kinds[kind].on[layer]?.[head ?? 0] === undefined) return;
    picked[kind] = { kind, layer, head };
    shown.value = shownOf(now, picked[kind]);
  }

  /** Shows the maps of an answer, on the head that was on show if the model is the same. @param {Input} input @param {EveryHead} data */
  function showMaps(input, data) {
    const before = shown.peek();
    const follows = before?.input.model === input.model;
    const firstKind = /** @type {Kind} */ ("cross" in data.kinds ? "cross" : keysOf(data.kinds)[0]);
    const opening = follows ? before.opening : clearestHead(data, firstKind);
    const answered = answeredOf(input, data, opening);
    if (follows) followViews(page, before, answered);
    else {
      beginViews(page, before, answered);
      picked = {};
    }
    const kind = follows ? before.scene.kind : firstKind;
    picked[kind] ??= opening;
    shown.value = shownOf(answered, picked[kind]);
    page.text = undefined;
    if (arriving?.model !== input.model || arriving.text !== input.text) return;
    pick(arriving.place);
    page.side = arriving.side ?? page.side;
  }

  /** Shows the store's answer. */
  function take() {
    const { question, answer } = store.reply;
    if (!answer) return;
    batch(() => {
      describeModel(question.model, answer.model);
      if ("text" in answer) shown.value = null;
      else showMaps(question, answer);
      arriving = null;
    });
  }

  /** Picks a head, and opens a view beside it, once what is asked now is answered. @param {Place} place @param {Page["side"]} side */
  function arriveAt(place, side) {
    arriving = { model: store.asked.model, text: store.asked.text, place, side };
    if (store.reply.current) take();
  }

  /** @param {Partial<Input["view"]>} fields */
  const changeView = (fields) => store.ask({ view: { ...store.asked.view, ...fields } });

  /** Hides those tokens from every head, or brings them back. @param {Kind} kind @param {number[]} tokens */
  const hide = (kind, tokens) => store.edit((edits) => toggleKeys(edits, kind, tokens));

  /** Switches a head, or the layer of a mean, off or back on. @param {{on: boolean[][]}} maps @param {Place} place */
  const switchHeads = (maps, place) => store.edit((edits) => toggleHeads(edits, headsAt(maps, place)));

  /** Colours the grid. @param {NonNullable<Page["rank"]>} rank */
  function rankBy(rank) {
    page.rank = rank;
    const importance = rank === "importance";
    if (store.asked.view.importance !== importance) changeView({ importance });
  }

  /** The same from a phone or a drawer, where the grid may be out of sight. @param {"push" | "patching"} rank */
  function revealRank(rank) {
    rankBy(rank);
    const grid = root.current?.querySelector(".all-heads");
    const { top = 0, bottom = 0 } = grid?.getBoundingClientRect() ?? {};
    if (top < 0 || (top + bottom) / 2 > innerHeight) grid?.scrollIntoView({ block: "center" });
  }

  /** Colours the grid by each head's push. @param {Partial<NonNullable<Page["contenders"]>>} contenders */
  function askWhy({ step = 0, answer = null, rival = null }) {
    if (!shown.value?.traceable) return;
    page.contenders = { step, answer, rival };
    revealRank("push");
    // An encoder reaches the answer only through cross attention.
    if (shown.value.scene.kind === "encoder") pick({ kind: "cross" });
  }

  const moves = { pick, take, arriveAt, changeView, hide, switchHeads, rankBy, revealRank, askWhy };
  return { store, page, report, root, shown, focus: new Focus(), ...moves };
}
