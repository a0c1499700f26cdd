/** Inspect or Block, and what a click on a heatmap means in Block. */
import { segments } from "../core/controls.js";
import { h } from "../core/dom.js";
import { paint, toggleKeys } from "../core/edits.js";
import { say } from "../core/words.js";

/** `root` has the class "blocking" while the mode is Block. */
export function modes(root, store, onChange, blocking = false) {
  let everywhere = false;
  const mode = segments(say("mode"), [[false, say("mode.inspect")], [true, say("mode.block")]], (on) => {
    element.blocking = on;
    root.classList.toggle("blocking", on);
    scope.hidden = !on;
    onChange();
  });
  const scope = segments(say("scope"), [[false, say("scope.head")], [true, say("scope.everywhere")]], (on) => (everywhere = on));
  mode.classList.add("mode");
  mode.set(blocking);
  root.classList.toggle("blocking", blocking);
  scope.set(false);
  scope.hidden = !blocking;
  const element = Object.assign(h(".row", mode, scope), { blocking });

  /** Edits the model for those [row, column] cells of a picture of `place`. */
  element.apply = (cells, { rows, columns }, place) => {
    const [row, column] = cells[0];
    if (row < 0) return store.edit((edits) => toggleKeys(edits, place.kind, columns.groups[column].pieces));
    const touched = column < 0 ? columns.groups.map((_, index) => [row, index]) : cells;
    const pairs = touched
      .flatMap(([r, c]) => rows.groups[r].pieces.flatMap((query) => columns.groups[c].pieces.map((key) => [query, key])))
      .filter(([query, key]) => !place.causal || key <= query);
    if (pairs.length) return store.edit((edits) => paint(edits, place, everywhere, pairs));
  };
  return element;
}
