/** What Live and Break it watch: toy runs at one step, which are recorded ones until the host trains them anew. */
/** @import { Moment, Recorded, Toy } from "../../core/api.js" */
import { useAnswer } from "../../core/asking.js";
import { remembered } from "../../core/memory.js";
import { reactive } from "../../core/reactive.js";
import { ask } from "../../core/server.js";
import { say } from "../../core/settings.js";
import { Training } from "./training.js";

/** By task and bug. They outlive the views, so that Back, a link or a lesson does not discard a run. */
const trainings = reactive(/** @type {Record<string, Training>} */ ({}));
let seeds = 0;

/** @typedef {NonNullable<Recorded["task"]>} Task */
/** @typedef {NonNullable<ReturnType<typeof useWatching>["watched"]>} Watched */
/** @typedef {{watched: Watched, index: number, onChange: (fields: Partial<Moment>) => void}} Watching */

/**
 * Returns the healthy toy, and beside it the one with `variant`, if there is one. `watched` is null until they have come.
 * @param {{task: Task, variant?: string}} asked
 */
export function useWatching(asked) {
  const about = useAnswer("toys", {});
  const healthy = useAnswer("recorded_toy", { task: asked.task, variant: "healthy" });
  const other = useAnswer("recorded_toy", Boolean(asked.variant) && asked);
  const recorded = asked.variant ? [healthy, other] : [healthy];
  const reply = [...recorded, about].find(({ current }) => !current) ?? about;
  if (!about.answer || !healthy.question || recorded.some(({ answer }) => !answer)) return { reply, watched: null };

  const { task } = healthy.question;
  const variants = recorded.map(({ question }) => question?.variant);
  const name = [task, ...variants].join(" ");
  const training = /** @type {Training | undefined} */ (trainings[name]);
  const live = training?.runs.value.length ? training : null;
  /** @type {Toy[]} */
  const runs = live?.runs.value ?? recorded.flatMap(({ answer }) => answer ?? []);

  function fromScratch() {
    const common = { task, seed: ++seeds, key: remembered("key") ?? "" };
    const starts = variants.map((variant) => ({ ...common, variant }));
    return new Training(starts, ask);
  }

  /** Goes on with that run, or starts one. The server keeps few runs, so the others stop. */
  function train(next = fromScratch()) {
    for (const each of Object.values(trainings)) each.stop();
    trainings[name] = next;
    next.go();
  }

  const source = say(live ? "toy.is_live" : "toy.is_recorded");
  return { reply, watched: { ...about.answer, task, variant: variants[1] ?? "", runs, source, live, training, train } };
}
