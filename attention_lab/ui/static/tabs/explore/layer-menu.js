/** The other ways to switch off what is picked: with its mean, and the parts of its layer that are not attention. */
/** @import { Edits } from "../../core/types.js" */
/** @import { ViewProps } from "./types.js" */
import { partName } from "../../core/captions.js";
import { hasPart, togglePart, withHeadsOff } from "../../core/edits.js";
import { headsAt } from "../../core/matrices.js";
import { say } from "../../core/settings.js";
import { html } from "../../vendor/preact.js";
import { Menu } from "../../widgets/controls.js";

/** @type {Edits["parts_off"][number]["name"][]} */
const PARTS = ["attention_residual", "attention_norm", "feed", "feed_residual", "feed_norm"];

/** @param {ViewProps} props */
export function LayerMenu({ store, can, scene, maps }) {
  const { kind, layer } = scene;
  if (!can.patching) return null;
  const withMean = () => store.edit((edits) => ({ ...withHeadsOff(edits, headsAt(maps, scene)), mean_ablation: true }));
  const parts = (can.textbook ? PARTS : []).map((name) => {
    const part = { kind: kind === "cross" && name.startsWith("feed") ? "decoder" : kind, name, layer };
    const label = say(hasPart(store.asked.intervention, part) ? "parts.on" : "parts.off", { part: partName(part) });
    return [label, () => store.edit((edits) => togglePart(edits, part))];
  });
  const actions = [[say(`parts.mean.${scene.head === null ? "layer" : "head"}`), withMean], ...parts];
  return html`<${Menu} class="layer-menu" button="small" title=${say("parts.menu")} actions=${actions} />`;
}
