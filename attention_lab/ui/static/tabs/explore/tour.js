/** The offer of the tour, and its start. While it runs, it hides whatever follows it. */
/** @import { TabProps } from "../../core/types.js" */
import { remember, remembered } from "../../core/memory.js";
import { say, settings } from "../../core/settings.js";
import { html, signal, useLayoutEffect, useState } from "../../vendor/preact.js";
import { Button } from "../../widgets/controls.js";
import { onDemand } from "../../widgets/on-demand.js";

const Stops = onDemand(async () => (await import("./tour-stops.js")).Stops);
export const touring = signal(false);

const isPossible = () => settings.models.some(({ can }) => can.textbook);

/** Returns whether to offer the tour. It is offered once, and again only to one who has changed the language instead of answering. */
function takeOffer() {
  const before = remembered("tour");
  if (before === "done" || before === settings.language) return false;
  remember("tour", settings.language);
  return true;
}

/** The offer to a newcomer, and the tour itself. @param {Pick<TabProps, "page" | "active" | "startLesson">} props */
export function Tour({ page, active, startLesson }) {
  const [offered, setOffered] = useState(() => Boolean(page.calm) && isPossible() && takeOffer());
  // It ends with a change of tab, or it would run in the copies of Explore that a handout makes.
  useLayoutEffect(() => () => (touring.value = false), [active]);
  /** @param {boolean} runs */
  function answer(runs) {
    remember("tour", "done");
    setOffered(false);
    touring.value = runs;
  }
  /** @param {string} id */
  function toLesson(id) {
    answer(false);
    startLesson(id);
  }
  if (touring.value) return html`<${Stops} onLeave=${() => answer(false)} onLesson=${toLesson} />`;
  if (!offered || !page.calm) return null;
  return html`
    <div class="tour-offer">
      <p><b>${say("tour.offer")}</b> <span>${say("tour.about")}</span></p>
      <${Button} class="primary" onClick=${() => answer(true)}>${say("tour.start")}<//>
      <button type="button" class="decline" aria-label=${say("tour.decline")} title=${say("tour.decline")} onClick=${() => answer(false)}>×</button>
    </div>`;
}

export const TourButton = () =>
  isPossible() &&
  html`<${Button} class="textual tour-opener" onClick=${() => (touring.value = true)}>${say("tour.start")}<//>`;
