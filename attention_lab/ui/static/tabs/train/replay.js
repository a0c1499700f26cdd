/** A real model's training, as its trainer recorded it. */
/** @import { Answer, Page, TabProps } from "../../core/types.js" */
import { useAnswer } from "../../core/asking.js";
import { labelName } from "../../core/format.js";
import { modelOf, say, settings } from "../../core/settings.js";
import { html } from "../../vendor/preact.js";
import { Select } from "../../widgets/controls.js";
import { Heatmap } from "../../widgets/heatmap/heatmap.js";
import { Chart } from "../../widgets/plot.js";
import { Explained } from "../../widgets/terms.js";
import { marked, WhyOld } from "../../widgets/why-old.js";
import {
  frameIndex,
  frameMatrix,
  frameTitle,
  LAST_MOMENT,
  PlacePicker,
  placeWithin,
  Scrubber,
  withStepLine,
} from "./frames.js";

/** The default translator went on from the first one, whose run from nothing shows far more. */
const [CONTINUED, FROM_SCRATCH] = ["translator-2", "translator"];

/** @typedef {NonNullable<Page["replay"]>} ReplayMoment */

/** @param {{replay: Answer<"replay">, model: string, moment: ReplayMoment, page: Page}} props */
function Recording({ replay: { probes: sentences, frames, figure, guessing }, model, moment, page }) {
  const [index, chosen] = [frameIndex(frames, moment.step), Math.min(moment.sentence, sentences.length - 1)];
  const [frame, name] = [frames[index], `${say("replay.title")} · ${modelOf(model).name}`];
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
    const [{ weights }, { tokens, source }] = [frame.probes[chosen], sentences[chosen]];
    const place = placeWithin(moment, weights);
    return html`
      <${PlacePicker} place=${place} weights=${weights} onChange=${change} />
      <${Heatmap} name=${say("heatmap.name")} matrix=${frameMatrix(weights[place.kind], tokens, place)} height=${400}
        caption=${[frameTitle(place, frame), `${name} · “${source}”`]} kept=${[page, "replay"]} />`;
  }

  const about = [
    guessing ? "replay.guessing" : "replay.continued",
    "replay.about",
    ...(frame.probes[0]?.weights.cross ? ["replay.reference"] : []),
  ];
  return html`
    <p class="guide drawn"><${Explained} text=${about.map((key) => say(key)).join(" ")} /></p>
    <${Scrubber} frames=${frames} index=${index} onStep=${(/** @type {number | null} */ step) => change({ step })} />
    <div class="halves">
      <div class="part">
        <div class="replay-sentences drawn" role="group" aria-label=${say("replay.sentences")}>${cards}</div>
        <${Chart} name=${say("toy.loss.title")} figure=${withStepLine(figure, frame.step)} height=${220}
          details=${[`${name} · ${say("toy.step", frame)}`]} />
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
