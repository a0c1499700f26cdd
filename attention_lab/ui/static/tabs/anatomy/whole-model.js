/** The model's figure, beside what happens in the box that is picked: to one word, or to every token. */
/** @import { Journey, Kind, ModelStructure, OpenedBlock } from "../../core/api.js" */
/** @import { EditedScene, Result, TabProps } from "../../core/types.js" */
/** @import { Shown } from "../../widgets/scene-section.js" */
/** @import { Layout } from "./figure.js" */
/** @import { Box } from "./paper.js" */
/** @import { StopPlace } from "./walk.js" */
import { useStore } from "../../core/asking.js";
import { labelName } from "../../core/format.js";
import { useElement } from "../../core/hooks.js";
import { ask } from "../../core/server.js";
import { modelOf, say } from "../../core/settings.js";
import { html, useLayoutEffect } from "../../vendor/preact.js";
import { named, Segments } from "../../widgets/controls.js";
import { Diagram } from "../../widgets/diagram.js";
import { SceneSection } from "../../widgets/scene-section.js";
import { opening } from "../../widgets/sentence-bar.js";
import { blockIn, everyToken, INNER } from "./block.js";
import { Figure } from "./figure.js";
import { oneWord } from "./journey.js";
import { boxId, paperLayout } from "./paper.js";
import { canBeDrawn, Parts } from "./parts.js";
import { FIRST_STOP } from "./walk.js";

/** @typedef {{kind: Kind, block: string, layer: number, head: number, following: boolean, word: number | null}} Picked */
/**
 * What either way of looking shows beside the paper's figure, and how the figure serves it.
 * @typedef {{title: string, place: StopPlace, onPick: (place: StopPlace) => void, tools: unknown, body: unknown,
 *   marks?: (layout: Layout) => unknown, flowing?: string}} Panel
 */

/** @type {Omit<Picked, "following">} */
const START = { kind: "encoder", block: "positions", layer: 0, head: 0, word: null };

/**
 * A journey has all its stops in one answer, so Play asks for nothing on the way.
 * @param {EditedScene & Picked} asked @param {AbortSignal} signal @returns {Promise<Result<Journey | OpenedBlock | ModelStructure>>}
 */
function send({ following, word, ...scene }, signal) {
  const { model, text, layer } = scene;
  if (!modelOf(model).can.textbook) return ask("structure", { model, text, layer }, signal);
  return following ? ask("journey", { model, text, word }, signal) : ask("block", scene, signal);
}

/** The paper's figure, and the panel beside it. @param {Shown<any, Picked>} shown */
function Textbook(shown) {
  const { store, question, answer, page, caption } = shown;
  const { title, place, onPick, marks, flowing, tools, body } = answer.stops ? oneWord(shown) : everyToken(shown);
  const { layers } = modelOf(question.model);
  const layout = paperLayout(layers);
  const panel = useElement();
  /** @param {string} id */
  function pick(id) {
    const [kind, box] = /** @type {[Kind, Box]} */ (id.split("-"));
    onPick({ kind, box, layer: box in INNER ? Math.min(place.layer, layers[kind] - 1) : 0 });
    // On a phone the panel is above the figure, out of sight.
    if (panel.current.offsetLeft < 40) panel.current.scrollIntoView();
  }
  /** Both ways of looking keep the place. @param {"word" | "all"} mode */
  function onMode(mode) {
    const { kind, layer, box } = place;
    if (mode === "all") return store.ask({ following: false, kind, layer, block: blockIn(place) });
    page.journey = { ...FIRST_STOP, word: store.asked.word, kind, layer, box };
    store.ask({ following: true });
  }
  return html`
    <div class="card figure-card">
      <${Diagram} caption=${[title, ...caption]}>
        <${Figure} layout=${layout} lit=${[boxId(place)]} onPick=${pick} flowing=${flowing}>${marks?.(layout)}<//>
      <//>
      <p class="note drawn">
        ${say("anatomy.output")} <b>${labelName(answer.output)}</b>
        ${Object.values(answer.notices).map((each) => html`<span class="notice">${each}</span>`)}
      </p>
    </div>
    <div ref=${panel} class="card block-panel">
      <div class="toolbar">
        <${Segments} name=${say("anatomy.show")} value=${store.asked.following ? "word" : "all"}
          options=${named("anatomy.show", ["word", "all"])} onChange=${onMode} />
        ${tools}
      </div>
      ${body}
    </div>`;
}

/** @param {Shown<object>} shown */
const Panels = (shown) =>
  html`<div class="anatomy-panels"><${"parts" in shown.answer ? Parts : Textbook} ...${shown} /></div>`;

/** @param {TabProps} tab */
export function WholeModel(tab) {
  const { page } = tab;
  const usual = () => ({ ...opening(canBeDrawn), ...START, following: true });
  const store = useStore(tab, send, usual, {
    fromLink: (scene) => ({ ...scene, following: Boolean(page.journey), word: page.journey?.word ?? null }),
    toLink: ({ following, word, ...scene }) => scene,
  });
  const { answer } = store.reply;
  // A link follows a word if its page has a journey.
  useLayoutEffect(() => {
    if (answer) page.journey = "stops" in answer ? { ...FIRST_STOP, ...page.journey, word: answer.word } : undefined;
  }, [answer]);

  /** @param {{model: string, text: string}} input */
  function fieldsFor(input) {
    const { model, text, word } = store.asked;
    if (input.model === model) return { ...input, word: input.text === text ? word : null };
    page.part = undefined;
    return { ...input, ...START };
  }
  return html`<${SceneSection} tab=${tab} store=${store} class="whole-model" offers=${canBeDrawn} fieldsFor=${fieldsFor} results=${Panels} />`;
}
