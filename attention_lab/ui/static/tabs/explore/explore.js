/** Explore: every head of one input, and the edits that change them. */
/** @import { FullScene, News, TabProps } from "../../core/types.js" */
/** @import { Explorer, Exploring, Input } from "./types.js" */
import { useStore } from "../../core/asking.js";
import { classes, useChange } from "../../core/hooks.js";
import { remember, remembered } from "../../core/memory.js";
import { ask } from "../../core/server.js";
import { modelOf, say } from "../../core/settings.js";
import { effect, html, untracked, useLayoutEffect, useMemo } from "../../vendor/preact.js";
import { Button } from "../../widgets/controls.js";
import { onDemand } from "../../widgets/on-demand.js";
import { TabPanel } from "../../widgets/sections.js";
import { opening, SentenceBar } from "../../widgets/sentence-bar.js";
import { WhyOld } from "../../widgets/why-old.js";
import { conversationFor, examplesOf, unstopped } from "./chat/conversation.js";
import { BeingWritten, isWriting } from "./chat/writing.js";
import { ExampleEdits } from "./example-edits.js";
import { explorerOf, PLAIN } from "./explorer.js";
import { Findings } from "./findings.js";
import { FirstScreen } from "./first-screen.js";
import { Pictures, useSecondText, Writing } from "./model-inputs.js";
import { Tour, TourButton, touring } from "./tour.js";

const AllControls = onDemand(async () => (await import("./all-controls.js")).AllControls);
const TextView = onDemand(async () => (await import("./chat/text-view.js")).TextView);
const everyModel = () => true;

/** How the first screen draws its maps. With all controls they open in pieces, not in words. @type {Input["view"]} */
const CALM_VIEW = {
  measure: "weights",
  words: true,
  hide_special: false,
  hide_first: false,
  rows: "predicted",
  importance: false,
  new_answer: false,
  as_text: null,
};

/** A link or a lesson may need any control, unless it was made on the first screen. @param {TabProps} tab */
const opensCalm = ({ scene, page }) =>
  remembered("controls") !== "all" && (page.calm ?? (!scene && Object.keys(page).length === 0));

/**
 * Returns what is asked when a model or an example is chosen.
 * @param {{model: string, text: string}} input @param {Pick<Input, "view"> & Partial<Input>} before @returns {Omit<Input, "intervention">}
 */
function chosen(input, before) {
  const { can, examples } = modelOf(input.model);
  const picture = can.reads === "picture" ? (before.picture ?? null) : null;
  const view = { ...before.view, as_text: null };
  return { ...input, ...PLAIN, pair: examples.pair, picture, view, ...conversationFor(input, before) };
}

/**
 * Returns what changes as the sentence is typed. A second text stays with it.
 * @param {{model: string, text: string}} input @param {Exploring} store @returns {Partial<Input>}
 */
function typedOn(input, { asked, reply }) {
  if (asked.chat) return { ...input, writing: unstopped(asked.writing) };
  const known = [asked, reply.question].find((each) => each?.text.trim() === input.text.trim());
  // The caption on show is one of those in the box.
  const target = modelOf(input.model).can.reads === "picture" && input.text !== asked.text ? null : asked.target;
  return { ...input, target, writing: { ...asked.writing, new_tokens: known?.writing.new_tokens ?? 1 } };
}

/** Returns what the tab opens on when no link gives anything. @param {boolean} calm @returns {Input} */
function usual(calm) {
  const first = opening(everyModel);
  if (first.text === modelOf(first.model).examples.sentences[0]) first.text = examplesOf(first.model)[0];
  return { ...first, ...chosen(first, { view: { ...CALM_VIEW, words: calm } }) };
}

/** A GPT's reply is streamed. @param {Input} question @param {AbortSignal} unwanted @param {(news: News) => void} listener */
async function send(question, unwanted, listener) {
  if (!modelOf(question.model).can.continues) return ask("every_head", question, unwanted);
  const result = await ask("continuation", question, unwanted, listener);
  return "data" in result ? { data: result.data.shown } : result;
}

