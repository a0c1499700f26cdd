/** Train: a toy that learns as you watch, the real model's training, and the classic bugs. */
/** @import { TabProps } from "../../core/types.js" */
import { html } from "../../vendor/preact.js";
import { Sections } from "../../widgets/sections.js";
import { BreakIt } from "./break-it.js";
import { Live } from "./live.js";
import { Replay } from "./replay.js";

const SECTIONS = { live: Live, replay: Replay, break: BreakIt };

/** @param {TabProps} tab */
export const View = (tab) => html`<${Sections} tab=${tab} sections=${SECTIONS} />`;
