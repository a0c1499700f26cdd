/** The toy with a classic bug, beside the healthy one. */
import { alertLine, button, select } from "../core/controls.js";
import { fill, h } from "../core/dom.js";
import { fixed, percent } from "../core/format.js";
import { frameMatrix } from "../core/frames.js";
import { ask } from "../core/server.js";
import { toyRuns } from "../core/toy.js";
import { say, settings } from "../core/words.js";
import { aroundLit, excerpt } from "./code.js";
import { heatmap } from "./heatmap.js";
import { placePicker, scrubber, toyAnswer, toyCurves, unpadded } from "./toy-parts.js";

/** Exact match on 200 sequences moves by about this much from one seed to the next. */
const NOISE = 0.03;
/** These can read padding, so their pictures have to show it. */
const READS_PADDING = ["mask_axis", "no_causal_mask"];

export function breakIt({ page }) {
  let about;
  let [variant, mystery] = [page.variant && page.variant !== "healthy" ? page.variant : "no_causal_mask", Boolean(page.mystery)];
  const place = { kind: "cross", layer: 1, head: null };
  const [element, alert] = [h("section.card.break-it", { ariaBusy: "true" }), alertLine()];
  const player = toyRuns(element, alert, draw);
  const wanted = () => ["healthy", variant].map((each) => ({ task: "reverse", variant: each }));
  const choose = (name) => ((variant = name), Object.assign(place, mystery ? {} : about.bugs[name].place), player.load(wanted()));
  const bugs = select(say("bug"), [], choose);
  const reveal = button(say("bug.reveal"), () => ((mystery = false), draw()), "accent");
  const train = button(say("bug.train"), () => player.train(wanted()));
  const toggle = button("", () => (player.running ? player.stop() : player.go()));
  const [time, picker, curves] = [scrubber(player.scrub), placePicker(place, draw), toyCurves(280)];
  const [story, verdict, code, source] = [h("p.guide"), h("p.verdict"), h(".halves.bug-code"), h("span.tag")];
  const sides = [0, 1].map(() => {
    const [title, answer, map] = [h("h4"), h("p.answer.long"), heatmap({ name: say("heatmap.name"), height: 240 })];
    return Object.assign(h(".part", title, answer, map), { heading: title, answer, map });
  });
  train.hidden = !settings.may_train;

  function judged([healthy, broken]) {
    if (!broken.finished) return say("bug.underway");
    const [good, bad] = [healthy, broken].map(({ frames }) => frames.at(-1));
    const values = { good: percent(good.accuracy, 1), bad: percent(bad.accuracy, 1), good_loss: fixed(good.loss, 3), bad_loss: fixed(bad.loss, 3) };
    const harm = good.accuracy - bad.accuracy > NOISE ? (bad.loss < 0.1 && bad.accuracy < 0.5 ? "hidden" : "hurts") : variant === "pre_norm" ? "valid" : "mild";
    return say("bug.result", values) + (mystery ? "" : ` ${say(`bug.${harm}`)}`);
  }

  function draw() {
    const { runs, index } = player;
    const names = [say("bug.healthy"), say(variant === "pre_norm" && !mystery ? "bug.variant" : "bug.broken")];
    const { step, weights } = runs[0].frames[index];
    [bugs.hidden, story.hidden, code.hidden, reveal.hidden] = [mystery, mystery, mystery, !mystery];
    bugs.set(variant);
    source.textContent = say(player.isLive ? "toy.is_live" : "toy.is_recorded");
    toggle.textContent = say(player.running ? "toy.stop" : player.isLive && !runs[0].finished ? "toy.resume" : "toy.play");
    [story.textContent, verdict.textContent] = [say(`bug.${variant}.about`), judged(runs)];
    const { original, changed } = about.bugs[variant];
    fill(code, h(".right", h("h4", say("bug.right_code")), excerpt(aroundLit(original))), h(".wrong", h("h4", say(variant === "pre_norm" ? "bug.other_code" : "bug.wrong_code")), excerpt(aroundLit(changed))));
    time.set(index, player.last(), step);
    picker.show(weights);
    const drawn = runs.map((run, at) => {
      sides[at].heading.textContent = names[at];
      toyAnswer(sides[at].answer, run, run.frames[index]);
      const tokens = READS_PADDING.includes(variant) ? { source: run.source, target: place.kind === "decoder" ? [...run.target.map((label) => (label === "</s>" ? "<pad>" : label)), ""] : unpadded(run).target } : unpadded(run);
      return sides[at].map.show(frameMatrix(run.frames[index].weights[place.kind], tokens, place, run.masks[place.kind]));
    });
    return Promise.all([...drawn, curves.show(about, runs, names, step)]);
  }

  element.append(h(".heading", h("h2", say("bug.title"), source), bugs, reveal, train), alert, story, verdict, h(".toolbar", toggle, time, picker), h(".parts.bug-panels", ...curves, ...sides), code);
  ask("toys", {}).then(({ data, error }) => {
    if (error) return ((element.ariaBusy = "false"), alert.set(error));
    about = data;
    bugs.offer(Object.keys(about.bugs).map((name) => [name, say(`bug.${name}`)]));
    choose(variant);
  });
  return Object.assign(element, { state: () => ({ page: { variant, mystery } }) });
}
