/** "One word": what the figure and its panel show while a word is followed. */
/** @import { Journey } from "../../core/api.js" */
/** @import { Layout } from "./figure.js" */
/** @import { StopPlace } from "./walk.js" */
/** @import { Shown } from "./whole-model.js" */
import { isEdited } from "../../core/edits.js";
import { say } from "../../core/settings.js";
import { html } from "../../vendor/preact.js";
import { Toggle } from "../../widgets/controls.js";
import { HaltView, stopTitle, Transport } from "./journey.js";
import { boxId } from "./paper.js";
import { flowingAt, Travellers } from "./travellers.js";
import { indexOf, walkOf } from "./walk.js";

/** @type {Required<StopPlace> & {whole: boolean}} */
export const FIRST_STOP = { kind: "encoder", layer: 0, box: "tokens", step: null, whole: false };

/** Returns the props of Panels. @param {Shown<Journey>} shown @param {boolean} active */
export function oneWord({ store, question, answer: journey, page, caption }, active) {
  const reached = { ...FIRST_STOP, ...page.journey };
  const whole = reached.whole || indexOf(walkOf(journey, false), reached) < 0;
  const walk = walkOf(journey, whole);
  const index = Math.max(0, indexOf(walk, reached));
  const halt = walk[index];
  /** @param {StopPlace} place */
  const reach = ({ kind, layer, box, step = null }, all = whole) =>
    (page.journey = { word: journey.word, kind, layer, box, step, whole: all });
  /** The short walk has one stop for some boxes, and none for others. @param {StopPlace} place */
  const onPick = (place) => reach((!whole && walk.find((each) => boxId(each) === boxId(place))) || place);
  /** @param {boolean} all */
  function onWhole(all) {
    const short = walkOf(journey, false);
    reach(all ? halt : (walk.slice(0, index + 1).findLast((each) => indexOf(short, each) >= 0) ?? halt), all);
  }
  /** @param {number} word */
  const onWord = (word) => store.takesEdits && store.ask({ word });
  const words = journey.source.map(
    ([label], word) =>
      html`<button type="button" class="word" aria-pressed=${word === journey.word} data-id="word-${word}" onClick=${() => onWord(word)}><bdi>${label}</bdi></button>`,
  );
  return {
    title: `${stopTitle(journey, halt)} · “${journey.source[journey.word][0]}”`,
    place: halt,
    onPick,
    flowing: flowingAt(journey, halt),
    marks: (/** @type {Layout} */ layout) => html`<${Travellers} ...${{ layout, journey, halt }} />`,
    tools: html`<div class="words choices drawn" role="group" aria-label=${say("journey.word")}>${words}</div>`,
    children: html`
      ${(isEdited(question.intervention) || Boolean(question.target)) && html`<p class="notice">${say("journey.unedited")}</p>`}
      <${Transport} ...${{ journey, walk, index }} live=${active && store.reply.current} onStop=${(/** @type {number} */ to) => reach(walk[to])} />
      <div class="heading">
        <h3 class="drawn">${stopTitle(journey, halt)}</h3>
        <${Toggle} name=${say("journey.whole")} on=${whole} onChange=${onWhole} />
      </div>
      <${HaltView} ...${{ journey, halt, caption, onWord }} />`,
  };
}
