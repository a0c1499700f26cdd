/** The models on offer, by family. */
import { h } from "../core/dom.js";
import { say, settings } from "../core/words.js";

export const modelName = ({ id, task }) => (id === task ? say(`task.${task}`) : id);

/** With `any`, Hugging Face models too. Without their package they are listed, and picking one says how to get it. */
export function modelPicker(onChange, any = false) {
  const groups = Map.groupBy(settings.models.filter(({ own }) => own || any), ({ family }) => family ?? "");
  const options = (models) => models.map((model) => h("option", { value: model.id }, modelName(model)));
  const label = (family) => say(settings.transformers ? "family" : "family.install", { family });
  const element = h(
    "select",
    { ariaLabel: say("model"), onchange: () => onChange(element.value) },
    [...groups].map(([family, models]) => (family ? h("optgroup", { label: label(family) }, options(models)) : options(models))),
  );
  return Object.assign(element, { set: (id) => (element.value = id) });
}
