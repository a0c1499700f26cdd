/** "Try an edit": one of each kind, ready made. */
/** @import { Edits, Place } from "../../core/types.js" */
/** @import { Explorer } from "./explorer.js" */
/** @import { Shown } from "./types.js" */
import { keysOf } from "../../core/arrays.js";
import { toggleHeads, toggleKeys, UNEDITED } from "../../core/edits.js";
import { headsAt } from "../../core/matrices.js";
import { say, settings } from "../../core/settings.js";
import { html } from "../../vendor/preact.js";
import { Menu } from "../../widgets/controls.js";
import { PLAIN } from "./explorer.js";

/** @typedef {Place & {id: string, model: string, text: string, intervention: Partial<Edits>}} ExampleEdit */

/** Those that fit any of the lab's models, on the sentence and the head on show. @param {Shown} shown @returns {ExampleEdit[]} */
function editsOf({ scene, maps, data: { outcome } }) {
  const { model, text, kind, layer, head } = scene;
  const longest = outcome.words.groups.toSorted((a, b) => b.label.length - a.label.length)[0];
  /** @type {Record<string, Partial<Edits>>} */
  const edits = {
    hide: toggleKeys(UNEDITED, "encoder", longest?.pieces ?? []),
    head: toggleHeads(UNEDITED, kind, layer, [head ?? 0]),
    layer: toggleHeads(UNEDITED, kind, layer, headsAt(maps, { layer, head: null })),
    encoder_positions: { positions_off: ["encoder"] },
    scaling: { scaling: false },
    temperature: { temperature: 5 },
  };
  return keysOf(edits).map((id) => ({ id, model, text, kind, layer, head, intervention: edits[id] }));
}

/** The stored examples bring their own model, which must not take the place of the user's. @param {{explorer: Explorer}} props */
export function ExampleEdits({ explorer }) {
  const [{ store, shown }, stored] = [explorer, /** @type {ExampleEdit[]} */ (settings.examples.edits)];
  const examples = stored.some(({ model }) => model === store.asked.model) ? stored : shown ? editsOf(shown) : [];
  /** @param {ExampleEdit} example */
  function open({ model, text, intervention, kind, layer, head }) {
    store.open({ model, text, ...PLAIN, picture: null, intervention: { ...UNEDITED, ...intervention } });
    explorer.arriveAt({ kind, layer, head }, "change");
  }
  return html`<${Menu} name=${say("try")} button="accent" actions=${examples.map((each) => [say(`try.${each.id}`), () => open(each)])} />`;
}
