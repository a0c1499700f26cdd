/** A real model's training, as its trainer recorded it. */
/** @import { Answer, Page, TabProps } from "../../core/types.js" */
import { useAnswer } from "../../core/asking.js";
import { labelName } from "../../core/format.js";
import { modelOf, say, settings } from "../../core/settings.js";
import { html } from "../../vendor/preact.js";
import { Select } from "../../widgets/controls.js";
import { Chart } from "../../widgets/plot.js";
import { Explained } from "../../widgets/terms.js";
import { marked, WhyOld } from "../../widgets/why-old.js";
import { FrameMap, FramePicker, frameIndex, LAST_MOMENT, placeWithin, StepSlider, withStepLine } from "./frames.js";

/** The default translator went on from the first one, whose run from nothing shows far more. */
const [CONTINUED, FROM_SCRATCH] = ["translator-2", "translator"];

/** @typedef {NonNullable<Page["replay"]>} ReplayMoment */

/** @param {{replay: Answer<"replay">, model: string, moment: ReplayMoment, page: Page}} props */
function Recording({ replay: { probes: sentences, frames, figure, guessing }, model, moment, page }) {
  const index = frameIndex(frames, moment.step);
  const frame = frames[index];
  const chosen = Math.min(moment.sentence, sentences.length - 1);
  const details = [`${say("replay.title")} · ${modelOf(model).name} · ${say("toy.step", frame)}`];
  /** @param {Partial<ReplayMoment>} fields */
  const change = (fields) => (page.replay = { ...moment, ...fields });
  const cards = sentences.map(({ source, answer }, sentence) => {
    const { output } = frame.probes[sentence];
    return html`
      <button type="button" class="card replay-sentence" aria-pressed=${sentence === chosen} onClick=${() => change({ sentence })}>
        <span class="note">${source}</span>
        <b>${labelName(output) || html`<em>${say("outcome.nothing")}</em>`}</b>
        ${output !== answer && html`<span class="note">${say("replay.wanted", { answer: labelName(answer) })}</span>`}
      </button>`;
  });

  function map() {
    const { weights } = frame.probes[chosen];
    const { tokens, source } = sentences[chosen];
    const place = placeWithin(moment, weights);
    return html`
      <${FramePicker} place=${place} weights=${weights} onChange=${change} />
      <${FrameMap} weights=${weights} tokens=${tokens} place=${place} details=${[...details, `“${source}”`]} kept=${[page, "replay"]} height=${400} />`;
  }

  const start = say(guessing ? "replay.guessing" : "replay.continued");
  const reference = frame.probes[0]?.weights.cross ? ` ${say("replay.reference")}` : "";
  return html`
    <p class="guide drawn"><${Explained} text="${start} ${say("replay.about")}${reference}" /></p>
    <${StepSlider} frames=${frames} index=${index} onChange=${change} />
    <div class="halves">
      <div class="part">
        <div class="replay-sentences drawn" role="group" aria-label=${say("replay.sentences")}>${cards}</div>
        <${Chart} name=${say("toy.loss.title")} figure=${withStepLine(figure, frame.step)} height=${220} details=${details} />
      </div>
      <div class="part">${chosen >= 0 && map()}</div>
    </div>`;
}

/** @param {TabProps} tab */
export function Replay({ page }) {
  const { replays } = settings;
  const first = replays[0] === CONTINUED && replays.includes(FROM_SCRATCH) ? FROM_SCRATCH : replays[0];
  const moment = page.replay ?? { ...LAST_MOMENT, model: first, sentence: 0 };
  const reply = useAnswer("replay", replays.length > 0 && { of: moment.model });
  const models = html`
    <${Select} name=${say("model")} value=${moment.model} options=${replays.map((id) => [id, modelOf(id).name])}
      onChange=${(/** @type {string} */ model) => (page.replay = { ...moment, model, step: null, sentence: 0 })} />`;
  return html`
    <section ...${marked(reply, "card replay")}>
      <div class="heading"><h2>${say("replay.title")}</h2>${replays.length > 0 && models}</div>
      ${replays.length ? html`<${WhyOld} reply=${reply} />` : html`<p class="alert">${say("replay.none")}</p>`}
      ${reply.answer && html`<${Recording} replay=${reply.answer} model=${reply.question.of} moment=${moment} page=${page} />`}
    </section>`;
}
