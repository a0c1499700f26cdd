/** Query, key, value: the story of one head on the user's sentence, a step at a time. */
/** @import { Story } from "../../core/api.js" */
/** @import { Page, Place, TabProps } from "../../core/types.js" */
/** @import { Shown } from "../../widgets/scene-section.js" */
/** @import { Step } from "../../widgets/story/telling.js" */
import { useStore } from "../../core/asking.js";
import { modelOf, say } from "../../core/settings.js";
import { html } from "../../vendor/preact.js";
import { Button, named, Segments } from "../../widgets/controls.js";
import { PlacePicker } from "../../widgets/place-picker.js";
import { SceneSection } from "../../widgets/scene-section.js";
import { opening } from "../../widgets/sentence-bar.js";
import { StoryCaption, StoryPicture } from "../../widgets/story/story.js";
import { STEPS } from "../../widgets/story/telling.js";
import { UNMOVED } from "./arrows.js";

/** With no head, Python chooses one that suits the sentence. @type {Place} */
const ANY_HEAD = { kind: "encoder", layer: 0, head: null };

/** With no word, the story follows the one that Python chose. @param {Page} page @param {{step?: Step, word?: number | null}} fields */
const go = (page, fields) => (page.story = { step: "vector", word: null, ...page.story, ...fields });

/** @param {{page: Page, step: Step}} props */
function Steps({ page, step }) {
  const index = STEPS.indexOf(step);
  /** @param {Step} [step] */
  const onStep = (step) => step && go(page, { step });
  const toArrows = () => Object.assign(page, { arrows: page.arrows ?? UNMOVED, section: "hand" });
  const next = STEPS[index + 1];
  /** A double click on the way to the last step must not leave the story. @param {MouseEvent} event */
  const onward = ({ detail }) => (next ? onStep(next) : detail > 1 || toArrows());
  return html`
    <div class="story-steps">
      <${Segments} name=${say("story.steps")} value=${step} options=${named("story.lane", STEPS)} onChange=${onStep} />
      <output>${index + 1}/${STEPS.length}</output>
      <${Button} aria-disabled=${!index} onClick=${() => onStep(STEPS[index - 1])}>${say("story.back")}<//>
      <${Button} class="primary" onClick=${onward}>${say(next ? "story.next" : "story.play")}<//>
    </div>`;
}

/** @param {Shown<Story, Place>} props */
function Told({ answer: story, store, page, caption }) {
  const { step = "vector", word = null } = page.story ?? {};
  const query = word !== null && word < story.queries.length ? word : story.query;
  const { kind, layer, head, model } = store.asked;
  const place = head === null ? { kind, layer: story.layer, head: story.head } : { kind, layer, head };
  /** Another layer or head keeps the word. @param {Partial<Place>} fields */
  function pick(fields) {
    go(page, { word: fields.kind ? null : query });
    store.ask(fields.kind ? { ...ANY_HEAD, kind: fields.kind } : { ...place, ...fields });
  }
  return html`
    <div class="card story-card">
      <${Steps} page=${page} step=${step} />
      <${StoryCaption} story=${story} query=${query} step=${step} />
      <${StoryPicture} story=${story} query=${query} step=${step} about=${caption} onQuery=${(/** @type {number} */ word) => go(page, { word })} />
      <p class="note">${say("story.tap")}</p>
    </div>
    <div class="toolbar">
      <${PlacePicker} name=${say("story.kind")} place=${place} layers=${modelOf(model).layers} heads=${modelOf(model).heads}
        mean=${false} onChange=${pick} />
      ${head !== null && html`<${Button} class="small" onClick=${() => pick({ kind })}>${say("story.auto")}<//>`}
    </div>`;
}

/** @param {TabProps} tab */
export function OneHead(tab) {
  const store = useStore(tab, "story", () => ({ ...opening(), ...ANY_HEAD }));
  /** @param {{model: string, text: string}} input */
  function fieldsFor(input) {
    const { model, text } = store.asked;
    if (input.text !== text || input.model !== model) go(tab.page, { word: null });
    return input.model === model ? input : { ...input, ...ANY_HEAD };
  }
  return html`<${SceneSection} tab=${tab} store=${store} fieldsFor=${fieldsFor} results=${Told} />`;
}
