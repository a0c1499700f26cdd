/** A two-layer model learns a toy task while the class watches. */
/** @import { Moment } from "../../core/api.js" */
/** @import { Page, TabProps } from "../../core/types.js" */
/** @import { Training } from "./training.js" */
/** @import { Watching } from "./watching.js" */
import { fixed, percent } from "../../core/format.js";
import { say, settings } from "../../core/settings.js";
import { html } from "../../vendor/preact.js";
import { keeping } from "../../widgets/binding.js";
import { named, Segments, TextBox } from "../../widgets/controls.js";
import { Explained } from "../../widgets/terms.js";
import { marked, WhyOld } from "../../widgets/why-old.js";
import { FrameMap, FramePicker, frameIndex, LAST_MOMENT, placeWithin } from "./frames.js";
import { Timeline, ToyAnswer, ToyCurves, TrainButton, unpadded } from "./toy-parts.js";
import { useWatching } from "./watching.js";

const TASKS = ["copy", "reverse", "sort"];

/** @param {{training: Training}} props */
function OwnDigits({ training }) {
  /** @param {string} text @param {boolean} submitted */
  const onText = (text, submitted) => submitted && training.lookAt(text.trim() || null);
  return html`<${TextBox} name=${say("toy.own")} first=${training.digits.value} onText=${onText} submit=${say("toy.try")} placeholder=${say("toy.own.placeholder")} />`;
}

/** @param {Watching & {page: Page}} props */
function Learning(props) {
  const { watched, index, onChange, page } = props;
  const { task, runs, live, source } = watched;
  const frame = runs[0].frames[index];
  const place = placeWithin(page.live ?? LAST_MOMENT, frame.weights);
  const hint = !settings.may_train ? "toy.host_only" : live ? "toy.scrub.about" : "toy.start.about";
  const details = [`${say(`toy.task.${task}`)} · ${source} · ${say("toy.step", frame)}`];
  return html`
    <div class="toolbar">
      <${Timeline} ...${props} />
      <p class="figures drawn">${say("toy.figures", { loss: fixed(frame.loss, 3), accuracy: percent(frame.accuracy, 1) })}</p>
    </div>
    <div class="toolbar"><${ToyAnswer} run=${runs[0]} frame=${frame} />${live && html`<${OwnDigits} key=${live} training=${live} />`}</div>
    <div class="parts toy-panels">
      <${ToyCurves} ...${props} names=${[""]} details=${details} height=${380} />
      <div class="part">
        <${FramePicker} place=${place} weights=${frame.weights} onChange=${onChange} />
        <${FrameMap} weights=${frame.weights} masks=${runs[0].masks} tokens=${unpadded(runs[0])} place=${place} details=${details}
          kept=${[page, "live"]} height=${350} />
      </div>
    </div>
    <p class="guide drawn"><${Explained} text="${say(`toy.guide.${task}`)} ${say(hint)}" /></p>`;
}

/** @param {TabProps} tab */
export function Live({ page }) {
  const task = page.task ?? "reverse";
  const { reply, watched } = useWatching({ task });
  /** @param {Partial<Moment>} fields */
  const onChange = (fields) => (page.live = { ...(page.live ?? LAST_MOMENT), ...fields });
  const props = watched && { watched, index: frameIndex(watched.runs[0].frames, page.live?.step ?? null), onChange };
  return html`
    <section ...${marked(reply, "card live")}>
      <div class="heading">
        <h2>${say("toy.title")}${watched && html`<span class="tag">${watched.source}</span>`}</h2>
        <${Segments} name=${say("toy.task")} value=${task} options=${named("toy.task", TASKS)} onChange=${keeping(page, "task")} />
        ${props && html`<${TrainButton} ...${props} label=${say("toy.start")} class="primary" />`}
      </div>
      <${WhyOld} reply=${reply} />
      ${props && html`<${Learning} ...${props} page=${page} />`}
    </section>`;
}
