/** "Try an edit": one of each kind, ready made. */
/** @import { Edits, Place } from "../../core/types.js" */
/** @import { Explorer, Shown } from "./types.js" */
import { keysOf } from "../../core/arrays.js";
import { toggleKeys, UNEDITED } from "../../core/edits.js";
import { headsAt } from "../../core/matrices.js";
import { say, settings } from "../../core/settings.js";
import { html } from "../../vendor/preact.js";
import { Menu } from "../../widgets/controls.js";
import { PLAIN } from "./explorer.js";

/** @typedef {Place & {id: string, model: string, text: string, intervention: Partial<Edits>}} ExampleEdit */

/** Returns those that fit any of the lab's models, on the sentence and the head on show. @param {Shown} shown @returns {ExampleEdit[]} */
function editsOf({ scene, maps, outcome }) {
  const { model, text, kind, layer, head } = scene;
  const longest = outcome.words.groups.toSorted((a, b) => b.label.length - a.label.length)[0];
  /** @type {Record<string, Partial<Edits>>} */
  const edits = {
    hide: toggleKeys(UNEDITED, "encoder", longest?.pieces ?? []),
    head: { heads_off: [{ kind, layer, head: head ?? 0 }] },
    layer: { heads_off: headsAt(maps, { kind, layer, head: null }) },
    encoder_positions: { positions_off: ["encoder"] },
    scaling: { scaling: false },
    temperature: { temperature: 5 },
  };
  return keysOf(edits).map((id) => ({ id, model, text, kind, layer, head, intervention: edits[id] }));
}

/** The stored examples bring their own model, which must not take the place of the user's. @param {Explorer} props */
export function ExampleEdits({ store, shown, arriveAt }) {
  const stored = /** @type {ExampleEdit[]} */ (settings.examples.edits);
  const hasStored = stored.some(({ model }) => model === store.asked.model);
  const examples = hasStored ? stored : shown.value ? editsOf(shown.value) : [];
  /** @param {ExampleEdit} example */
  function open({ model, text, intervention, kind, layer, head }) {
    store.open({ model, text, ...PLAIN, picture: null, intervention: { ...UNEDITED, ...intervention } });
    arriveAt({ kind, layer, head }, "change");
  }
  return html`<${Menu} name=${say("try")} button="accent" actions=${examples.map((each) => [say(`try.${each.id}`), () => open(each)])} />`;
}
