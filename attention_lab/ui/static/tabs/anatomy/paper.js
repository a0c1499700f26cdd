/** The boxes of the paper's model, and their figure. */
/** @import { Kind, Stop } from "../../core/api.js" */
/** @import { Block, Laid, Layout } from "./figure.js" */
import { present } from "../../core/arrays.js";
import { say } from "../../core/settings.js";
import { HALF_BOX, middleOf, stacked, through } from "./figure.js";

/** @typedef {Stop["box"]} Box */
/** @typedef {{kind: Kind, box: Box}} BoxPlace */

const [WIDTH, LEFT, RIGHT] = [500, 116, 360];
/** Keeps the line from the answer clear of the arrow that saves the figure. */
const HEADROOM = 24;
/** @type {Box[]} */
const ENDS = ["linear", "softmax", "answer"];

/** @param {BoxPlace} place */
export const boxId = ({ kind, box }) => `${kind}-${box}`;

/** @param {BoxPlace} place */
export const boxName = ({ kind, box }) =>
  ["attention", "tokens", "answer"].includes(box) ? say(`box.${box}.${kind}`) : say(`box.${box}`);

/** @param {Kind} kind @param {Box[]} boxes @returns {Block[]} */
const blocksOf = (kind, ...boxes) =>
  boxes.map((box) => ({
    id: boxId({ kind, box }),
    name: boxName({ kind, box }),
    hue: box,
    repeated: /attention|feed/.test(box),
    skips: Number(box.endsWith("norm")),
    // Cross attention takes only its queries from below.
    forks: box !== "attention" ? undefined : kind === "cross" ? [1] : [-1, 0, 1],
  }));

/** Returns the lines from the memory to cross attention's keys and values, and from the answer back to the input. @param {Laid[]} boxes */
function linesBetween(boxes) {
  const [memory, cross, answer, tokens] = ["encoder-memory", "cross-attention", "decoder-answer", "decoder-tokens"].map(
    (id) => present(boxes.find((each) => each.id === id)),
  );
  const over = memory.top - 14;
  const between = (LEFT + RIGHT) / 2;
  const under = cross.foot + 13;
  const across = [RIGHT - 52, RIGHT - 14].map((x) =>
    through([LEFT, memory.top, LEFT, over, between, over, between, under, x, under, x, cross.foot], "across"),
  );
  const side = RIGHT + HALF_BOX;
  const edge = WIDTH - 10;
  const [from, to] = [answer, tokens].map(middleOf);
  return [...across, through([side, from, edge, from, edge, to, side, to], "back")];
}

/** @param {Record<string, number>} layers how many each stack has @returns {Layout} */
export function paperLayout(layers) {
  /** @param {Kind} kind @param {number} x @param {Box[]} ends */
  function stack(kind, x, ends) {
    const blocks = [
      ...blocksOf(kind, "tokens", "embedding", "positions", "attention", "attention_norm"),
      ...(kind === "decoder" ? blocksOf("cross", "attention", "attention_norm") : []),
      ...blocksOf(kind, "feed", "feed_norm", ...ends),
    ];
    const name = say("diagram.layers", { stack: say(`kind.${kind}`), count: layers[kind] });
    return stacked(blocks, x, kind === "decoder" ? 1 : -1, name);
  }
  if (!layers.decoder) return { width: WIDTH, ...stack("encoder", WIDTH / 2, ENDS) };
  const encoder = stack("encoder", LEFT, ["memory"]);
  const decoder = stack("decoder", RIGHT, ENDS);
  const boxes = [...encoder.boxes, ...decoder.boxes];
  const lines = [...encoder.lines, ...decoder.lines, ...linesBetween(boxes)];
  const frames = [...encoder.frames, ...decoder.frames];
  return { width: WIDTH, height: decoder.height + HEADROOM, boxes, lines, frames };
}
