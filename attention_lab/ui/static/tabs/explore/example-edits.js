/** "Try an edit": one of each kind, ready made. */
/** @import { Edits, Place } from "../../core/types.js" */
/** @import { Explorer, Shown } from "./types.js" */
import { toggleKeys, UNEDITED } from "../../core/edits.js";
import { headsAt } from "../../core/matrices.js";
import { say, settings } from "../../core/settings.js";
import { html } from "../../vendor/preact.js";
import { Menu } from "../../widgets/controls.js";
import { PLAIN } from "./explorer.js";
import { stackOf } from "./sentence-words.js";

/** @typedef {Place & {id: string, model: string, text: string, intervention: Partial<Edits>}} StoredExample */

/**
 * Returns edits for the input and the head on show, by name. One that the model cannot take is false.
 * @param {Shown} shown @returns {Record<string, Partial<Edits> | false | undefined>}
 */
function editsFor({ can, scene: { kind, layer, head }, maps, outcome: { words } }) {
  const stack = stackOf(words);
  const longest = words.groups.toSorted((a, b) => b.label.length - a.label.length).at(0);
  return {
    hide: longest && toggleKeys(UNEDITED, stack, longest.pieces),
    head: { heads_off: [{ kind, layer, head: head ?? 0 }] },
    layer: { heads_off: headsAt(maps, { kind, layer, head: null }) },
    [`${stack}_positions`]: can.movable_positions && { positions_off: [stack] },
    scaling: can.scaled && { scaling: false },
    temperature: { temperature: 5 },
  };
}

/** The stored examples bring their own model and text, so any other model gets edits of what it shows. @param {Explorer} props */
export function ExampleEdits({ store, shown, arriveAt }) {
  const stored = /** @type {StoredExample[]} */ (settings.examples.edits);
  /** @param {StoredExample} example */
  function open({ model, text, intervention, kind, layer, head }) {
    store.open({ model, text, ...PLAIN, picture: null, intervention: { ...UNEDITED, ...intervention } });
    arriveAt({ kind, layer, head }, "change");
  }
  const actions = stored.some(({ model }) => model === store.asked.model)
    ? stored.map((each) => [say(`try.${each.id}`), () => open(each)])
    : Object.entries(shown.value ? editsFor(shown.value) : {})
        .filter(([, edits]) => edits)
        .map(([id, edits]) => [say(`try.${id}`), () => store.edit(() => ({ ...UNEDITED, ...edits }))]);
  return html`<${Menu} name=${say("try")} button="accent" actions=${actions} />`;
}
