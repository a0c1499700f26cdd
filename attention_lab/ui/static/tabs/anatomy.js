/** Anatomy: the model block by block, and the reasons for its design. */
import { byHand } from "../views/by-hand.js";
import { cost } from "../views/cost.js";
import { scaling } from "../views/scaling.js";
import { sections } from "../views/sections.js";
import { wholeModel } from "../views/whole-model.js";

export const mount = (root, given) => sections(root, "anatomy", { model: wholeModel, hand: byHand, scaling, cost }, given);
