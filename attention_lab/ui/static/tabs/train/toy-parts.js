/** What Live and Break it both show of the toys: their buttons, two curves and a run's answer. */
/** @import { Toy, ToyFrame } from "../../core/api.js" */
/** @import { Caption } from "../../core/types.js" */
/** @import { Watched } from "./watching.js" */
import { say, settings } from "../../core/settings.js";
import { html } from "../../vendor/preact.js";
import { Button } from "../../widgets/controls.js";
import { Chart, merged } from "../../widgets/plot.js";
import { Explained } from "../../widgets/terms.js";
import { Scrubber, withStepLine } from "./frames.js";

/** @param {Watched} watched */
export const sourceOf = ({ live }) => say(live ? "toy.is_live" : "toy.is_recorded");

/** @param {{watched: Watched, label: string, class?: string}} props */
export const TrainButton = ({ watched, label, class: style }) =>
  settings.may_train && html`<${Button} class=${style} onClick=${watched.start}>${label}<//>`;

/** Play or stop, the slider of steps, and why a live run did not go on. @param {{watched: Watched}} props */
export function Timeline({ watched: { action, runs, index, scrub, training } }) {
  return html`
    <${Button} class=${!settings.may_train && "primary"} onClick=${action[1]}>${say(`toy.${action[0]}`)}<//>
    <${Scrubber} frames=${runs[0].frames} index=${index} onStep=${scrub} />
    ${training?.error.value && html`<p class="alert" role="alert">${training.error.value}</p>`}`;
}

/** @param {{watched: Watched, names: string[], details: Caption, height: number}} props */
export function ToyCurves({ watched: { about, runs, index }, names, ...rest }) {
  return /** @type {const} */ (["loss", "accuracy"]).map((measure) => {
    const [name, empty, unit] = [say(`toy.${measure}.title`), about.figures[measure], measure === "accuracy" ? 100 : 1];
    const data = runs.map(({ frames }, run) => ({
      ...empty.data[run],
      name: names[run],
      x: frames.map((frame) => frame.step),
      y: frames.map((frame) => unit * frame[measure]),
    }));
    const layout = merged(empty.layout, { showlegend: runs.length > 1, xaxis: { range: [-5, about.steps + 5] } });
    return html`
      <div class="part">
        <h4><${Explained} text=${name} /></h4>
        <${Chart} name=${name} figure=${withStepLine({ data, layout }, runs[0].frames[index].step)} ...${rest} />
      </div>`;
  });
}

/** "3 1 4 → 4 1 3", with the wrong digits marked. @param {{run: Toy, frame: ToyFrame, class?: string}} props */
export function ToyAnswer({ run: { source, answer }, frame: { output }, class: style = "" }) {
  const written = output.map((label, index) => [label === answer[index] ? label : html`<mark>${label}</mark>`, " "]);
  const right = String(output) === String(answer);
  return html`
    <p class="answer drawn ${style}">
      <span class="was">${source.filter((label) => !label.startsWith("<")).join(" ")}</span>
      <span class="arrow"> → </span>
      <span class="now">${output.length ? written : html`<em>${say("outcome.nothing")}</em>`}</span>
      <span class="tag">${right ? say("toy.right") : say("toy.wrong", { answer: answer.join(" ") })}</span>
    </p>`;
}

/** @param {Toy} run */
export const unpadded = ({ source, target }) => ({
  source: source.filter((label) => label !== "<pad>"),
  target: target.filter((label) => label !== "<pad>"),
});
