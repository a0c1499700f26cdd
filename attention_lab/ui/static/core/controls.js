/** Form controls. Each returns its element, with `set(value)` to show a value without calling back. */
import { fill, h, range } from "./dom.js";
import { lifetime } from "./lifetime.js";
import { modelOf, say } from "./words.js";

export const button = (label, onclick, style = "") => h(`button.button.${style}`, { type: "button", onclick }, label);

let groups = 0;

/** Radio buttons drawn as one bar. @param {[any, string][]} options values and labels */
export function segments(name, options, onChange) {
  const group = `segments-${groups++}`;
  const element = h(".segments", { role: "radiogroup", ariaLabel: name });
  let inputs, values;
  element.offer = (offered) => {
    if (String(offered) === String(values?.offered)) return;
    values = Object.assign(offered.map(([value]) => value), { offered });
    inputs = values.map((value) => h("input", { type: "radio", name: group, onchange: () => onChange(value) }));
    fill(element, offered.map(([, label], index) => h("label", inputs[index], h("span", label))));
  };
  element.set = (value) => inputs.forEach((input, index) => (input.checked = values[index] === value));
  element.offer(options);
  return element;
}

export const numbered = (count) => range(count).map((index) => [index, String(index)]);

/** A caption beside a control. */
export const captioned = (caption, control) => h(".captioned", h("span", caption), control);

export function select(name, options, onChange) {
  let values;
  const element = h("select", { ariaLabel: name, onchange: () => onChange(values[element.selectedIndex]) });
  element.offer = (offered) => {
    if (String(offered) === String(values?.offered)) return;
    values = Object.assign(offered.map(([value]) => value), { offered });
    fill(element, offered.map(([, label]) => h("option", label)));
  };
  element.set = (value) => (element.selectedIndex = values.indexOf(value));
  element.offer(options);
  return element;
}

/** A button that drops a list of actions. @param {() => [string, Function][]} actions */
export function menu(name, actions, style = "") {
  const list = h(".menu-list");
  const summary = h(`summary.button.${style}`, name);
  const close = () => (element.open = false);
  const choose = (action) => () => (close(), summary.focus(), action());
  const element = h("details.menu", summary, list);
  summary.onclick = () => fill(list, actions().map(([label, action]) => button(label, choose(action))));
  element.addEventListener("keydown", ({ key }) => key === "Escape" && (close(), summary.focus()));
  document.addEventListener("pointerdown", (event) => element.contains(event.target) || close(), { signal: lifetime.signal });
  element.addEventListener("focusout", ({ relatedTarget: to }) => to && !element.contains(to) && close());
  return element;
}

export function toggle(name, onChange) {
  const input = h("input", { type: "checkbox", role: "switch", onchange: () => onChange(input.checked) });
  return Object.assign(h("label.toggle", input, h("span", name)), { input, set: (on) => (input.checked = on) });
}

/** @param {number[]} stops the values that it can take */
export function slider(name, stops, onChange) {
  const shown = h("output");
  const show = (value) => (input.ariaValueText = shown.textContent = value.toLocaleString("en").replaceAll(",", document.documentElement.lang === "en" ? "," : " "));
  const input = h("input", { type: "range", min: 0, max: stops.length - 1, ariaLabel: name });
  input.oninput = () => (show(stops[input.value]), onChange(stops[input.value]));
  const set = (value) => ((input.value = stops.findLastIndex((stop) => stop <= value)), show(value));
  return Object.assign(h("label.slider", h("span", name), input, shown), { set });
}

/** A text box that answers to Enter. A phone's keyboard needs the form around it. */
export function textBox(name, onSubmit, { submit = say("run"), placeholder = name, style = "" } = {}) {
  const input = h("input", { type: "text", ariaLabel: name, placeholder, autocomplete: "off", dir: "auto" });
  input.autocapitalize = "off";
  const onsubmit = (event) => (event.preventDefault(), onSubmit(input.value));
  const form = h("form.text-box", { onsubmit }, input, h(`button.button.${style}`, submit));
  return Object.assign(form, { input, set: (text) => (input.value = text) });
}

/** A layer and a head, of whichever attention `set` was last given. */
export function headPicker(onChange, { mean = true } = {}) {
  const layers = segments(say("layer"), [], (layer) => onChange({ layer }));
  const heads = segments(say("head"), [], (head) => onChange({ head }));
  const set = ({ model, kind, layer, head }) => {
    layers.offer(numbered(modelOf(model).layers[kind]));
    heads.offer([...numbered(modelOf(model).heads[kind]), ...(mean ? [[null, say("mean")]] : [])]);
    layers.set(layer);
    heads.set(head);
  };
  return Object.assign(h(".row", captioned(say("layer"), layers), captioned(say("head"), heads)), { set });
}

/** Where a refusal is shown. `set("")` hides it. */
export function alertLine() {
  const element = h("p.alert", { role: "alert" });
  return Object.assign(element, { set: (message) => void (element.textContent = message) });
}

/** A bar for a share of 1. */
export const bar = (share, style = "") => h("span.bar", h(`i.${style}`, { style: { width: `${100 * share}%` } }));
