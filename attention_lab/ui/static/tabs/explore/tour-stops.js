/**
 * The tour's stops. They ask their own questions about the last sentence that was answered, so they need nothing from
 * Explore and change nothing there.
 */
/** @import { Story } from "../../core/api.js" */
import { sum } from "../../core/arrays.js";
import { useAnswer } from "../../core/asking.js";
import { toggleKeys, UNEDITED } from "../../core/edits.js";
import { Focus } from "../../core/focus.js";
import { isolated, placeName } from "../../core/format.js";
import { useElement } from "../../core/hooks.js";
import { matrixOf } from "../../core/matrices.js";
import { modelOf, say, settings } from "../../core/settings.js";
import { html, useLayoutEffect, useMemo, useState } from "../../vendor/preact.js";
import { Bar, Button } from "../../widgets/controls.js";
import { Grid } from "../../widgets/grid.js";
import { Heatmap } from "../../widgets/heatmap/heatmap.js";
import { asLabel, joined, MarkedWords } from "../../widgets/outcome.js";
import { opening } from "../../widgets/sentence-bar.js";
import { StoryCaption, StoryPicture } from "../../widgets/story/story.js";
import { lookOf, rowOf, STEPS } from "../../widgets/story/telling.js";
import { Explained } from "../../widgets/terms.js";
import { Awaited, marked, WhyOld } from "../../widgets/why-old.js";

const STOPS = /** @type {const} */ (["look", ...STEPS, "many", "hide"]);

/** @typedef {{input: {model: string, text: string}, story: Story, query: number}} Props */

/** @param {{title: string, text: string}} props */
const Told = ({ title, text }) =>
  html`<div class="story-caption" aria-live="polite"><h3>${title}</h3><p><${Explained} text=${text} /></p></div>`;

/** @param {Props} props */
function ManyHeads({ input, story, query }) {
  const reply = useAnswer("every_head", input);
  const [place, pick] = useState({ layer: story.layer, head: story.head });
  const { layers, heads } = modelOf(input.model);
  const maps = reply.answer?.kinds.encoder;
  const total = sum(Object.keys(layers).map((kind) => layers[kind] * heads[kind]));
  const text = say("tour.many", { word: isolated(story.queries[query]), total, count: layers.encoder * heads.encoder });
  const name = placeName({ kind: "encoder", ...place });
  const focus = useMemo(() => new Focus(), []);
  // The text counts heads, so the layers' means are left out.
  const heatmaps =
    maps &&
    html`<${Grid} heads=${{ maps: { ...maps, columns: maps.columns.slice(0, -1) }, kind: "encoder" }} selected=${place} focus=${focus} onPick=${pick} />
      <div><h4>${name}</h4><${Heatmap} name=${name} caption=${[name, input.text]} matrix=${matrixOf(maps, place.layer, place.head)} focus=${focus} /></div>`;
  return html`
    <${Told} title=${say("tour.many.title")} text=${text} />
    <${Awaited} reply=${reply} class="tour-heads">${heatmaps}<//>`;
}

/** @param {Props} props */
function HideAWord({ input, story, query }) {
  const [intervention, edit] = useState(UNEDITED);
  const reply = useAnswer("every_head", input, { intervention });
  if (!reply.answer) return html`<${Awaited} reply=${reply} />`;
  const { words, before, after, edited } = reply.answer.outcome;
  /** @param {number} piece */
  const wordAt = (piece) => words.groups.find(({ pieces }) => pieces.includes(piece));
  const suggested = [query, rowOf(story, query).best]
    .map(wordAt)
    .sort((first, second) => Number(second?.label.length ?? 0) - Number(first?.label.length ?? 0))[0];
  const changed = joined(before) !== joined(after);
  const text = edited
    ? say(changed ? "tour.changed" : "tour.same")
    : say("tour.hide", { word: isolated(suggested?.label ?? "") });
  const choices = words.groups.map(
    ({ label, pieces }) => html`<button type="button" class="word"
      aria-pressed=${intervention.hidden.some(({ position }) => pieces.includes(position))}
      onClick=${() => edit(toggleKeys(intervention, "encoder", [...pieces]))}><bdi>${label}</bdi></button>`,
  );
  return html`
    <${Told} title=${say("tour.hide.title")} text=${text} />
    <${WhyOld} reply=${reply} floating />
    <div ...${marked(reply, "tour-hiding")}>
      <div class="words">${choices}</div>
      <p class="now drawn"><${MarkedWords} words=${asLabel(after)} glosses=${reply.answer.outcome.glosses} /></p>
      ${changed && html`<p class="note drawn">${say("tour.before")} <${MarkedWords} words=${asLabel(before)} old /></p>`}
    </div>`;
}

/** Returns the user's last sentence, or an example if that was for a model that the tour cannot show. */
function firstInput() {
  const { model, text } = opening();
  return { model, text: opening(() => true).model === model ? text : modelOf(model).examples.sentences[0] };
}

/** @param {{onLeave: () => void, onLesson: (id: string) => void}} props */
export function Stops({ onLeave, onLesson }) {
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