/** @param {TabProps} tab @returns {Explorer} */
function useExplorer(tab) {
  const { page } = tab;
  const chooseScreen = () => Object.assign(page, opensCalm(tab) ? { calm: true, blocking: false } : { calm: false });
  useMemo(() => untracked(chooseScreen), []);
  /** @type {Exploring} */
  const store = useStore(tab, send, () => usual(Boolean(page.calm)), {
    alsoTokens: ({ chat }) => chat,
    fromLink: ({ kind, layer, head, ...input }) => ({ ...PLAIN, ...input }),
    toLink: (question) => explorer.shown.value?.scene ?? question,
    promptLength: (answer) =>
      "text" in answer ? answer.text.written : answer.outcome.prompt ? answer.outcome.tokens.source.length : 0,
  });
  /** @type {Explorer} */
  const explorer = useMemo(() => explorerOf(store, tab), []);
  useLayoutEffect(() => {
    const { kind, layer = 0, head = null } = /** @type {Partial<FullScene>} */ (tab.scene ?? {});
    if (kind) explorer.arriveAt({ kind, layer, head }, page.side);
    // An effect, so that the views are chosen before any of them is drawn.
    return effect(() => (store.reply.answer === explorer.shown.peek()?.data ? undefined : untracked(explorer.take)));
  }, []);
  return explorer;
}

/** Only this is drawn again for another head. @param {Explorer} explorer */
function Maps(explorer) {
  const { shown, page } = explorer;
  if (!page.calm) AllControls.preload();
  return shown.value && html`<${page.calm ? FirstScreen : AllControls} ...${explorer} ...${shown.value} />`;
}

/** @param {TabProps} tab */
export function View(tab) {
  const explorer = useExplorer(tab);
  const { store, page, changeView } = explorer;
  const target = useSecondText(store, "target");
  const pair = useSecondText(store, "pair");
  const { can } = modelOf(store.asked.model);
  const { question, answer } = store.reply;
  const run = answer && "text" in answer && answer.text;
  // Cells are cut in the old answer's rows, which stay as they are from one edit to the next.
  useChange(page.blocking, () => page.blocking && store.asked.view.new_answer && changeView({ new_answer: false }));

  function switchControls() {
    remember("controls", page.calm ? "all" : "few");
    page.calm = !page.calm;
    if (!page.calm) return;
    page.blocking = false;
    changeView({ ...CALM_VIEW, new_answer: store.asked.view.new_answer, as_text: store.asked.view.as_text });
  }

  const extras = html`
    ${!run && html`<${ExampleEdits} ...${explorer} />`}${target.opener}${pair.opener}`;
  // The tour has its own answers, which must not fade with Explore's.
  return html`
    <${TabPanel} ref=${explorer.root} tab=${tab} reply=${!touring.value && store.reply}
      class=${classes(page.calm && !run && "calm", page.blocking && "blocking", can.light && "follows-typing")}>
      <${Tour} ...${tab} />
      <${SentenceBar} store=${store} active=${tab.active} offers=${everyModel} examplesOf=${examplesOf}
        lines=${can.continues}
        fieldsFor=${(/** @type {Input} */ input, /** @type {boolean} */ typed) => (typed ? typedOn(input, store) : chosen(input, store.asked))}>
        ${can.reads === "picture" && html`<${Pictures} ...${explorer} />`}
        ${!page.calm && extras}
        <${Button} class="all-controls" onClick=${switchControls}>${say(page.calm ? "controls.all" : "controls.few")}<//>
      <//>
      ${target.box}${pair.box}
      ${can.accepts.includes("new_tokens") && html`<${Writing} ...${explorer} />`}
      <${Findings} model=${store.asked.model} startLesson=${tab.startLesson} />
      ${!run && isWriting(store) && html`<${BeingWritten} store=${store} />`}
      ${!isWriting(store) && html`<${WhyOld} reply=${store.reply} floating />`}
      <div class="results">
        <${Maps} ...${explorer} />
        ${run && html`<${TextView} ...${explorer} question=${question} run=${run} />`}
        <${TourButton} />
      </div>
    <//>`;
}
