/** What Live and Break it watch: toy runs at one step, which are recorded ones until the host trains them anew. */
/** @import { Moment, Recorded, Toy } from "../../core/api.js" */
import { useAnswer } from "../../core/asking.js";
import { remembered } from "../../core/memory.js";
import { reactive } from "../../core/reactive.js";
import { ask } from "../../core/server.js";
import { useEffect, useState } from "../../vendor/preact.js";
import { frameIndex } from "./frames.js";
import { Training } from "./training.js";

/** Milliseconds for which each frame is shown. */
const PLAYBACK = 280;

/** By task and bug. They outlive the views, so that Back, a link or a lesson does not discard a run. */
const trainings = reactive(/** @type {Record<string, Training>} */ ({}));
let seeds = 0;

/** @typedef {NonNullable<Recorded["task"]>} Task */
/** @typedef {NonNullable<ReturnType<typeof useWatching>["watched"]>} Watched */

/**
 * The healthy toy, and beside it the one with `variant`, if there is one. `watched` is null until they have come.
 * @param {{task: Task, variant?: string}} asked @param {Moment["step"]} step @param {(step: Moment["step"]) => void} onStep
 */
export function useWatching(asked, step, onStep) {
  const about = useAnswer("toys", {});
  const healthy = useAnswer("recorded_toy", { task: asked.task, variant: "healthy" });
  const other = useAnswer("recorded_toy", Boolean(asked.variant) && asked);
  const recorded = asked.variant ? [healthy, other] : [healthy];
  const reply = [...recorded, about].find(({ current }) => !current) ?? about;
  const variants = recorded.map(({ question }) => question?.variant);
  const task = healthy.question?.task ?? asked.task;
  const name = [task, ...variants].join(" ");
  const training = /** @type {Training | undefined} */ (trainings[name]);
  const live = Boolean(training?.runs.value.length);
  /** @type {Toy[]} */
  const runs = training && live ? training.runs.value : recorded.flatMap(({ answer }) => answer ?? []);
  const frames = runs[0]?.frames ?? [];
  const index = frameIndex(frames, step);

  const [playing, setPlaying] = useState(false);
  useEffect(() => {
    if (!playing) return;
    const next = index + 2 < frames.length ? frames[index + 1].step : null;
    const timer = setTimeout(() => {
      setPlaying(next !== null);
      onStep(next);
    }, PLAYBACK);
    return () => clearTimeout(timer);
  }, [playing, index, onStep]);

  /** @param {Moment["step"]} to */
  function scrub(to) {
    setPlaying(false);
    onStep(to);
  }

  /** The server keeps few runs, so only the newest goes on. @param {Training} next */
  function train(next) {
    for (const each of Object.values(trainings)) each.stop();
    trainings[name] = next;
    scrub(null);
    next.go();
  }

  function start() {
    const common = { task, seed: ++seeds, key: remembered("key") ?? "" };
    train(
      new Training(
        variants.map((variant) => ({ ...common, variant })),
        ask,
      ),
    );
  }

  const unfinished = training && live && !training.finished ? training : null;
  /** What the one button does next. @returns {["stop" | "resume" | "play", () => void]} */
  function action() {
    if (training?.running.value) return ["stop", () => training.stop()];
    if (playing) return ["stop", () => setPlaying(false)];
    if (unfinished) return ["resume", () => train(unfinished)];
    return ["play", play];
  }

  function play() {
    setPlaying(true);
    onStep(step ?? 0);
  }

  if (!about.answer || runs.length < recorded.length) return { reply, watched: null };
  const shown = { about: about.answer, task, variant: variants[1] ?? "", runs, index, live, training };
  return { reply, watched: { ...shown, action: action(), scrub, start } };
}
