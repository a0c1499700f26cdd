/** One step of the story of one head: what is said, the board, and the step's arithmetic. */
/** @import { Story } from "../../core/api.js" */
/** @import { Caption } from "../../core/types.js" */
/** @import { Step } from "./telling.js" */
import { placeName } from "../../core/format.js";
import { useElement, useWidth } from "../../core/hooks.js";
import { say } from "../../core/settings.js";
import { html, useState } from "../../vendor/preact.js";
import { Diagram } from "../diagram.js";
import { Explained } from "../terms.js";
import { Board, widthNeeded } from "./board.js";
import { CloseUp } from "./close-up.js";
import { captionOf, colourOf, rowOf } from "./telling.js";

/** The width in rem of the close-up, with the gap beside it. */
const CLOSE_UP = 20.5;
/** The width in rem of an upright board with every lane. */
const ALL_LANES = 42;

/** @param {{story: Story, query: number, step: Step}} props */
export function StoryCaption({ story, query, step }) {
  const { title, text } = captionOf(story, rowOf(story, query), step);
  return html`<div class="story-caption drawn" aria-live="polite">
    <h3 class=${colourOf(step)}>${title}</h3>
    <p><${Explained} text=${text} /></p>
  </div>`;
}

/**
 * With no `step`, only the arcs between the words are drawn. `about` names the model and the text in a saved file.
 * @param {{story: Story, query: number, step: Step | null, about: Caption, onQuery: (query: number) => void}} props
 */
export function StoryPicture({ story, query, step, about, onQuery }) {
  const element = useElement();
  const width = useWidth(element);
  const [tapped, tap] = useState(/** @type {{story: Story, query: number, key: number} | null} */ (null));
  const row = rowOf(story, query);
  const key = tapped?.story === story && tapped.query === query ? tapped.key : -1;
  // Until a word's bars are tapped, the close-up is of the asking word's vector, and then of the key that fits best.
  const chosen = key >= 0 ? key : step !== "vector" ? row.best : story.kind === "cross" ? -1 : query;
  const room = width / Number.parseFloat(getComputedStyle(document.documentElement).fontSize);
  const needed = widthNeeded(story, row);
  const upright = room < needed;
  const beside = room >= CLOSE_UP + (upright ? CLOSE_UP : needed);
  const narrow = upright && room - (beside ? CLOSE_UP : 0) < ALL_LANES;
  const title = step ? captionOf(story, row, step).title : say("story.weight.title", { word: row.word });
  const askers = story.queries.map(
    (label, index) =>
      html`<button type="button" class="story-word" aria-pressed=${index === query} onClick=${() => onQuery(index)}><bdi>${label}</bdi></button>`,
  );
  return html`<div ref=${element} class="story">
    ${story.kind === "cross" && html`<div class="askers" role="group" aria-label=${say("story.asker")}><span>${say("story.asker")}</span>${askers}</div>`}
    <${Diagram} caption=${[title, [placeName(story), ...about].join(" · ")]} class="drawn stage ${beside ? "beside" : ""}">
      <${Board} ...${{ story, row, step, chosen, upright, narrow, onQuery }} onChoose=${(/** @type {number} */ key) => tap({ story, query, key })} />
      ${step && html`<${CloseUp} ...${{ story, row, step, chosen }} />`}
    <//>
  </div>`;
}
