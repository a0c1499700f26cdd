/** How Explore's maps are drawn: which numbers, in pieces or words, with or without special tokens. */
import { captioned, select, toggle } from "../core/controls.js";
import { h } from "../core/dom.js";
import { say } from "../core/words.js";

export const DEFAULT_VIEW = { measure: "weights", words: false, hide_special: false, rows: "predicted", importance: false };

export function viewOptions(store) {
  const setter = (name) => (value) => store.change({ view: { ...store.wanted.view, [name]: value } });
  const named = (group, values) => values.map((value) => [value, say(`${group}.${value}`)]);
  const measure = select(say("measure"), [], setter("measure"));
  const rows = select(say("rows"), named("rows", ["predicted", "read"]), setter("rows"));
  const [words, special] = [toggle(say("view.words"), setter("words")), toggle(say("view.special"), setter("hide_special"))];
  const rowsField = captioned(say("rows"), rows);

  /** `drawn` is the measure on show: rollout is the encoder's alone. */
  const show = (kind, drawn, patches) => {
    const { view } = store.shown;
    measure.offer(named("measure", ["weights", "scores", "norms", ...(kind === "encoder" ? ["rollout"] : [])]));
    measure.set(drawn);
    rows.set(view.rows);
    rowsField.hidden = kind !== "cross";
    words.set(view.words && drawn !== "scores");
    words.hidden = patches;
    words.input.disabled = drawn === "scores";
    words.title = drawn === "scores" ? say("view.words.scores") : "";
    special.set(view.hide_special);
  };
  return Object.assign(h(".row.view-options", captioned(say("measure"), measure), rowsField, words, special), { show });
}
