/** The tour's last two stops: the many heads, and a word that no head may read. */
/** @import { HeadMap, Story } from "../../core/api.js" */
import { range, sum } from "../../core/arrays.js";
import { useAnswer } from "../../core/asking.js";
import { toggleKeys, UNEDITED } from "../../core/edits.js";
import { isolated, placeName } from "../../core/format.js";
import { matrixOf } from "../../core/matrices.js";
import { modelOf, say } from "../../core/settings.js";
import { html, useState } from "../../vendor/preact.js";
import { Heatmap } from "../../widgets/heatmap/heatmap.js";
import { asLabel, joined, MarkedWords } from "../../widgets/outcome.js";
import { rowOf } from "../../widgets/story/telling.js";
import { Explained } from "../../widgets/terms.js";
import { Thumbnail } from "../../widgets/thumbnail.js";
import { Awaited, marked, WhyOld } from "../../widgets/why-old.js";

/** @typedef {{input: {model: string, text: string}, story: Story, query: number}} Props */

/** @param {{title: string, text: string}} props */
export const Told = ({ title, text }) =>
  html`<div class="story-caption" aria-live="polite"><h3>${title}</h3><p><${Explained} text=${text} /></p></div>`;

/** @param {Props} props */
export function ManyHeads({ input, story, query }) {
  const reply = useAnswer("every_head", input);
  const [place, pick] = useState({ layer: story.layer, head: story.head });
  const { layers, heads } = modelOf(input.model);
  const maps = reply.answer?.kinds.encoder;
  const total = sum(Object.keys(layers).map((kind) => layers[kind] * heads[kind]));
  const text = say("tour.many", { word: isolated(story.queries[query]), total, count: layers.encoder * heads.encoder });
  const name = placeName({ kind: "encoder", ...place });
  /** @param {HeadMap} maps @param {number} layer @param {number} head */
  const tile = (maps, layer, head) => html`
    <button type="button" aria-label=${placeName({ kind: "encoder", layer, head })} data-id="${layer}-${head}"
      aria-pressed=${layer === place.layer && head === place.head} onClick=${() => pick({ layer, head })}>
      <${Thumbnail} matrix=${matrixOf(maps, layer, head)} shape=${maps.values.shape.slice(2)} />
    </button>`;
  return html`
    <${Told} title=${say("tour.many.title")} text=${text} />
    <${WhyOld} reply=${reply} />
    <div ...${marked(reply, "tour-heads")}>
      <div class="tiles" style=${{ "--heads": heads.encoder }}>
        ${maps && range(layers.encoder).map((layer) => range(heads.encoder).map((head) => tile(maps, layer, head)))}
      </div>
      ${maps && html`<div><h4>${name}</h4><${Heatmap} name=${name} caption=${[name, input.text]} matrix=${matrixOf(maps, place.layer, place.head)} /></div>`}
    </div>`;
}

/** @param {Props} props */
export function HideAWord({ input, story, query }) {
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
