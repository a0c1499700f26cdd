/** The followed word, as a tag that moves through the paper's figure. In the decoder it waits in the memory. */
/** @import { Journey } from "../../core/api.js" */
/** @import { Layout } from "./figure.js" */
/** @import { Halt } from "./walk.js" */
import { html } from "../../vendor/preact.js";
import { HALF_BOX, position, topOf } from "./figure.js";
import { boxId } from "./paper.js";
import { carrierOf } from "./stop.js";

/** Returns the style of the lines that carry something at that stop. @param {Journey} journey @param {Halt} halt */
export function flowingAt({ last }, halt) {
  if (halt.box === "answer" && !last) return "back";
  return ["encoder-memory", "cross-attention"].includes(boxId(halt)) ? "across" : "";
}

/** @param {{layout: Layout, journey: Journey, halt: Halt}} props */
export function Travellers({ layout, journey, halt }) {
  /** Tags stand between the stacks, where they cover no name. @param {string} id @param {string} label @param {number} side */
  function tag(id, label, side) {
    const laid = layout.boxes.find((each) => each.id === id);
    if (!laid) return null;
    const style =
      id === "encoder-memory"
        ? position(layout, laid.x, topOf(laid) - 16)
        : position(layout, laid.x + side * HALF_BOX, laid.y);
    return html`<bdi key=${side} class="traveller ${side < 0 ? "target" : ""}" style=${style}>${label}</bdi>`;
  }
  const carrier = carrierOf(journey, halt);
  if (halt.kind === "encoder") return [tag(boxId(halt), carrier, 1)];
  return [tag("encoder-memory", journey.source[journey.word][0], 1), tag(boxId(halt), carrier, -1)];
}
