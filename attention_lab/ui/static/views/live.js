/** A two-layer model learns a toy task while the class watches. */
import { alertLine, button, segments, textBox } from "../core/controls.js";
import { h } from "../core/dom.js";
import { fixed, percent } from "../core/format.js";
import { frameMatrix } from "../core/frames.js";
import { ask } from "../core/server.js";
import { toyRuns } from "../core/toy.js";
import { say, settings } from "../core/words.js";
import { heatmap } from "./heatmap.js";
import { placePicker, scrubber, toyAnswer, toyCurves, unpadded } from "./toy-parts.js";

const TASKS = ["copy", "reverse", "sort"];

export function live({ page }) {
  let task = page.task ?? "reverse";
  const about = ask("toys", {});
  const place = { kind: "cross", layer: 1, head: null };
  const [element, alert] = [h("section.card.live"), alertLine()];
  const player = toyRuns(element, alert, draw);
  const wanted = () => [{ task, variant: "healthy" }];
  const tasks = segments(say("toy.task"), TASKS.map((name) => [name, say(`toy.task.${name}`)]), (name) => ((task = name), player.load(wanted())));
  const start = button(say("toy.start"), () => player.train(wanted()), "primary");
  const toggle = button("", () => (player.running ? player.stop() : player.go()), settings.may_train ? "" : "primary");
  const [time, picker, curves] = [scrubber(player.scrub), placePicker(place, draw), toyCurves(380)];
  const map = heatmap({ name: say("heatmap.name"), height: 350 });
  const [answer, figures, guide, source] = [h("p.answer"), h("p.figures"), h("p.guide"), h("span.tag")];
  const own = textBox(say("toy.own"), player.tryDigits, { submit: say("toy.try"), placeholder: say("toy.own.placeholder") });
  own.input.inputMode = "numeric";
  start.hidden = !settings.may_train;

  async function draw() {
    const { data, error } = await about;
    if (error) return alert.set(error);
    const [run] = player.runs;
    const frame = run.frames[player.index];
    toggle.textContent = say(player.running ? "toy.stop" : player.isLive && !run.finished ? "toy.resume" : "toy.play");
    source.textContent = say(player.isLive ? "toy.is_live" : "toy.is_recorded");
    own.hidden = !player.isLive;
    time.set(player.index, player.last(), frame.step);
    picker.show(frame.weights);
    toyAnswer(answer, run, frame);
    figures.textContent = say("toy.figures", { loss: fixed(frame.loss, 3), accuracy: percent(frame.accuracy, 1) });
    guide.textContent = `${say(`toy.guide.${task}`)} ${say(!settings.may_train ? "toy.host_only" : player.isLive ? "toy.scrub.about" : "toy.start.about")}`;
    return Promise.all([curves.show(data, [run], [""], frame.step), map.show(frameMatrix(frame.weights[place.kind], unpadded(run), place, run.masks[place.kind]))]);
  }

  element.append(
    h(".heading", h("h2", say("toy.title"), source), tasks, start, toggle),
    alert,
    h(".toolbar", time, figures),
    h(".toolbar", answer, own),
    h(".parts.toy-panels", ...curves, h(".part", picker, map)),
    guide,
  );
  tasks.set(task);
  player.load(wanted());
  return Object.assign(element, { state: () => ({ page: { task } }) });
}
