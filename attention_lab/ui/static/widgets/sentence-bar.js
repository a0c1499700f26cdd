/** The model and the sentence, at the top of a tab. */
/** @import { OfferedModel } from "../core/api.js" */
/** @import { SceneInquiry } from "../core/scene.js" */
/** @import { Child, EditedScene, Given } from "../core/types.js" */
/** @import { Store } from "../core/store.js" */
/** @import { ComponentChildren } from "../vendor/preact.js" */

import { grouped } from "../core/arrays.js";
import { fill, h, showIf } from "../core/dom.js";
import { isEdited, UNEDITED } from "../core/edits.js";
import { useChange, useElement } from "../core/hooks.js";
import { modelOf, say, sayFor, settings } from "../core/settings.js";
import { html, useLayoutEffect, useMemo, useState } from "../vendor/preact.js";
import { Menu, menu, TextBox, textBox } from "./controls.js";

/** @typedef {{model: string, text: string}} Input */

/** What was last answered on any tab, so that the next tab opens on it. @type {Input | null} */
let latest = null;
/** The user's own last sentence. It stays among the examples when one of those takes its place. */
let lastTyped = "";

/** @param {string} model */
const readsText = (model) => modelOf(model).can.reads === "text";

/** @param {boolean} any whether the tab takes any model, or only those that run `model/` */
export const firstModel = (any) => (settings.models.find(({ can }) => any || can.textbook) ?? settings.models[0]).id;

/** @typedef {(model: OfferedModel) => boolean} Offers */

/** @type {Offers} */
const isTextbook = ({ can }) => can.textbook;

/**
 * The input that a tab opens on when no link gives one.
 * @param {boolean | Offers} any whether the tab takes any model, or which it takes @returns {EditedScene}
 */
export function opening(any = false) {
  const offers = any === true ? () => true : any || isTextbook;
  const model = latest && offers(modelOf(latest.model)) ? latest.model : firstModel(any === true);
  return { model, text: latest?.text ?? modelOf(model).examples.sentences[0], intervention: UNEDITED };
}

/**
 * Opens on a link's Scene. If there is none, or Python refuses it before the user has changed anything, on the usual.
 * @template {EditedScene} Asked @template Data @param {SceneInquiry<Asked, Data>} inquiry @param {Given} given
 */
export function openOn(inquiry, { scene, report }) {
  const usual = inquiry.asked;
  inquiry.open(scene ?? usual);
  const linked = scene && inquiry.asked;
  inquiry.watch(() => {
    const { asked, shown, state, failure } = inquiry;
    if (asked !== linked || shown || state !== "refused" || failure?.again) return;
    report(say("link.refused", { error: failure?.error }));
    inquiry.open({ target: null, pair: null, picture: null, ...usual });
  });
}

/**
 * Passes on what is in a box. A light model follows every keystroke. A large one would still be busy with the first
 * letters when the last were typed, so it waits for Enter.
 * @template {{model: string}} Asked
 * @param {{asked: Asked, ask(fields: Partial<Asked>): void, draft(fields: Partial<Asked>): void}} inquiry @param {Partial<Asked>} fields @param {boolean} submitted
 */
export function typeInto(inquiry, fields, submitted) {
  if (submitted || modelOf(inquiry.asked.model).can.light) inquiry.ask(fields);
  else inquiry.draft(fields);
}

/**
 * The models on offer, by family. Without their package Hugging Face's are listed, and picking one says how to get it.
 * @param {(model: string) => void} onChange
 */
export function modelPicker(onChange, any = false) {
  const element = h("select", { ariaLabel: say("model") });
  element.onchange = () => onChange(element.value);
  /** @param {OfferedModel[]} models */
  function group(models) {
    const [{ family }] = models;
    const options = models.map(({ id, name }) => h("option", { value: id }, name));
    return family ? h("optgroup", { label: say("family", { family }) }, options) : options;
  }
  /** One that only links and lessons open is listed from then on. @param {string} chosen */
  function set(chosen) {
    if (![...element.options].some(({ value }) => value === chosen)) {
      const offered = settings.models.filter(
        ({ id, listed, can }) => id === chosen || (listed && (any || can.textbook)),
      );
      fill(element, grouped(offered, ({ family }) => family ?? "").map(group));
    }
    if (element.value !== chosen) element.value = chosen;
  }
  return { element, set };
}

