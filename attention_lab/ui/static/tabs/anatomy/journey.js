/** "One word": Play, the stop that it has reached, and the word's tag in the figure. */
/** @import { Journey } from "../../core/api.js" */
/** @import { Shown } from "../../widgets/scene-section.js" */
/** @import { Layout } from "./figure.js" */
/** @import { Halt, StopPlace } from "./walk.js" */
/** @import { Panel, Picked } from "./whole-model.js" */
import { isEdited } from "../../core/edits.js";
import { say } from "../../core/settings.js";
import { html } from "../../vendor/preact.js";
import { Button, Toggle } from "../../widgets/controls.js";
import { Diagram } from "../../widgets/diagram.js";
import { Scrubber, usePlaying } from "../../widgets/playing.js";
import { StoryCaption, StoryPicture } from "../../widgets/story/story.js";
import { captionOf, rowOf } from "../../widgets/story/telling.js";
import { Explained } from "../../widgets/terms.js";
import { INNER } from "./block.js";
import { HALF_BOX, middleOf, position } from "./figure.js";
import { boxId, boxName } from "./paper.js";
import { carrierOf, StopPicture, topicOf, whyOf } from "./stop.js";
import { FIRST_STOP, indexOf, walkOf } from "./walk.js";

/** In milliseconds: to take in the picture, to read one letter, and to pass a stop whose sentence has been read. */
const [LOOKING, LETTER, PASSING] = [1500, 42, 1600];

/** Returns how long Play stays. Attention reads other words each time. @param {Journey} journey @param {Halt[]} walk @param {Halt} halt */
function stayAt(journey, walk, halt) {
  const { story, word } = journey;
  if (halt.step) return 2 * LOOKING + LETTER * captionOf(story, rowOf(story, word), halt.step).text.length;
  const first = walk.find((each) => !each.step && topicOf(journey, each) === topicOf(journey, halt));
  if (first === halt) return LOOKING + LETTER * whyOf(journey, halt).length;
  return halt.weights ? 2.5 * PASSING : PASSING;
}

/** @param {Journey} journey @param {Halt} halt */
function stopTitle({ story }, halt) {
  const stack = say(halt.kind === "encoder" ? "kind.encoder" : "kind.decoder");
  const where = [stack, halt.box in INNER && say("journey.layer", halt), halt.step && say("journey.head", story)];
  return `${where.filter(Boolean).join(", ")}: ${boxName(halt)}`;
}

/** @param {{journey: Journey, walk: Halt[], index: number, live: boolean, onHalt: (halt: Halt) => void}} props */
function Transport({ journey, walk, index, live, onHalt }) {
  /** @param {number} to */
  const onIndex = (to) => walk[to] && onHalt(walk[to]);
  const stay = stayAt(journey, walk, walk[index]);
  const { playing, toggle } = usePlaying(index, walk.length - 1, stay, onIndex, live);
  /** @param {{currentTarget: HTMLElement}} event */
  function play({ currentTarget }) {
    toggle();
    // On a phone, or in large type, the stops are below the fold.
    const cramped = innerWidth < 900 || document.body.classList.contains("presenting");
    if (cramped && !playing) currentTarget.parentElement?.scrollIntoView();
  }
  /** @param {string} name @param {string} sign @param {number} to */
  const step = (name, sign, to) =>
    html`<${Button} class="step" aria-label=${say(`journey.${name}`)} aria-disabled=${!walk[to]} onClick=${() => onIndex(to)}>${sign}<//>`;
  const count = `${index + 1} / ${walk.length}`;
  return html`
    <div class="transport">
      <${Button} class="primary play" onClick=${play}>
        ${say(playing ? "journey.pause" : "journey.play")}
        ${playing && html`<i key=${index} style=${{ animationDuration: `${stay}ms` }} />`}
      <//>
      ${step("back", "‹", index - 1)}${step("next", "›", index + 1)}
      <${Scrubber} name=${say("journey.scrub")} index=${index} last=${walk.length - 1} text=${count}
        spoken="${count}, ${stopTitle(journey, walk[index])}" onIndex=${onIndex} />
    </div>`;
}

