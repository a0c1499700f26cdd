/** "One word": Play, and the stop that it has reached. */
/** @import { Journey } from "../../core/api.js" */
/** @import { Caption } from "../../core/types.js" */
/** @import { Halt } from "./walk.js" */
import { say } from "../../core/settings.js";
import { html, useEffect, useState } from "../../vendor/preact.js";
import { Button } from "../../widgets/controls.js";
import { Diagram } from "../../widgets/diagram.js";
import { StoryCaption, StoryPicture } from "../../widgets/story/story.js";
import { captionOf, rowOf } from "../../widgets/story/telling.js";
import { Explained } from "../../widgets/terms.js";
import { INNER } from "./block.js";
import { boxName } from "./paper.js";
import { StopPicture, topicOf, whyOf } from "./stop.js";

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
export function stopTitle({ story }, halt) {
  const stack = say(halt.kind === "encoder" ? "kind.encoder" : "kind.decoder");
  const where = [stack, halt.box in INNER && say("journey.layer", halt), halt.step && say("journey.head", story)];
  return `${where.filter(Boolean).join(", ")}: ${boxName(halt)}`;
}

/**
 * Play stops by itself at the end, and whenever the walk is not `live`.
 * @param {{journey: Journey, walk: Halt[], index: number, live: boolean, onStop: (index: number) => void}} props
 */
export function Transport({ journey, walk, index, live, onStop }) {
  /** The index at which Play was last seen to be on. A move by anything but Play ends it. */
  const [playingAt, playAt] = useState(-1);
  const [last, stay] = [walk.length - 1, stayAt(journey, walk, walk[index])];
  const playing = live && playingAt === index && index < last;
  /** @param {number} next */
  function playOn(next) {
    playAt(next);
    onStop(next);
  }
  useEffect(() => {
    if (!playing) return playAt(-1);
    const timer = setTimeout(() => (document.hidden ? playAt(-1) : playOn(index + 1)), stay);
    return () => clearTimeout(timer);
  }, [playing, index, journey]);

  /** @param {{currentTarget: HTMLElement}} event */
  function toggle({ currentTarget }) {
    if (playing) return playAt(-1);
    playOn(index < last ? index : 0);
    // On a phone, or in large type, the stops are below the fold.
    if (innerWidth < 900 || document.body.classList.contains("presenting"))
      currentTarget.parentElement?.scrollIntoView();
  }
  /** @param {string} name @param {string} sign @param {number} to */
  const step = (name, sign, to) =>
    html`<${Button} class="step" aria-label=${say(`journey.${name}`)} aria-disabled=${!walk[to]} onClick=${() => walk[to] && onStop(to)}>${sign}<//>`;
  const count = `${index + 1} / ${walk.length}`;
  return html`<div class="transport">
    <${Button} class="primary play" onClick=${toggle}>
      ${say(playing ? "journey.pause" : "journey.play")}
      ${playing && html`<i key=${index} style=${{ animationDuration: `${stay}ms` }} />`}
    <//>
    ${step("back", "‹", index - 1)}${step("next", "›", index + 1)}
    <label class="slider">
      <input type="range" min="0" max=${last} value=${index} aria-label=${say("journey.scrub")}
        aria-valuetext="${count}, ${stopTitle(journey, walk[index])}"
        onInput=${(/** @type {{currentTarget: HTMLInputElement}} */ event) => onStop(event.currentTarget.valueAsNumber)} />
      <output>${count}</output>
    </label>
  </div>`;
}

/** @param {{journey: Journey, halt: Halt, caption: Caption, onWord: (word: number) => void}} props */
export function HaltView({ journey, halt, caption, onWord }) {
  const told = { story: journey.story, query: journey.word, step: halt.step };
  if (halt.step)
    return html`<${StoryCaption} ...${told} /><${StoryPicture} ...${told} about=${caption} onQuery=${onWord} />`;
  const why = whyOf(journey, halt);
  return html`
    <p class="why drawn" aria-live="polite"><${Explained} text=${why} /></p>
    <${Diagram} caption=${[stopTitle(journey, halt), why, caption.join(" · ")]} class="stop-picture drawn">
      <${StopPicture} key=${stopTitle(journey, halt)} journey=${journey} stop=${halt} />
    <//>`;
}