/**
 * @template {EditedScene} Asked @template Data
 * @param {SceneInquiry<Asked, Data>} inquiry
 * @param {(input: Input, typed: boolean) => Partial<Asked>} fieldsFor what else changes with the model or the sentence
 * @param {{any?: boolean, extras?: Child, takes?: (input: Input) => Input}} [options] `takes` gives what this tab
 *   shows for another tab's sentence. The others keep theirs.
 */
export function sentenceBar(inquiry, fieldsFor, { any = false, extras = [], takes = (input) => input } = {}) {
  const examplesOf = (model = inquiry.asked.model) => modelOf(model).examples.sentences;
  /** @param {Input} input */
  const choose = (input) => inquiry.ask(fieldsFor(input, false));
  const box = textBox(say("sentence"), onText, { style: "primary" });
  const picker = modelPicker(onModel, any);
  const examples = menu(say("examples"), () => {
    const { model, text } = inquiry.asked;
    const texts = lastTyped && lastTyped !== text ? [lastTyped, ...examplesOf()] : examplesOf();
    return [...new Set(texts)].map((each) => [each, () => choose({ model, text: each })]);
  });
  const standIn = h("p.notice");
  const element = h(".sentence-bar", picker, box, examples, extras, standIn);

  /** @param {string} text @param {boolean} submitted */
  function onText(text, submitted) {
    if (text.trim() && !examplesOf().includes(text)) lastTyped = text;
    typeInto(inquiry, fieldsFor({ model: inquiry.asked.model, text }, true), submitted);
  }

  /** An example suits one model. A sentence that the user typed is theirs to keep. @param {string} model */
  function onModel(model) {
    const { model: before, text } = inquiry.asked;
    const keeps = text.trim() && !examplesOf().includes(text) && readsText(before) && readsText(model);
    standIn.textContent = "";
    choose({ model, text: keeps ? text : examplesOf(model)[0] });
  }

  /** Says so when the sentence has come from a model that this tab cannot open. */
  function explainStandIn() {
    const foreign = latest && !any && !modelOf(latest.model).can.textbook && latest.text === inquiry.asked.text;
    standIn.textContent = foreign && latest ? say("sentence.stand_in", { model: modelOf(latest.model).name }) : "";
  }

  /** Takes up a sentence that was run on another tab, unless that would cost anything that was made here. */
  function resume() {
    const { model, text, intervention, target } = inquiry.asked;
    if (!latest || !inquiry.current || !modelOf(model).can.textbook || isEdited(intervention) || target) return;
    const next = modelOf(latest.model).can.textbook ? latest : { model, text: latest.text };
    if (next.model !== model || next.text !== text) choose(takes(next));
    explainStandIn();
  }

  inquiry.watch(() => {
    const { model, text } = inquiry.asked;
    const { reads, accepts } = modelOf(model).can;
    picker.set(model);
    box.set(text);
    box.input.placeholder = sayFor(model, "sentence.placeholder");
    showIf(reads === "text" || accepts.includes("captions"), box, examples);
    const taken = latest?.model === model && takes(latest).text === text;
    if (inquiry.current && reads === "text" && !taken && element.offsetParent) latest = { model, text };
  });
  explainStandIn();
  return { element, resume };
}

// COMPONENTS

/**
 * The models on offer. Without their package Hugging Face's are listed, and picking one says how to get it.
 * @param {{value: string, onChange: (model: string) => void, any?: boolean, offers?: Offers}} props
 */
