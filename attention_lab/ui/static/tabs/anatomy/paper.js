/** Where the boxes and arrows of the paper's model stand in its figure. */
/** @import { Kind, Stop } from "../../core/api.js" */
/** @import { Laid, Layout } from "./figure.js" */
import { present } from "../../core/arrays.js";
import { say } from "../../core/settings.js";
import { branch, footOf, HALF_BOX, shortcut, through, topOf } from "./figure.js";

/** @typedef {Stop["box"]} Box */
/** @typedef {{kind: Kind, box: Box}} BoxPlace */
/** @typedef {Laid & BoxPlace} PaperBox */

const [WIDTH, HEIGHT, LEFT, RIGHT] = [480, 540, 116, 340];
/** Where each stack's layer starts, and the height of one sublayer. */
const [FLOOR, SUBLAYER] = [424, 96];
/** @type {Box[]} */
const ENDS = ["linear", "softmax", "answer"];

/** @param {BoxPlace} place */
export const boxId = ({ kind, box }) => `${kind}-${box}`;

/** @param {string} id */
export function placeOf(id) {
  const [kind, box] = id.split("-");
  return /** @type {BoxPlace} */ ({ kind, box });
}

/** @param {BoxPlace} place */
export const boxName = ({ kind, box }) =>
  ["attention", "tokens", "answer"].includes(box) ? say(`box.${box}.${kind}`) : say(`box.${box}`);

/** Returns one stack's boxes, from the bottom up. @param {Kind[]} attentions @param {number} x @param {Box[]} ends */
function stackBoxes(attentions, x, ends) {
  const [kind] = attentions;
  /** @type {(kind: Kind, box: Box, y: number, tall?: number) => PaperBox} */
  const laid = (kind, box, y, tall = 24) => ({
    id: boxId({ kind, box }),
    name: boxName({ kind, box }),
    hue: box,
    kind,
    box,
    x,
    y,
    tall,
  });
  const feedFloor = FLOOR - SUBLAYER * attentions.length;
  return [
    laid(kind, "tokens", 526),
    laid(kind, "embedding", 488),
    laid(kind, "positions", 450),
    ...attentions.flatMap((each, index) => [
      laid(each, "attention", FLOOR - SUBLAYER * index - 48, 36),
      laid(each, "attention_norm", FLOOR - SUBLAYER * index - 84),
    ]),
    laid(kind, "feed", feedFloor - 40, 28),
    laid(kind, "feed_norm", feedFloor - 72),
    ...ends.map((box, index) => laid(kind, box, feedFloor - 118 - 38 * index)),
  ];
}

/** Returns the way up through a stack, its forks into Q, K and V, and its residual paths. @param {PaperBox[]} boxes @param {number} side */
const stackLines = (boxes, side) =>
  boxes.slice(1).flatMap((laid, index) => {
    const [{ x, box, kind }, below] = [laid, boxes[index]];
    if (kind === "cross" && box === "attention") return [branch(topOf(below), laid, 44)];
    const up = through([x, topOf(below), x, footOf(laid)], box.endsWith("norm") ? "plain" : "");
    if (box === "attention") return [up, branch(topOf(below), laid, -44), branch(topOf(below), laid, 44)];
    return box.endsWith("norm") ? [up, shortcut(footOf(below) + (box === "feed_norm" ? 14 : 21), laid, side)] : [up];
  });

/** Returns the lines from the memory to cross attention's keys and values, and from the answer back to the input. @param {PaperBox[]} boxes */
function linesBetween(boxes) {
  const [memory, cross, answer, tokens] = ["encoder-memory", "cross-attention", "decoder-answer", "decoder-tokens"].map(
    (id) => present(boxes.find((each) => each.id === id)),
  );
  const [over, between, under] = [topOf(memory) - 14, (LEFT + RIGHT) / 2, footOf(cross) + 13];
  const across = [RIGHT - 52, RIGHT - 14].map((x) =>
    through([LEFT, topOf(memory), LEFT, over, between, over, between, under, x, under, x, footOf(cross)], "across"),
  );
  const [side, edge] = [RIGHT + HALF_BOX, WIDTH - 10];
  return [...across, through([side, answer.y, edge, answer.y, edge, tokens.y, side, tokens.y], "back")];
}

/** @param {Record<string, number>} layers how many each stack has @returns {Layout} */
export function paperLayout(layers) {
  const stacks = layers.decoder
    ? [stackBoxes(["encoder"], LEFT, ["memory"]), stackBoxes(["decoder", "cross"], RIGHT, ENDS)]
    : [stackBoxes(["encoder"], WIDTH / 2, ENDS)];
  const frames = stacks.map((stack, index) => {
    const { kind, x, y } = present(stack.find(({ box }) => box === "feed_norm"));
    const name = say("diagram.layers", { stack: say(`kind.${kind}`), count: layers[kind] });
    return { x, top: y - 20, foot: FLOOR + 4, side: index ? 1 : -1, name };
  });
  const lines = stacks.flatMap((stack, index) => stackLines(stack, frames[index].side));
  const boxes = stacks.flat();
  return {
    width: WIDTH,
    height: HEIGHT,
    boxes,
    frames,
    lines: layers.decoder ? [...lines, ...linesBetween(boxes)] : lines,
  };
}
