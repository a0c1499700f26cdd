/** Query, key, value: the story of one head on the user's sentence, a step at a time. */
/** @import { Story } from "../../core/api.js" */
/** @import { Place, TabProps } from "../../core/types.js" */
/** @import { Step } from "../../widgets/story/telling.js" */
import { keysOf } from "../../core/arrays.js";
import { useStore } from "../../core/asking.js";
import { modelOf, say } from "../../core/settings.js";
import { html } from "../../vendor/preact.js";
import { Button, Captioned, HeadPicker, named, Segments } from "../../widgets/controls.js";
import { opening, SentenceBar } from "../../widgets/sentence-bar.js";
import { StoryCaption, StoryPicture } from "../../widgets/story/story.js";
import { STEPS } from "../../widgets/story/telling.js";
import { marked, WhyOld } from "../../widgets/why-old.js";
import { UNMOVED } from "./arrows.js";

/** With no head, Python chooses one that suits the sentence. @type {Place} */
const ANY_HEAD = { kind: "encoder", layer: 0, head: null };

/** @param {{step: Step, onStep: (step: Step) => void, onEnd: () => void}} props */
function Steps({ step, onStep, onEnd }) {
  const index = STEPS.indexOf(step);
  const isLast = index === STEPS.length - 1;
  return html`<div class="story-steps">
    <${Segments} name=${say("story.steps")} value=${step} options=${named("story.lane", STEPS)} onChange=${onStep} />
    <output>${index + 1}/${STEPS.length}</output>
    <${Button} aria-disabled=${!index} onClick=${() => index && onStep(STEPS[index - 1])}>${say("story.back")}<//>
    <${Button} class="primary" onClick=${(/** @type {MouseEvent} */ { detail }) => (isLast ? detail > 1 || onEnd() : onStep(STEPS[index + 1]))}>
      ${say(isLast ? "story.play" : "story.next")}
    <//>
  </div>`;
}

/** @param {{story: Story, asked: Place & {model: string}, onChange: (place: Partial<Place>) => void}} props */
function WhichHead({ story, asked, onChange }) {
  const [{ layers, heads }, place] = [modelOf(asked.model), asked.head === null ? story : asked];
  return html`<div class="toolbar">
    <${Captioned} caption=${say("story.kind")}>
      <${Segments} name=${say("story.kind")} value=${asked.kind} options=${named("kind", keysOf(layers))}
        onChange=${(/** @type {Place["kind"]} */ kind) => onChange({ ...ANY_HEAD, kind })} />
    <//>
    <${HeadPicker} place=${place} layers=${layers[asked.kind]} heads=${heads[asked.kind]} mean=${false}
      onChange=${(/** @type {Partial<Place>} */ fields) => onChange({ layer: place.layer, head: place.head, ...fields })} />
    ${asked.head !== null && html`<${Button} class="small" onClick=${() => onChange({ head: null })}>${say("story.auto")}<//>`}
  </div>`;
}

/** @param {TabProps} tab */
export function OneHead(tab) {
  const { page, active } = tab;
  const store = useStore(tab, "story", () => ({ ...opening(), ...ANY_HEAD }));
  const { asked, reply } = store;
  const { step = "vector", word = null } = page.story ?? {};
  /** @param {{step?: Step, word?: number | null}} fields */
  const go = (fields) => (page.story = { step, word, ...fields });

  /** @param {{model: string, text: string}} input */
  function fieldsFor(input) {
    if (input.text !== asked.text || input.model !== asked.model) go({ word: null });
    return input.model === asked.model ? input : { ...input, ...ANY_HEAD };
  }

  /** @param {Partial<Place>} place */
  function pickHead(place) {
    if (place.kind || place.head === null) go({ word: null });
    else if (reply.answer && word === null) go({ word: reply.answer.query });
    store.ask(place);
  }

  /** @param {Story} story @param {typeof asked} question */
  function told(story, { model, text }) {
    const query = word !== null && word < story.queries.length ? word : story.query;
    return html`
      <div class="card story-card">
        <${Steps} step=${step} onStep=${(/** @type {Step} */ step) => go({ step })}
          onEnd=${() => Object.assign(page, { arrows: page.arrows ?? UNMOVED, section: "hand" })} />
        <${StoryCaption} story=${story} query=${query} step=${step} />
        <${StoryPicture} story=${story} query=${query} step=${step} about=${[modelOf(model).name, `“${text}”`]} onQuery=${(/** @type {number} */ word) => go({ word })} />
        <p class="note">${say("story.tap")}</p>
      </div>
      <${WhichHead} story=${story} asked=${asked} onChange=${pickHead} />`;
  }

  return html`<section ...${marked(reply, "anatomy-section")}>
    <${SentenceBar} store=${store} active=${active} fieldsFor=${fieldsFor} />
    <${WhyOld} reply=${reply} floating=${Boolean(reply.answer)} />
    ${reply.answer && told(reply.answer, reply.question)}
  </section>`;
}
