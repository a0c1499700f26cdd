/** A two-layer model learns a toy task while the class watches. */
/** @import { Moment } from "../../core/api.js" */
/** @import { Page, TabProps } from "../../core/types.js" */
/** @import { Training } from "./training.js" */
/** @import { Task, Watched } from "./watching.js" */
import { fixed, percent } from "../../core/format.js";
import { say, settings } from "../../core/settings.js";
import { html, useState } from "../../vendor/preact.js";
import { named, Segments, TextBox } from "../../widgets/controls.js";
import { Heatmap } from "../../widgets/heatmap/heatmap.js";
import { Explained } from "../../widgets/terms.js";
import { marked, WhyOld } from "../../widgets/why-old.js";
import { frameMatrix, frameTitle, LAST_MOMENT, PlacePicker, placeWithin } from "./frames.js";
import { sourceOf, Timeline, ToyAnswer, ToyCurves, TrainButton, unpadded } from "./toy-parts.js";
import { useWatching } from "./watching.js";

const TASKS = ["copy", "reverse", "sort"];

/** @param {{training: Training}} props */
function OwnDigits({ training }) {
  const [text, setText] = useState(training.digits.value ?? "");
  /** @param {string} typed @param {boolean} submitted */
  function onText(typed, submitted) {
    setText(typed);
    if (submitted) training.lookAt(typed.trim() || null);
  }
  return html`<${TextBox} name=${say("toy.own")} value=${text} onText=${onText} submit=${say("toy.try")} placeholder=${say("toy.own.placeholder")} />`;
}

/** @param {{watched: Watched, page: Page, onChange: (fields: Partial<Moment>) => void}} props */
function Learning({ watched, page, onChange }) {
  const { task, runs, index, live, training } = watched;
  const [run, frame] = [runs[0], runs[0].frames[index]];
  const place = placeWithin(page.live ?? LAST_MOMENT, frame.weights);
  const hint = !settings.may_train ? "toy.host_only" : live ? "toy.scrub.about" : "toy.start.about";
  const details = [`${say(`toy.task.${task}`)} · ${sourceOf(watched)} · ${say("toy.step", frame)}`];
  const matrix = frameMatrix(frame.weights[place.kind], unpadded(run), place, run.masks[place.kind]);
  return html`
    <div class="toolbar">
      <${Timeline} watched=${watched} />
      <p class="figures drawn">${say("toy.figures", { loss: fixed(frame.loss, 3), accuracy: percent(frame.accuracy, 1) })}</p>
    </div>
    <div class="toolbar">
      <${ToyAnswer} run=${run} frame=${frame} />
      ${live && html`<${OwnDigits} key=${training} training=${training} />`}
    </div>
    <div class="parts toy-panels">
      <${ToyCurves} watched=${watched} names=${[""]} details=${details} height=${380} />
      <div class="part">
        <${PlacePicker} place=${place} weights=${frame.weights} onChange=${onChange} />
        <${Heatmap} name=${say("heatmap.name")} matrix=${matrix} caption=${[frameTitle(place, frame), ...details]}
          kept=${[page, "live"]} height=${350} />
      </div>
    </div>
    <p class="guide drawn"><${Explained} text="${say(`toy.guide.${task}`)} ${say(hint)}" /></p>`;
}

/** @param {TabProps} tab */
export function Live({ page }) {
  const task = page.task ?? "reverse";
  /** @param {Partial<Moment>} fields */
  const change = (fields) => (page.live = { ...(page.live ?? LAST_MOMENT), ...fields });
  const { reply, watched } = useWatching({ task }, page.live?.step ?? null, (step) => change({ step }));
  return html`
    <section ...${marked(reply, "card live")}>
      <div class="heading">
        <h2>${say("toy.title")}${watched && html`<span class="tag">${sourceOf(watched)}</span>`}</h2>
        <${Segments} name=${say("toy.task")} value=${task} options=${named("toy.task", TASKS)}
          onChange=${(/** @type {Task} */ next) => (page.task = next)} />
        ${watched && html`<${TrainButton} watched=${watched} label=${say("toy.start")} class="primary" />`}
      </div>
      <${WhyOld} reply=${reply} />
      ${watched && html`<${Learning} watched=${watched} page=${page} onChange=${change} />`}
    </section>`;
}
