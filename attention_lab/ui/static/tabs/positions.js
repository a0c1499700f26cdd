/** Positions: what the encoding looks like, then what it does. */
import { fill } from "../core/dom.js";
import { encoding } from "../views/encoding.js";
import { wordOrder } from "../views/word-order.js";

export const mount = (root) => fill(root, encoding(), wordOrder());