/** The word as a tag between the stacks, where it covers no name. In the decoder it waits over the memory. @param {Layout} layout @param {Journey} journey @param {Halt} halt */
function travellers(layout, journey, halt) {
  /** @param {string} id @param {string} label @param {number} side */
  function tag(id, label, side) {
    const [box] = layout.boxes.filter((each) => each.id === id);
    const [x, y] = id === "encoder-memory" ? [box.x, box.top - 16] : [box.x + side * HALF_BOX, middleOf(box)];
    return html`<bdi key=${side} class="traveller ${side < 0 ? "target" : ""}" style=${position(layout, x, y)}>${label}</bdi>`;
  }
  const carrier = carrierOf(journey, halt);
  if (halt.kind === "encoder") return [tag(boxId(halt), carrier, 1)];
  return [tag("encoder-memory", journey.source[journey.word][0], 1), tag(boxId(halt), carrier, -1)];
}

/** @param {{journey: Journey, halt: Halt, caption: string[], onWord: (word: number) => void}} props */
function HaltView({ journey, halt, caption, onWord }) {
  const told = { story: journey.story, query: journey.word, step: halt.step };
  if (halt.step)
    return html`<${StoryCaption} ...${told} /><${StoryPicture} ...${told} about=${caption} onQuery=${onWord} />`;
  const why = whyOf(journey, halt);
  return html`
    <p class="why drawn" aria-live="polite"><${Explained} text=${why} /></p>
    <${Diagram} caption=${[stopTitle(journey, halt), why, ...caption]} class="stop-picture drawn">
      <${StopPicture} key=${stopTitle(journey, halt)} journey=${journey} stop=${halt} />
    <//>`;
}

/** @param {Shown<Journey, Picked>} shown @returns {Panel} */
export function oneWord({ store, question, answer: journey, page, caption, active }) {
  const reached = { ...FIRST_STOP, ...page.journey };
  const short = walkOf(journey, false);
  const whole = reached.whole || indexOf(short, reached) < 0;
  const walk = walkOf(journey, whole);
  const index = Math.max(0, indexOf(walk, reached));
  const halt = walk[index];
  /** @param {StopPlace} place */
  const reach = ({ kind, layer, box, step = null }, all = whole) =>
    (page.journey = { word: journey.word, kind, layer, box, step, whole: all });
  /** The short walk goes back to the last stop that it has too. @param {boolean} all */
  const onWhole = (all) =>
    reach(all ? halt : (walk.slice(0, index + 1).findLast((each) => indexOf(short, each) >= 0) ?? halt), all);
  /** @param {number} word */
  const onWord = (word) => store.takesEdits && store.ask({ word });
  const words = journey.source.map(
    ([label], word) =>
      html`<button type="button" class="word" aria-pressed=${word === journey.word} data-id="word-${word}" onClick=${() => onWord(word)}><bdi>${label}</bdi></button>`,
  );
  const crosses = ["encoder-memory", "cross-attention"].includes(boxId(halt));
  return {
    title: `${stopTitle(journey, halt)} · “${journey.source[journey.word][0]}”`,
    place: halt,
    // The short walk has one stop for some boxes, and none for others.
    onPick: (place) => reach((!whole && walk.find((each) => boxId(each) === boxId(place))) || place),
    flowing: crosses ? "across" : halt.box === "answer" && !journey.last ? "back" : "",
    marks: (layout) => travellers(layout, journey, halt),
    tools: html`<div class="words choices drawn" role="group" aria-label=${say("journey.word")}>${words}</div>`,
    body: html`
      ${(isEdited(question.intervention) || Boolean(question.target)) && html`<p class="notice">${say("journey.unedited")}</p>`}
      <${Transport} ...${{ journey, walk, index }} live=${active && store.reply.current} onHalt=${reach} />
      <div class="heading">
        <h3 class="drawn">${stopTitle(journey, halt)}</h3>
        <${Toggle} name=${say("journey.whole")} on=${whole} onChange=${onWhole} />
      </div>
      <${HaltView} ...${{ journey, halt, caption, onWord }} />`,
  };
}
