/** The model and the sentence, at the top of a tab. */
import { menu, textBox } from "../core/controls.js";
import { h } from "../core/dom.js";
import { isEdited } from "../core/edits.js";
import { latest } from "../core/store.js";
import { modelOf, say, sayFor, settings, takesPicture } from "../core/words.js";
import { modelPicker } from "./model-picker.js";

const TYPING_PAUSE = 120;

export const examplesFor = (model) => settings.examples.sentences[modelOf(model).task];

/** The sentence last run with one of our own models, or the first example. Only Explore takes `any` model. */
export function opening(any = false) {
  const model = latest.model ?? settings.models.find(({ own }) => own || any).id;
  return { model, text: latest.text ?? examplesFor(model)[0] };
}

/** Whether a text that was typed for one of these models makes sense for the other. */
const alike = (...models) => !models.some(takesPicture);

/** @param {(fields: {model: string, text: string}) => void} onRun */
export function sentenceBar(onRun, { any = false, extras = [] } = {}) {
  let model, timer;
  const run = (text) => onRun(element.set({ model, text }));
  const box = textBox(say("sentence"), run, { style: "primary" });
  // A large model would still be busy with the first letters when the last were typed.
  box.input.oninput = ({ isComposing }) => {
    clearTimeout(timer);
    const text = box.input.value;
    if (!isComposing && text.trim() && modelOf(model).own) timer = setTimeout(() => onRun({ model, text }), TYPING_PAUSE);
  };
  const picker = modelPicker((next) => {
    // An example suits one task. A sentence that the user typed is theirs to keep.
    const typed = box.input.value.trim() && !examplesFor(model).includes(box.input.value) && alike(model, next);
    model = next;
    run(typed ? box.input.value : examplesFor(model)[0]);
  }, any);
  const examples = menu(say("examples"), () => examplesFor(model).map((text) => [text, () => run(text)]));
  const element = h(".sentence-bar", picker, box, examples, extras);

  function name(next) {
    picker.set((model = next));
    const { task } = modelOf(model);
    box.hidden = examples.hidden = task === "picture";
    box.input.placeholder = sayFor(task, "sentence.placeholder");
  }

  element.set = (fields) => {
    clearTimeout(timer);
    if (modelOf(fields.model)) name(fields.model);
    box.set(fields.text);
    return { model, text: fields.text };
  };
  element.typed = () => box.input.value;
  /** After a refusal the typed text stays in the box, but the picker names the model whose pictures are on show. */
  element.keep = (shown) => {
    if (shown.model !== model && (!alike(model, shown.model) || examplesFor(model).includes(box.input.value))) box.set(shown.text);
    name(shown.model);
  };
  /** When the tab is shown again, takes up a sentence that was run on another, unless that would cost edits. */
  element.follow = (shown) => {
    let wasHidden = false;
    new ResizeObserver(() => {
      const stale = latest.text && (latest.text !== shown().text || latest.model !== shown().model);
      const visible = element.clientWidth > 0;
      if (visible && wasHidden && stale && modelOf(shown().model).own && !isEdited(shown().intervention)) onRun(element.set(latest));
      wasHidden = !visible;
    }).observe(element);
  };
  return element;
}
