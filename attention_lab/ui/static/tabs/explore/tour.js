/**
 * The tour. It asks its own questions about the last sentence that was answered, so it needs nothing from Explore and
 * changes nothing there. While it runs, it hides whatever follows it.
 */
/** @import { OfferedModel, Story } from "../../core/api.js" */
/** @import { TabProps } from "../../core/types.js" */
import { useAnswer } from "../../core/asking.js";
import { useElement } from "../../core/hooks.js";
import { remember, remembered } from "../../core/memory.js";
import { modelOf, say, settings } from "../../core/settings.js";
import { html, signal, useLayoutEffect, useState } from "../../vendor/preact.js";
import { Bar, Button } from "../../widgets/controls.js";
import { opening } from "../../widgets/sentence-bar.js";
import { StoryCaption, StoryPicture } from "../../widgets/story/story.js";
import { lookOf, rowOf, STEPS } from "../../widgets/story/telling.js";
import { marked, WhyOld } from "../../widgets/why-old.js";
import { HideAWord, ManyHeads, Told } from "./tour-stops.js";

const STOPS = /** @type {const} */ (["look", ...STEPS, "many", "hide"]);

const running = signal(false);

/** @param {OfferedModel} model */
const canShow = ({ can }) => can.textbook;

/** Returns the user's last sentence, or an example if that was for a model that the tour cannot show. */
function firstInput() {
  const { model, text } = opening(canShow);
  return { model, text: opening(() => true).model === model ? text : modelOf(model).examples.sentences[0] };
}

/** Returns whether to offer the tour. It is offered once, and again only to one who has changed the language instead of answering. */
function takeOffer() {
  const before = remembered("tour");
  if (before === "done" || before === settings.language) return false;
  remember("tour", settings.language);
  return true;
}

/** @param {{onLeave: () => void, onLesson: (id: string) => void}} props */
function Stops({ onLeave, onLesson }) {
  const [input] = useState(firstInput);
  const [index, go] = useState(0);
  const [word, setWord] = useState(-1);
  const reply = useAnswer("story", input);
  const element = useElement();
  const stop = STOPS[index];
  const story = reply.answer;
  const lesson = settings.lessons.at(0);
  useLayoutEffect(() => {
    scrollTo({ top: 0 });
    element.current.focus({ preventScroll: true });
  }, []);

  /** The next button appears where this one was, so a double click counts once. @param {string} label @param {() => void} act */
  const action = (label, act, style = "") =>
    html`<${Button} class=${style} onClick=${(/** @type {MouseEvent} */ { detail }) => (detail > 1 && index > STOPS.length - 2) || act()}>${label}<//>`;

  /** @param {Story} story */
  function shown(story) {
    const told = { story, query: word < 0 ? story.query : word };
    if (stop === "many") return html`<${ManyHeads} input=${input} ...${told} />`;
    if (stop === "hide") return html`<${HideAWord} input=${input} ...${told} />`;
    const caption =
      stop === "look"
        ? html`<${Told} title=${say("tour.look.title")} text=${say("tour.look", { look: lookOf(story, rowOf(story, told.query)) })} />`
        : html`<${StoryCaption} ...${told} step=${stop} />`;
    return html`${caption}<${StoryPicture} ...${told} step=${stop === "look" ? null : stop} about=${[`“${input.text}”`]} onQuery=${setWord} />`;
  }

  const isLast = index === STOPS.length - 1;
  return html`<section ref=${element} ...${marked(reply, "card", "tour")} tabindex="-1" aria-label=${say("tour")}
    onKeyDown=${(/** @type {KeyboardEvent} */ { key }) => key === "Escape" && onLeave()}>
    <div class="tour-bar">
      <${Bar} share=${(index + 1) / STOPS.length} /><span>${index + 1}/${STOPS.length}</span>
      ${action(say(isLast ? "close" : "tour.skip"), onLeave, "leave")}
      ${index > 0 && action(say("story.back"), () => go(index - 1))}
      ${isLast ? lesson && action(say("tour.lesson"), () => onLesson(lesson.id), "primary") : action(say("story.next"), () => go(index + 1), "primary")}
    </div>
    <${WhyOld} reply=${reply} />
    ${story && shown(story)}
  </section>`;
}

/** The offer to a newcomer, and the tour itself. @param {Pick<TabProps, "page" | "active" | "startLesson">} props */
export function Tour({ page, active, startLesson }) {
  const [offered, setOffered] = useState(() => Boolean(page.calm) && settings.models.some(canShow) && takeOffer());
  // It ends with a change of tab, or it would run in the copies of Explore that a handout makes.
  useLayoutEffect(() => () => (running.value = false), [active]);
  /** @param {boolean} runs */
  function answer(runs) {
    remember("tour", "done");
    setOffered(false);
    running.value = runs;
  }
  /** @param {string} id */
  function toLesson(id) {
    answer(false);
    startLesson(id);
  }
  if (running.value) return html`<${Stops} onLeave=${() => answer(false)} onLesson=${toLesson} />`;
  if (!offered || !page.calm) return null;
  return html`
    <div class="tour-offer">
      <p><b>${say("tour.offer")}</b> <span>${say("tour.about")}</span></p>
      <${Button} class="primary" onClick=${() => answer(true)}>${say("tour.start")}<//>
      <button type="button" class="decline" aria-label=${say("tour.decline")} title=${say("tour.decline")} onClick=${() => answer(false)}>×</button>
    </div>`;
}

export const TourButton = () =>
  settings.models.some(canShow) &&
  html`<${Button} class="textual tour-opener" onClick=${() => (running.value = true)}>${say("tour.start")}<//>`;
