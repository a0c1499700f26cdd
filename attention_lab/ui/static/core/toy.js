/** Toy runs that are watched together, with one scrubber: recorded ones, or live ones that the host's browser drives. */
import { lifetime } from "./lifetime.js";
import { remembered } from "./memory.js";
import { ask } from "./server.js";

const PLAYBACK = 280;

/** @param {HTMLElement} owner has aria-busy while runs are fetched @param {() => any} onChange */
export function toyRuns(owner, alert, onChange) {
  /** A newer wish makes every older one drop what it gets. */
  let turn = 0;
  let seed = 0;
  const player = { runs: [], index: 0, running: false, isLive: false };
  const last = () => Math.min(...player.runs.map(({ frames }) => frames.length)) - 1;

  async function askAll(name, requests) {
    const replies = await Promise.all(requests.map((request) => ask(name, request)));
    const error = replies.find((reply) => reply.error)?.error;
    alert.set(error ?? "");
    return error ? null : replies.map(({ data }) => data);
  }

  async function replace(name, requests) {
    const own = ++turn;
    [player.running, owner.ariaBusy] = [false, "true"];
    const runs = await askAll(name, requests);
    if (own !== turn) return false;
    if (runs) Object.assign(player, { runs, isLive: name === "start_toy" }).index = last();
    if (player.runs.length) await onChange();
    owner.ariaBusy = "false";
    return Boolean(runs);
  }

  let stepping = Promise.resolve();

  /** The frames that come after Stop are kept: the server has taken those steps. */
  async function advance() {
    const { runs } = player;
    const following = player.index === last();
    const more = await askAll("advance_toy", runs.map(({ id }) => ({ id })));
    more?.forEach(({ frames, finished }, at) => Object.assign(runs[at], { finished }).frames.push(...frames));
    if (runs !== player.runs) return;
    if (following && player.index === last() - 1) player.index++;
    if (!more || runs[0].finished) player.running = false;
  }

  async function playBack() {
    await new Promise((done) => setTimeout(done, PLAYBACK));
    if (player.running && ++player.index >= last()) Object.assign(player, { running: false, index: last() });
  }

  async function go() {
    const own = ++turn;
    await stepping;
    const training = player.isLive && !player.runs[0].finished;
    Object.assign(player, { running: true, index: training ? last() : player.index === last() ? 0 : player.index });
    while (player.running && own === turn) {
      await onChange();
      await (stepping = training ? advance() : playBack());
    }
    if (own === turn || !player.running) await onChange();
  }

  lifetime.signal.addEventListener("abort", () => (player.running = false));
  return Object.assign(player, {
    last,
    go,
    stop: () => ((player.running = false), onChange()),
    scrub: (index) => ((player.index = index), (player.running &&= player.isLive), onChange()),
    /** @param {{task: string, variant: string}[]} wanted */
    load: (wanted) => replace("recorded_toy", wanted),
    /** Every run of one start has the same seed, so the same starting weights and batches. */
    train: async (wanted) => (seed++, await replace("start_toy", wanted.map((each) => ({ ...each, seed, key: remembered("key") ?? "" })))) && go(),
    async tryDigits(digits) {
      const resume = player.running;
      [player.running, owner.ariaBusy] = [false, "true"];
      await stepping;
      const { runs } = player;
      (await askAll("try_toy", runs.map(({ id }) => ({ id, digits }))))?.forEach((tried, at) => Object.assign(runs[at], tried));
      await onChange();
      owner.ariaBusy = "false";
      if (resume && runs === player.runs) go();
    },
  });
}
