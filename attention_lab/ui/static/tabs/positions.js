/** Positions: what the encoding looks like, what it does, and how other models do it. */
import { encoding } from "../views/encoding.js";
import { schemes } from "../views/schemes.js";
import { sections } from "../views/sections.js";
import { wordOrder } from "../views/word-order.js";

export const mount = (root, given) => sections(root, "positions", { encoding, order: wordOrder, schemes }, given);
