/** Train: a toy that learns as you watch, the real model's training, and the classic bugs. */
import { breakIt } from "../views/break-it.js";
import { live } from "../views/live.js";
import { replay } from "../views/replay.js";
import { sections } from "../views/sections.js";

export const mount = (root, given) => sections(root, "train", { live, replay, break: breakIt }, given);
