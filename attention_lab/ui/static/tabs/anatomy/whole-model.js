/** The model's figure, beside what happens in the box that is picked: to one word, or to every token. */
/** @import { Journey, ModelStructure, OfferedModel, OpenedBlock } from "../../core/api.js" */
/** @import { Store } from "../../core/store.js" */
/** @import { Caption, EditedScene, Page, Result, TabProps } from "../../core/types.js" */
/** @import { Picked } from "./block.js" */
/** @import { StopPlace } from "./walk.js" */
import { useStore } from "../../core/asking.js";
import { labelName } from "../../core/format.js";
import { useElement } from "../../core/hooks.js";
import { ask } from "../../core/server.js";
import { modelOf, say } from "../../core/settings.js";
import { html, useLayoutEffect } from "../../vendor/preact.js";
import { Segments } from "../../widgets/controls.js";
import { Diagram } from "../../widgets/diagram.js";
import { opening, SentenceBar } from "../../widgets/sentence-bar.js";
import { marked, WhyOld } from "../../widgets/why-old.js";
import { blockIn, INNER } from "./block.js";
import { everyToken } from "./every-token.js";
import { Figure } from "./figure.js";
import { FIRST_STOP, oneWord } from "./one-word.js";
import { boxId, paperLayout, placeOf } from "./paper.js";
import { Parts } from "./parts.js";
import { hasOneStack } from "./stack.js";

/** @typedef {EditedScene & Picked & {following: boolean, word: number | null}} Asked */
/** @typedef {Journey | OpenedBlock | ModelStructure} Answer */
/** @template Data @typedef {{store: Store<Asked, Answer>, question: Asked, answer: Data, page: Page, caption: Caption}} Shown */

/** @type {Picked} */
const START = { kind: "encoder", block: "positions", layer: 0, head: 0 };

/** @param {OfferedModel} model */
const offers = (model) => model.can.textbook || hasOneStack(model);

/**
 * A journey has all its stops in one answer, so Play asks for nothing on the way.
 * @param {Asked} asked @param {AbortSignal} signal @returns {Promise<Result<Answer>>}
 */
function send({ following, word, ...scene }, signal) {
  const { model, text, layer } = scene;
  if (!modelOf(model).can.textbook) return ask("structure", { model, text, layer }, signal);
  return following ? ask("journey", { model, text, word }, signal) : ask("block", scene, signal);
}

/**
 * The paper's figure, and the panel beside it.
 * @param {Shown<Journey | OpenedBlock> & {title: string, place: StopPlace, onPick: (place: StopPlace) => void, onMode: () => void,
 *   marks?: (layout: ReturnType<typeof paperLayout>) => unknown, flowing?: string, tools: unknown, children: unknown}} props
 */
function Panels({ store, question, answer, caption, title, place, onPick, onMode, marks, flowing, tools, children }) {
  const [{ layers }, panel] = [modelOf(question.model), useElement()];
  const layout = paperLayout(layers);
  /** @param {string} id */
  function pick(id) {
    const { kind, box } = placeOf(id);
    onPick({ kind, box, layer: box in INNER ? Math.min(place.layer, layers[kind] - 1) : 0 });
    // On a phone the panel is above the figure, out of sight.
    if (panel.current.offsetLeft < 40) panel.current.scrollIntoView();
  }
  const modes = [
    [true, say("anatomy.show.word")],
    [false, say("anatomy.show.all")],
  ];
  return html`
    <div class="card figure-card">
      <${Diagram} caption=${[title, caption.join(" · ")]}>
        <${Figure} layout=${layout} lit=${[boxId(place)]} onPick=${pick} flowing=${flowing}>${marks?.(layout)}<//>
      <//>
      <p class="note drawn">
        ${say("anatomy.output")} <b>${labelName(answer.output)}</b>
        ${Object.values(answer.notices).map((each) => html`<span class="notice">${each}</span>`)}
      </p>
    </div>
    <div ref=${panel} class="card block-panel">
      <div class="toolbar">
        <${Segments} name=${say("anatomy.show")} value=${store.asked.following} options=${modes} onChange=${onMode} />${tools}
      </div>
      ${children}
    </div>`;
}

/** @param {TabProps} tab */
export function WholeModel(tab) {
  const { page, active } = tab;
  const store = useStore(
    tab,
    send,
    () => ({ ...opening(offers), ...START, following: true, word: /** @type {number | null} */ (null) }),
    {
      fromLink: (scene) => ({ ...scene, following: Boolean(page.journey), word: page.journey?.word ?? null }),
      toLink: ({ following, word, ...scene }) => scene,
    },
  );
  const { asked, reply } = store;
  const { question, answer } = reply;
  // A link follows a word if its page has a journey.
  useLayoutEffect(() => {
    if (answer) page.journey = "stops" in answer ? { ...FIRST_STOP, ...page.journey, word: answer.word } : undefined;
  }, [answer]);

  /** @param {{model: string, text: string}} input */
  function fieldsFor(input) {
    if (input.model === asked.model) return { ...input, word: input.text === asked.text ? asked.word : null };
    page.part = undefined;
    return { ...input, ...START, word: null };
  }

  /** @param {Asked} question @param {Answer} answer */
  function results(question, answer) {
    const shown = { store, question, page, caption: [modelOf(question.model).name, `“${question.text}”`] };
    if ("parts" in answer)
      return html`<${Parts} structure=${answer} ...${shown} onLayer=${(/** @type {number} */ layer) => store.ask({ layer })} />`;
    const view = "stops" in answer ? oneWord({ ...shown, answer }, active) : everyToken({ ...shown, answer });
    /** Both views keep the place. */
    function onMode() {
      const { kind, layer, box } = view.place;
      if (asked.following) return store.ask({ following: false, kind, layer, block: blockIn(view.place) });
      page.journey = { ...FIRST_STOP, word: asked.word, kind, layer, box };
      store.ask({ following: true });
    }
    return html`<${Panels} ...${shown} answer=${answer} ...${view} onMode=${onMode} />`;
  }

  return html`<section ...${marked(reply, "anatomy-section", "whole-model")}>
    <${SentenceBar} store=${store} active=${active} offers=${offers} fieldsFor=${fieldsFor} />
    <${WhyOld} reply=${reply} floating=${Boolean(answer)} />
    <div class="anatomy-panels">${question && results(question, answer)}</div>
  </section>`;
}
