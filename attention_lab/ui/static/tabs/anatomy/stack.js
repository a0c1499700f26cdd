/** Where the boxes and arrows of a model with one stack stand, from the parts that Python saw it run. */
/** @import { Design, ModelPart, ModelStructure, OfferedModel } from "../../core/api.js" */
/** @import { Laid, Layout } from "./figure.js" */
import { say } from "../../core/settings.js";
import { branch, footOf, shortcut, through, topOf } from "./figure.js";

const [WIDTH, MIDDLE] = [350, 122];
/** The room under a box: the usual, and more for a fork into Q, K and V, a shortcut's start, or the frame's edge. */
const [GAP, FORK, SHORTCUT, EDGE] = [11, 11, 7, 8];

/** Whether it is a Hugging Face text model with one stack. A preset's layers are unknown until it is loaded. @param {OfferedModel} model */
export const hasOneStack = ({ family, can, layers }) =>
  family
    ? ["GPT", "BERT"].includes(family)
    : !can.textbook && !can.diagnosable && can.reads === "text" && Object.keys(layers).length === 1;

/** @param {readonly number[]} shape */
export const shapeText = (shape) => `[${shape.join(", ")}]`;

/** Returns the name under which the locales have a part's words. @param {ModelPart} part @param {Design} design */
export const topicOf = ({ role }, { gated }) => (role === "feed" && gated ? "gated" : role);

/** @param {ModelPart} part @param {Design} design */
export function partName(part, design) {
  const topic = topicOf(part, design);
  if (topic === "attention") return say(`box.attention.${design.stacks}`);
  return topic === "feed" ? say("box.feed") : say(`part.${topic}`);
}

/** Returns what is written beside a box. @param {ModelPart} part @param {Design} design */
function notesOf({ role, shape }, { positions, key_heads, heads }) {
  const extras = [positions === "rotary" && say("part.rotary"), key_heads < heads && say("part.grouped")];
  return [shapeText(shape), ...(role === "attention" ? extras.filter((each) => each !== false) : [])];
}

/** A box's id is its part's index. @param {ModelStructure} structure @returns {Layout} */
export function stackLayout({ parts, design }) {
  const forks = parts.flatMap(({ skips }, index) => (skips ? [index - skips] : []));
  let height = 2 - GAP;
  const rising = parts.map((part, index) => {
    const name = partName(part, design);
    const tall = part.role === "add" ? 18 : name.length > 17 ? 36 : 23;
    const crossesFrame = index > 0 && part.where !== parts[index - 1].where;
    height +=
      GAP +
      tall +
      (part.role === "attention" ? FORK : 0) +
      (forks.includes(index) ? SHORTCUT : 0) +
      (crossesFrame ? EDGE : 0);
    return {
      id: String(index),
      name,
      hue: part.role,
      x: MIDDLE,
      y: height - tall / 2,
      tall,
      notes: notesOf(part, design),
    };
  });
  height += 2;
  /** @type {Laid[]} */
  const boxes = rising.map((laid) => ({ ...laid, y: height - laid.y }));
  /** @param {number} index */
  const forkUnder = (index) => footOf(boxes[index]) + (parts[index].role === "attention" ? 21 : 12);
  const lines = boxes.slice(1).flatMap((laid, below) => {
    const [{ role, skips }, from] = [parts[below + 1], topOf(boxes[below])];
    return [
      through([MIDDLE, from, MIDDLE, footOf(laid)]),
      ...(role === "attention" ? [branch(from, laid, -44), branch(from, laid, 44)] : []),
      ...(skips ? [shortcut(forkUnder(below + 1 - skips), laid)] : []),
    ];
  });
  const places = parts.map(({ where }) => where);
  const frame = {
    x: MIDDLE,
    top: topOf(boxes[places.lastIndexOf("layer")]) - 7,
    foot: forkUnder(places.indexOf("layer")) + 7,
    side: -1,
    name: say("diagram.layers", { stack: say(`kind.${design.stacks}`), count: design.layers }),
  };
  return { width: WIDTH, height, boxes, lines, frames: [frame] };
}
