/** Explore: every head of one input, and the edits that change them. */
/** @import { FullScene, TabProps } from "../../core/types.js" */
/** @import { Exploring, Input } from "./types.js" */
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
import { BeingWritten, isWriting, streaming } from "./chat/writing.js";
import { ExampleEdits } from "./example-edits.js";
import { DEFAULT_VIEW, Explorer, PLAIN } from "./explorer.js";
import { Findings } from "./findings.js";
import { FirstScreen } from "./first-screen.js";
import { Pictures, useSecondText, Writing } from "./model-inputs.js";
import { Tour, TourButton } from "./tour.js";

const AllControls = onDemand(async () => (await import("./all-controls.js")).AllControls);
const TextView = onDemand(async () => (await import("./chat/text-view.js")).TextView);
const CALM_VIEW = { ...DEFAULT_VIEW, words: true };
const everyModel = () => true;

/** A link or a lesson may need any control, unless it was made on the first screen. @param {TabProps} tab */
const opensCalm = ({ scene, page }) =>
  remembered("controls") !== "all" && (page.calm ?? (!scene && Object.keys(page).length === 0));

/**
 * What else changes with the model or the sentence. A second text belongs to the first as it is typed on, but not to an
 * example.
 * @param {Exploring} store @param {{model: string, text: string}} input @param {boolean} typed
 * @returns {Partial<Input>}
 */
function following({ asked, reply }, input, typed) {
  const { reads } = modelOf(input.model).can;
  if (!typed) {
    const picture = reads === "picture" ? asked.picture : null;
    return {
      ...input,
      ...PLAIN,
      pair: modelOf(input.model).examples.pair,
      picture,
      view: { ...asked.view, as_text: null },
      ...conversationFor(input, PLAIN.writing, asked),
    };
  }
  if (asked.chat) return { ...input, writing: unstopped(asked.writing) };
  const known = [asked, reply.question].find((each) => each?.text.trim() === input.text.trim());
  // The caption on show is one of those in the box.
  const target = reads === "picture" && input.text !== asked.text ? null : asked.target;
  return { ...input, target, writing: { ...asked.writing, new_tokens: known?.writing.new_tokens ?? 1 } };
}

/** @param {TabProps} tab @returns {Explorer} */
function useExplorer(tab) {
  const { page } = tab;
  useMemo(
    () => untracked(() => Object.assign(page, opensCalm(tab) ? { calm: true, blocking: false } : { calm: false })),
    [],
  );
  /** @returns {Input} */
  function usual() {
    const first = opening(everyModel);
    if (first.text === modelOf(first.model).examples.sentences[0]) first.text = examplesOf(first.model)[0];
    const view = page.calm ? CALM_VIEW : DEFAULT_VIEW;
    return {
      ...PLAIN,
      pair: modelOf(first.model).examples.pair,
      picture: null,
      view,
      ...first,
      ...conversationFor(first, PLAIN.writing),
    };
  }
  const writer = useMemo(() => streaming("continuation"), []);
  /** @param {Input} question @param {AbortSignal} unwanted */
  async function send(question, unwanted) {
    if (modelOf(question.model).can.answers !== "continuation") return ask("every_head", question, unwanted);
    const result = await writer.send(question, unwanted);
    return "data" in result ? { data: result.data.shown } : result;
  }
  /** @type {Exploring} */
  const store = useStore(tab, send, usual, {
    alsoTokens: ({ chat }) => chat,
    fromLink: ({ kind, layer, head, ...input }) => ({ ...PLAIN, ...input }),
    toLink: (question) => explorer.shown?.scene ?? question,
    promptLength: (answer) =>
      "text" in answer ? answer.text.written : answer.outcome.prompt ? answer.outcome.tokens.source.length : 0,
  });
  /** @type {Explorer} */
  const explorer = useMemo(() => new Explorer(store, page, writer.news), []);
  useLayoutEffect(() => {
    const { kind, layer = 0, head = null } = /** @type {Partial<FullScene>} */ (tab.scene ?? {});
    if (kind) explorer.arriveAt({ kind, layer, head }, page.side);
    // An effect, so that the views are chosen before any of them is drawn.
    return effect(() => {
      const { answer } = store.reply;
      untracked(() => answer === explorer.shown?.data || explorer.take());
    });
  }, []);
  return explorer;
}

/** Only this is drawn again for another head. @param {{explorer: Explorer, report: TabProps["report"]}} props */
function Maps(props) {
  const { shown, page } = props.explorer;
  if (!page.calm) AllControls.preload();
  return shown && html`<${page.calm ? FirstScreen : AllControls} ...${props} shown=${shown} />`;
}

/** @param {TabProps} tab */
export function View(tab) {
  const explorer = useExplorer(tab);
  const [{ store }, { page, report }] = [explorer, tab];
  const [target, pair] = [useSecondText(store, "target"), useSecondText(store, "pair")];
  const [{ can }, { question, answer }] = [modelOf(store.asked.model), store.reply];
  const run = answer && "text" in answer && answer.text;
  // Cells are cut in the old answer's rows, which stay as they are from one edit to the next.
  useChange(
    page.blocking,
    () => page.blocking && store.asked.view.new_answer && explorer.changeView({ new_answer: false }),
  );

  function switchControls() {
    remember("controls", page.calm ? "all" : "few");
    page.calm = !page.calm;
    if (!page.calm) return;
    page.blocking = false;
    explorer.changeView({ ...CALM_VIEW, new_answer: store.asked.view.new_answer, as_text: store.asked.view.as_text });
  }

  const extras = html`
    ${can.textbook && html`<${ExampleEdits} explorer=${explorer} />`}${target.opener}${pair.opener}`;
  return html`
    <${TabPanel} ref=${explorer.root} tab=${tab} reply=${store.reply}
      class=${classes(page.calm && !run && "calm", page.blocking && "blocking", can.light && "follows-typing")}>
      <${Tour} ...${tab} />
      <${SentenceBar} store=${store} active=${tab.active} offers=${everyModel} examplesOf=${examplesOf}
        lines=${can.answers === "continuation"}
        fieldsFor=${(/** @type {Input} */ input, /** @type {boolean} */ typed) => following(store, input, typed)}>
        ${can.reads === "picture" && html`<${Pictures} store=${store} report=${report} />`}
        ${!page.calm && extras}
        <${Button} class="all-controls" onClick=${switchControls}>${say(page.calm ? "controls.all" : "controls.few")}<//>
      <//>
      ${target.box}${pair.box}
      ${can.accepts.includes("new_tokens") && html`<${Writing} explorer=${explorer} />`}
      <${Findings} model=${store.asked.model} startLesson=${tab.startLesson} />
      ${!run && isWriting(store) && html`<${BeingWritten} store=${store} news=${explorer.news} />`}
      ${!isWriting(store) && html`<${WhyOld} reply=${store.reply} floating />`}
      <div class="results">
        <${Maps} explorer=${explorer} report=${report} />
        ${run && html`<${TextView} explorer=${explorer} question=${question} run=${run} report=${report} />`}
        <${TourButton} />
      </div>
    <//>`;
}