export function ModelPicker({ value, onChange, any = false, offers = isTextbook }) {
  // One that only links and lessons open is listed from then on.
  const seen = useMemo(() => new Set(), []).add(value);
  const offered = settings.models.filter((each) => seen.has(each.id) || (each.listed && (any || offers(each))));
  /** @param {OfferedModel[]} models */
  function group(models) {
    const options = models.map(({ id, name }) => html`<option key=${id} value=${id}>${name}</option>`);
    return html`<optgroup label=${say(`group.${models[0].group}`)}>${options}</optgroup>`;
  }
  return html`
    <select aria-label=${say("model")} value=${value}
      onChange=${(/** @type {{currentTarget: HTMLSelectElement}} */ event) => onChange(event.currentTarget.value)}>
      ${grouped(offered, (model) => model.group).map(group)}
    </select>`;
}

/** The model that the last sentence came from, if it is `text` and not on offer. @param {string} text @param {Offers} offers */
const foreignTo = (text, offers) => (latest?.text === text && !offers(modelOf(latest.model)) ? latest.model : null);

/**
 * @template {EditedScene} Asked @template Data
 * @param {object} props
 * @param {Store<Asked, Data>} props.store
 * @param {boolean} props.active whether its tab is on show
 * @param {(input: Input, typed: boolean) => Partial<Asked>} [props.fieldsFor] what changes with the model or sentence
 * @param {boolean} [props.any] whether the tab takes any model, or only those that run `model/`
 * @param {Offers} [props.offers] which models it takes instead of only those
 * @param {(input: Input) => Input} [props.takes] gives what this tab shows for another tab's sentence
 * @param {ComponentChildren} [props.children] further controls
 */
export function SentenceBar({
  store,
  active,
  fieldsFor = Object,
  any = false,
  offers = isTextbook,
  takes = (input) => input,
  children,
}) {
  const [{ model, text }, element] = [store.asked, useElement()];
  const [{ reads, accepts }, examples] = [modelOf(model).can, modelOf(model).examples.sentences];
  const [foreign, setForeign] = useState(any ? null : foreignTo(text, offers));
  /** @param {Input} input */
  const choose = (input) => store.ask(fieldsFor(input, false));

  /** @param {string} typed @param {boolean} submitted */
  function onText(typed, submitted) {
    if (typed.trim() && !examples.includes(typed)) lastTyped = typed;
    typeInto(store, fieldsFor({ model, text: typed }, true), submitted);
  }

  /** An example suits one model. A sentence that the user typed is theirs to keep. @param {string} next */
  function onModel(next) {
    const keeps = text.trim() && !examples.includes(text) && readsText(model) && readsText(next);
    setForeign(null);
    choose({ model: next, text: keeps ? text : modelOf(next).examples.sentences[0] });
  }

  // A tab takes up a sentence that was run on another, unless that would cost anything that was made here.
  useChange(active, () => {
    const { intervention, target } = store.asked;
    const free = store.reply.current && modelOf(model).can.textbook && !isEdited(intervention) && !target;
    if (!active || !latest || !free) return;
    const next = { model: offers(modelOf(latest.model)) ? latest.model : model, text: latest.text };
    if (next.model !== model || next.text !== text) choose(takes(next));
    setForeign(any ? null : foreignTo(store.asked.text, offers));
  });
  useLayoutEffect(() => {
    const taken = latest?.model === model && takes(latest).text === text;
    const onShow = active && !element.current.closest("[inert]");
    if (onShow && store.reply.current && reads === "text" && !taken) latest = { model, text };
  }, [store.reply.current, model, text]);

  const texts = new Set(lastTyped && lastTyped !== text ? [lastTyped, ...examples] : examples);
  const box = html`
    <${TextBox} name=${say("sentence")} value=${text} onText=${onText} button="primary"
      placeholder=${sayFor(model, "sentence.placeholder")} />
    <${Menu} name=${say("examples")} actions=${[...texts].map((each) => [each, () => choose({ model, text: each })])} />`;
  return html`
    <div ref=${element} class="sentence-bar">
      <${ModelPicker} value=${model} onChange=${onModel} any=${any} offers=${offers} />
      ${(reads === "text" || accepts.includes("captions")) && box}
      ${children}
      <p class="notice">${foreign && say("sentence.stand_in", { model: modelOf(foreign).name })}</p>
    </div>`;
}
