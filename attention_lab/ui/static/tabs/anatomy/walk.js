/** The stops of "One word": the short walk, or the one through every layer. Both tell the story of one head on the way. */
/** @import { Journey, Stop } from "../../core/api.js" */
/** @import { Step } from "../../widgets/story/telling.js" */
/** @import { BoxPlace } from "./paper.js" */
import { STEPS } from "../../widgets/story/telling.js";

/** @typedef {BoxPlace & {layer: number, step?: Step | null}} StopPlace */
/** A stop, or with `step` one step of the story that is told there. @typedef {Stop & StopPlace} Halt */

/** @type {Required<StopPlace> & {whole: boolean}} */
export const FIRST_STOP = { kind: "encoder", layer: 0, box: "tokens", step: null, whole: false };

/** @param {Journey} journey @param {boolean} whole @returns {Halt[]} */
export function walkOf({ stops, story, word, written }, whole) {
  const crossing = stops
    .filter(({ kind, weights }) => kind === "cross" && weights)
    .sort((first, second) => Number(second.weights?.[word]) - Number(first.weights?.[word]))[0];
  /** @param {Stop} stop */
  function isTelling(stop) {
    const { kind, layer, box } = stop;
    if (box === "feed") return kind === "encoder" && layer === story.layer;
    if (["tokens", "embedding", "positions"].includes(box)) return kind === "encoder";
    return stop === crossing || ["memory", "softmax", "answer"].includes(box) || (box === "linear" && !written.length);
  }
  return stops.flatMap((stop) => {
    const hasStory = stop.kind === "encoder" && stop.layer === story.layer && stop.box === "attention";
    const steps = hasStory ? STEPS.slice(1).map((step) => ({ ...stop, step })) : [];
    return whole || isTelling(stop) ? [...steps, stop] : steps;
  });
}

/** Returns the index of the halt at that place, or -1. The story is found in whichever layer it is told. @param {Halt[]} walk @param {StopPlace} place */
export const indexOf = (walk, { kind, layer, box, step }) =>
  walk.findIndex((halt) =>
    step ? halt.step === step : !halt.step && halt.kind === kind && halt.layer === layer && halt.box === box,
  );
