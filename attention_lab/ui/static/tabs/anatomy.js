/** Anatomy: the model block by block, and the reasons for its design. */
import { segments } from "../core/controls.js";
import { fill, h } from "../core/dom.js";
import { say } from "../core/server.js";
import { byHand } from "../views/by-hand.js";
import { cost } from "../views/cost.js";
import { scaling } from "../views/scaling.js";
import { wholeModel } from "../views/whole-model.js";

const SECTIONS = { model: wholeModel, hand: byHand, scaling, cost };

export function mount(root) {
  const built = {};
  const body = h("div");
  const open = (name) => {
    built[name] ??= body.appendChild(SECTIONS[name]());
    for (const [each, section] of Object.entries(built)) section.hidden = each !== name;
  };
  const picker = segments(say("tab.anatomy"), Object.keys(SECTIONS).map((name) => [name, say(`anatomy.${name}`)]), open);
  picker.set("model");
  fill(root, h(".toolbar.sections", picker), body);
  open("model");
}
