/** Anatomy: one head step by step, the model block by block, and the reasons for its design. */
/** @import { TabProps } from "../../core/types.js" */
import { html, useMemo } from "../../vendor/preact.js";
import { Sections } from "../../widgets/sections.js";
import { UNMOVED } from "./arrows.js";
import { ByHand } from "./by-hand.js";
import { BytePairs } from "./byte-pairs.js";
import { Cache } from "./cache.js";
import { Changed } from "./changed.js";
import { GroupedKeys } from "./grouped-keys.js";
import { Meaning } from "./meaning.js";
import { Cost, Scaling } from "./measured.js";
import { OneHead } from "./one-head.js";
import { Sampling } from "./sampling.js";
import { WholeModel } from "./whole-model.js";

const SECTIONS = {
  story: OneHead,
  hand: ByHand,
  model: WholeModel,
  changed: Changed,
  meaning: Meaning,
  scaling: Scaling,
  cost: Cost,
  tokens: BytePairs,
  sampling: Sampling,
  cache: Cache,
  groups: GroupedKeys,
};

/** @param {TabProps} tab */
export function View(tab) {
  const { page, scene } = tab;
  useMemo(() => {
    // A lesson's step may name a block and no section.
    if (scene && "block" in scene) page.section ??= "model";
    // By hand opens on its arrows, unless a link without them leads straight to it.
    if (page.section !== "hand") page.arrows ??= UNMOVED;
  }, []);
  return html`<${Sections} tab=${tab} sections=${SECTIONS} />`;
}
