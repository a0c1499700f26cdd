/** Form controls. Each shows the value that it is given, and reports a change. */
/** @import { Place } from "../core/types.js" */
/** @import { ComponentChildren } from "../vendor/preact.js" */

import { range } from "../core/arrays.js";
import { grouping } from "../core/format.js";
import { classes, useElement } from "../core/hooks.js";
import { say } from "../core/settings.js";
import { html, useId, useLayoutEffect, useRef, useState } from "../vendor/preact.js";

/** Values with their labels. @template Value @typedef {[Value, string][]} Options */

/** @template {string} Value @param {string} group @param {readonly Value[]} values @returns {Options<Value>} */
export const named = (group, values) => values.map((value) => [value, say(`${group}.${value}`)]);

/** @param {number} count @returns {Options<number>} */
export const numbered = (count) => range(count).map((index) => [index, String(index)]);

document.addEventListener("pointerdown", (event) => {
  for (const each of document.querySelectorAll(".menu[open]")) {
    if (!event.composedPath().includes(each)) each.removeAttribute("open");
  }
});

/** @typedef {[label: string, action: () => void][]} Actions */

/** Other properties go to the element. @param {{class?: string, children: ComponentChildren}} props */
export const Button = ({ class: style, ...rest }) =>
  html`<button type="button" class=${classes("button", style)} ...${rest} />`;

/** Puts a caption beside a control. @param {string} caption @param {ComponentChildren} control */
const withCaption = (caption, control) => html`<div class="captioned"><span>${caption}</span>${control}</div>`;

/** A bar for a share of 1. @param {{share: number, class?: string}} props */
export const Bar = ({ share, class: style }) =>
  html`<span class="bar"><i class=${style} style=${{ width: `${100 * share}%` }} /></span>`;

/**
 * With `captioned`, the name stands beside the control.
 * @template Value
 * @typedef {{name: string, value: Value, options: Options<Value>, onChange: (value: Value) => void, class?: string,
 *   captioned?: boolean}} Choice
 */

/** Radio buttons drawn as one bar. @template Value @param {Choice<Value>} props */
export function Segments({ name, value, options, onChange, class: style, captioned }) {
  const group = useId();
  const radios = options.map(
    ([each, label]) => html`
      <label key=${String(each)}>
        <input type="radio" name=${group} checked=${each === value} onChange=${() => onChange(each)} />
        <span>${label}</span>
      </label>`,
  );
  const bar = html`<div class=${classes("segments", style)} role="radiogroup" aria-label=${name}>${radios}</div>`;
  return captioned ? withCaption(name, bar) : bar;
}

/** @template Value @param {Choice<Value>} props */
export function Select({ name, value, options, onChange, class: style, captioned }) {
  /** @param {{currentTarget: HTMLSelectElement}} event */
  const choose = ({ currentTarget }) => onChange(options[currentTarget.selectedIndex][0]);
  const list = html`
    <select class=${style} aria-label=${name} value=${options.findIndex(([each]) => each === value)} onChange=${choose}>
      ${options.map(([, label], index) => html`<option value=${index}>${label}</option>`)}
    </select>`;
  return captioned ? withCaption(name, list) : list;
}

/**
 * A button that drops a list of actions, which is drawn when it is first opened. `button` is the button's class.
 * @param {{name?: string, title?: string, actions: Actions, class?: string, button?: string, busy?: boolean}} props
 */
