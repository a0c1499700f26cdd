/** Positions: what the encoding looks like, what it does, and how other models do it. */
/** @import { TabProps } from "../../core/types.js" */
import { html } from "../../vendor/preact.js";
import { Sections } from "../../widgets/sections.js";
import { Encoding } from "./encoding.js";
import { Rotary } from "./rotary.js";
import { Schemes } from "./schemes.js";
import { WordOrder } from "./word-order.js";

const SECTIONS = { encoding: Encoding, order: WordOrder, schemes: Schemes, rotary: Rotary };

/** @param {TabProps} tab */
export const View = (tab) => html`<${Sections} tab=${tab} sections=${SECTIONS} />`;
