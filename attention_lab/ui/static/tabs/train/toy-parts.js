/** What Live and Break it both show of the toys: their buttons, two curves and a run's answer. */
/** @import { Toy, ToyFrame } from "../../core/api.js" */
/** @import { Caption } from "../../core/types.js" */
/** @import { Watching } from "./watching.js" */
import { say, settings } from "../../core/settings.js";
import { html } from "../../vendor/preact.js";
import { Button } from "../../widgets/controls.js";
import { Part } from "../../widgets/part.js";
import { usePlaying } from "../../widgets/playing.js";
import { Chart, merged } from "../../widgets/plot.js";
import { StepSlider, stepAt, withStepLine } from "./frames.js";

/** Milliseconds for which Play shows each frame. */
const STAY = 280;

/** @param {Watching & {label: string, class?: string}} props */
export function TrainButton({ watched, onChange, label, class: style }) {
  function start() {
    onChange({ step: null });
    watched.train();
  }
  return settings.may_train && html`<${Button} class=${style} onClick=${start}>${label}<//>`;
}

/** One button that plays, stops or goes on, the slider of steps, and why a live run did not go on. @param {Watching} props */
export function Timeline({ watched: { runs, live, training, train }, index, onChange }) {
  const { frames } = runs[0];
  const running = training?.running.value;
  const { playing, toggle } = usePlaying(
    index,
    frames.length - 1,
    STAY,
    (to) => onChange({ step: stepAt(frames, to) }),
    !running,
  );
  const unfinished = !playing && live && !live.finished ? live : null;
  function press() {
    if (running) return training.stop();
    if (!unfinished) return toggle();
    onChange({ step: null });
    train(unfinished);
  }
  return html`
    <${Button} class=${!settings.may_train && "primary"} onClick=${press}>
      ${say(running || playing ? "toy.stop" : unfinished ? "toy.resume" : "toy.play")}
    <//>
    <${StepSlider} frames=${frames} index=${index} onChange=${onChange} />
    ${training?.error.value && html`<p class="alert" role="alert">${training.error.value}</p>`}`;
}

/** The loss has a tick at each power of ten, so its axis holds a few before a new run has crossed one. @param {number[]} losses */
const lossRange = (losses) => [0.8 * Math.min(0.1, ...losses), 1.1 * Math.max(10, ...losses)].map(Math.log10);

/** @param {Watching & {names: string[], details: Caption, height: number}} props */
export function ToyCurves({ watched: { figures, steps, runs }, index, names, details, height }) {
  return /** @type {const} */ (["loss", "accuracy"]).map((measure) => {
    const empty = figures[measure];
    const data = runs.map(({ frames }, run) => ({
      ...empty.data[run],
      name: names[run],
      x: frames.map((frame) => frame.step),
      y: frames.map((frame) => (measure === "accuracy" ? 100 : 1) * frame[measure]),
    }));
    const yaxis = measure === "loss" ? { range: lossRange(data.flatMap(({ y }) => y).filter((loss) => loss > 0)) } : {};
    const own = { showlegend: runs.length > 1, xaxis: { range: [-5, steps + 5] }, yaxis };
    const figure = withStepLine({ data, layout: merged(empty.layout, own) }, runs[0].frames[index].step);
    return html`<${Part} name=${say(`toy.${measure}.title`)} picture=${Chart} figure=${figure} details=${details} height=${height} />`;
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