export function Menu({ name, title, actions, class: style, button, busy }) {
  const element = useElement();
  const [used, setUsed] = useState(false);
  function close() {
    element.current.removeAttribute("open");
    element.current.querySelector("summary")?.focus();
  }
  /** @param {{relatedTarget: Node | null}} event */
  function onFocusOut({ relatedTarget }) {
    if (relatedTarget && !element.current.contains(relatedTarget)) element.current.removeAttribute("open");
  }
  return html`
    <details ref=${element} class=${classes("menu", style)} aria-busy=${busy} onFocusOut=${onFocusOut}
      onKeyDown=${(/** @type {KeyboardEvent} */ { key }) => key === "Escape" && close()}>
      <summary class=${classes("button", button)} title=${title} aria-label=${title} onClick=${() => setUsed(true)}>
        ${name}
      </summary>
      <div class="menu-list" onClickCapture=${close}>
        ${used && actions.map(([label, action]) => html`<${Button} onClick=${() => action()}>${label}<//>`)}
      </div>
    </details>`;
}

/** @param {{name: string, on: boolean, onChange: (on: boolean) => void, title?: string, disabled?: boolean, class?: string}} props */
export const Toggle = ({ name, on, onChange, title, disabled, class: style }) => html`
  <label class=${classes("toggle", style)} title=${title}>
    <input type="checkbox" role="switch" checked=${Boolean(on)} disabled=${disabled} onChange=${() => onChange(!on)} />
    <span>${name}</span>
  </label>`;

/**
 * It slides between `stops`. With `exact`, any other value can be typed beside it. `onChange` also gets an object that
 * is the same for all the changes of one drag.
 * @param {{name: string, stops: number[], value: number, onChange: (value: number, drag: object) => void, exact?: boolean}} props
 */
export function Slider({ name, stops, value, onChange, exact }) {
  const drag = useRef({});
  const [typed, setTyped] = useState("");
  /** @param {{currentTarget: HTMLInputElement}} event */
  const slide = ({ currentTarget }) => onChange(stops[currentTarget.valueAsNumber], drag.current);
  /** @param {{currentTarget: HTMLInputElement}} event */
  function type({ currentTarget }) {
    setTyped(currentTarget.value);
    onChange(currentTarget.valueAsNumber, {});
  }
  const text = Object.is(Number.parseFloat(typed), value) ? typed : value;
  const box = html`<input type="number" aria-label=${exact && say("slider.exact", { name })} value=${text} onInput=${type} />`;
  return html`
    <div class="slider">
      <span>${name}</span>
      <input type="range" min="0" max=${stops.length - 1} aria-label=${name} aria-valuetext=${grouping(value)}
        value=${stops.findLastIndex((stop) => stop <= value)} onInput=${slide} onChange=${() => (drag.current = {})} />
      ${exact ? box : html`<output>${grouping(value)}</output>`}
    </div>`;
}

/**
 * A text box that answers to Enter. A phone's keyboard needs the form around it. `onText` gets every change, a
 * composing keyboard's too. With no `value` the box keeps its own text, which starts as `first`.
 * @param {{name: string, value?: string, first?: string, onText: (text: string, submitted: boolean) => void, submit?: string,
 *   placeholder?: string, button?: string, lines?: boolean}} props `lines` makes it keep line breaks
 */
export function TextBox({ name, value, first, onText, submit = say("run"), placeholder = name, button, lines }) {
  const input = /** @type {{current: HTMLInputElement}} */ (useElement());
  /** @param {Event} event */
  function onSubmit(event) {
    event.preventDefault();
    onText(input.current.value, true);
  }
  // A text that was not typed here shows its end, where the question is.
  useLayoutEffect(() => {
    if (lines && document.activeElement !== input.current) input.current.scrollTop = input.current.scrollHeight;
  }, [value, lines]);
  /** A phone's keyboard has no Shift and Enter, so there Enter starts a new line. @param {KeyboardEvent} event */
  function onKeyDown(event) {
    const submits = event.key === "Enter" && !event.shiftKey && !event.isComposing;
    if (submits && !matchMedia("(hover: none) and (max-width: 640px)").matches) onSubmit(event);
  }
  const own = lines ? { rows: value?.includes("\n") ? 4 : 1, onKeyDown } : { type: "text", defaultValue: first };
  return html`
    <form class="text-box" onSubmit=${onSubmit}>
      <${lines ? "textarea" : "input"} ref=${input} aria-label=${name} placeholder=${placeholder} autocomplete="off" dir="auto"
        autocapitalize="off" value=${value} onInput=${() => onText(input.current.value, false)} ...${own} />
      <button class=${classes("button", button)}>${submit}</button>
    </form>`;
}

/**
 * A layer and a head, out of that many of each. A count of 0 leaves its row out.
 * @param {{place: Omit<Place, "kind">, layers: number, heads: number, mean?: boolean,
 *   onChange: (fields: {layer: number} | {head: number | null}) => void}} props
 */
export function HeadPicker({ place, layers, heads, mean = true, onChange }) {
  /** @param {"layer" | "head"} field @param {Options<number | null>} options */
  const row = (field, options) => html`
    <${Segments} captioned name=${say(field)} value=${place[field]} options=${options}
      onChange=${(/** @type {number} */ value) => onChange(field === "head" ? { head: value } : { layer: value })} />`;
  /** @type {Options<null>} */
  const means = mean ? [[null, say("mean")]] : [];
  return html`
    <div class="row">
      ${layers > 0 && row("layer", numbered(layers))}${heads > 0 && row("head", [...numbered(heads), ...means])}
    </div>`;
}
