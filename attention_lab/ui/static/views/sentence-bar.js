/** The model and the sentence, at the top of a tab. */
import { menu, modelPicker, textBox } from "../core/controls.js";
import { h } from "../core/dom.js";
import { isEdited } from "../core/edits.js";
import { modelOf, say, settings } from "../core/server.js";
import { latest } from "../core/store.js";

export const examplesFor = (model) => settings.examples.sentences[modelOf(model).task];

/** The sentence last run, or the first example. */
export function opening() {
  const model = latest.model ?? settings.models[0].id;
  return { model, text: latest.text ?? examplesFor(model)[0] };
}

/** @param {(fields: {model: string, text: string}) => void} onRun */
export function sentenceBar(onRun, ...extras) {
  let model;
  const run = (text) => onRun(element.set({ model, text }));
  const box = textBox(say("sentence"), run, { placeholder: say("sentence.placeholder"), style: "primary" });
  const picker = modelPicker((next) => {
    // An example suits one task. A sentence that the user typed is theirs to keep.
    const typed = box.input.value.trim() && !examplesFor(model).includes(box.input.value);
    model = next;
    run(typed ? box.input.value : examplesFor(model)[0]);
  });
  const examples = menu(say("examples"), () => examplesFor(model).map((text) => [text, () => run(text)]));
  const element = h(".sentence-bar", picker, box, examples, extras);
  element.set = (fields) => {
    picker.set((model = fields.model));
    box.set(fields.text);
    return { model, text: fields.text };
  };
  element.typed = () => box.input.value;
  /** After a refusal the typed text stays in the box, but the picker names the model whose pictures are on show. */
  element.keep = (shown) => picker.set((model = shown.model));
  /** When the tab is shown again, takes up a sentence that was run on another, unless that would cost edits. */
  element.follow = (shown) =>
    new ResizeObserver(() => {
      const stale = latest.text && (latest.text !== shown().text || latest.model !== shown().model);
      const visible = element.clientWidth > 0;
      if (visible && wasHidden && stale && !isEdited(shown().intervention)) onRun(element.set(latest));
      wasHidden = !visible;
    }).observe(element);
  let wasHidden = false;
  return element;
}
