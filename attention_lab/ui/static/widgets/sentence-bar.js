/** The model and the sentence, at the top of a tab. */
/** @import { OfferedModel } from "../core/api.js" */
/** @import { EditedScene } from "../core/types.js" */
/** @import { Store } from "../core/store.js" */
/** @import { ComponentChildren } from "../vendor/preact.js" */

import { grouped } from "../core/arrays.js";
import { isEdited, UNEDITED } from "../core/edits.js";
import { grouping } from "../core/format.js";
import { useChange, useElement, useWindowEvent } from "../core/hooks.js";
import { modelOf, say, sayFor, settings } from "../core/settings.js";
import { html, useLayoutEffect, useMemo, useState } from "../vendor/preact.js";
import { Menu, TextBox } from "./controls.js";

/** @typedef {{model: string, text: string}} Input */

/** What was last answered on any tab, so that the next tab opens on it. @type {Input | null} */
let latest = null;
/** The user's own last sentence. It stays among the examples when one of those takes its place. */
let lastTyped = "";

/** A longer text is cut short in the menu of examples, and is not handed on to other tabs. */
const LONGEST_SENTENCE = 300;

/** @param {string} text */
const isSentence = (text) => text.length <= LONGEST_SENTENCE && !text.trim().includes("\n");

/** Shortens a long text to its start and its last line, where the question is. @param {string} text */
const inBrief = (text) =>
  isSentence(text) ? text : `${[...text].slice(0, 24).join("")}… ${text.trim().split("\n").at(-1)?.slice(-60)}`;

/** @param {string} model */
const readsText = (model) => modelOf(model).can.reads === "text";

/** Which models a tab takes. @typedef {(model: OfferedModel) => boolean} Offers */

/** @type {Offers} */
const isTextbook = ({ can }) => can.textbook;

export const firstModel = (offers = isTextbook) => (settings.models.find(offers) ?? settings.models[0]).id;

/** The input that a tab opens on when no link gives one. @returns {EditedScene} */
export function opening(offers = isTextbook) {
  const model = latest && offers(modelOf(latest.model)) ? latest.model : firstModel(offers);
  return { model, text: latest?.text ?? modelOf(model).examples.sentences[0], intervention: UNEDITED };
}

/**
 * Passes on what is in a box. A light model follows every keystroke. A large one would still be busy with the first
 * letters when the last were typed, so it waits for Enter.
 * @template {{model: string}} Asked
 * @param {{asked: Asked, ask(fields: Partial<Asked>): void, draft(fields: Partial<Asked>): void}} store @param {Partial<Asked>} fields @param {boolean} submitted
 */
export function typeInto(store, fields, submitted) {
  if (submitted || modelOf(store.asked.model).can.light) store.ask(fields);
  else store.draft(fields);
}

/**
 * The models on offer, by what they do. One that is still to be downloaded says how large it is.
 * @param {{value: string, onChange: (model: string) => void, offers?: Offers}} props
 */
export function ModelPicker({ value, onChange, offers = isTextbook }) {
  // One that only links and lessons open is listed from then on.
  const seen = useMemo(() => new Set(), []).add(value);
  const offered = settings.models.filter((each) => seen.has(each.id) || (each.listed && offers(each)));
  /** @param {OfferedModel[]} models */
  function group(models) {
    const options = models.map(({ id }) => {
      const { name, downloaded, megabytes } = modelOf(id);
      const size = !downloaded && megabytes && id !== value;
      return html`<option key=${id} value=${id}>${size ? say("lessons.size", { model: name, size: grouping(megabytes) }) : name}</option>`;
    });
    return html`<optgroup label=${say(`group.${models[0].group}`)}>${options}</optgroup>`;
  }
  return html`
    <select aria-label=${say("model")} value=${value}
      onChange=${(/** @type {{currentTarget: HTMLSelectElement}} */ event) => onChange(event.currentTarget.value)}>
      ${grouped(offered, (model) => model.group).map(group)}
    </select>`;
}

/** Ctrl-Z or ⌘Z, on any keyboard. In a text box it is the box's own. @param {KeyboardEvent & {target: Element}} event */
function isUndoKey({ key, code, ctrlKey, metaKey, shiftKey, altKey, target }) {
  const isZ = /^[a-z]$/i.test(key) ? key.toLowerCase() === "z" : code === "KeyZ";
  const typing = target.matches("textarea, input:not([type=radio], [type=checkbox], [type=range])");
  return isZ && (ctrlKey || metaKey) && !shiftKey && !altKey && !typing;
}

/** The model that the last sentence came from, if it is `text` and not on offer. @param {string} text @param {Offers} offers */
const foreignTo = (text, offers) => (latest?.text === text && !offers(modelOf(latest.model)) ? latest.model : null);

/**
 * @template {EditedScene} Asked @template Data
 * @param {object} props
 * @param {Store<Asked, Data>} props.store
 * @param {boolean} props.active whether its tab is on show
 * @param {(input: Input, typed: boolean) => Partial<Asked>} [props.fieldsFor] what changes with the model or sentence
 * @param {Offers} [props.offers] by default, the models that run `model/`
 * @param {(input: Input) => Input} [props.takes] gives what this tab shows for another tab's sentence
 * @param {(model: string) => string[]} [props.examplesOf]
 * @param {boolean} [props.lines] whether the box keeps line breaks
 * @param {ComponentChildren} [props.children] further controls
 */
export function SentenceBar({
  store,
  active,
  fieldsFor = Object,
  offers = isTextbook,
  takes = (input) => input,
  examplesOf = (model) => modelOf(model).examples.sentences,
  lines,
  children,
}) {
  const { model, text } = store.asked;
  const element = useElement();
  const { reads, accepts } = modelOf(model).can;
  const examples = examplesOf(model);
  const [foreign, setForeign] = useState(active ? foreignTo(text, offers) : null);
  const isOnShow = () => active && !element.current.closest("[inert]");
  useWindowEvent("keydown", (event) => {
    if (!isUndoKey(event) || !isOnShow() || !element.current.offsetParent) return;
    event.preventDefault();
    store.undo();
  });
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
    choose({ model: next, text: keeps ? text : examplesOf(next)[0] });
  }

  // A tab takes up a sentence that was run on another, unless that would cost anything that was made here.
  useChange(active, () => {
    const { intervention, target } = store.asked;
    const free = store.reply.current && modelOf(model).can.textbook && !isEdited(intervention) && !target;
    if (!active || !latest || !free) return;
    const next = { model: offers(modelOf(latest.model)) ? latest.model : model, text: latest.text };
    if (next.model !== model || next.text !== text) choose(takes(next));
    setForeign(foreignTo(store.asked.text, offers));
  });
  useLayoutEffect(() => {
    const taken = latest?.model === model && takes(latest).text === text;
    if (isOnShow() && store.reply.current && reads === "text" && !taken && isSentence(text)) latest = { model, text };
  }, [store.reply.current, model, text]);

  const texts = new Set(lastTyped && lastTyped !== text ? [lastTyped, ...examples] : examples);
  const box = html`
    <${TextBox} name=${say("sentence")} value=${text} onText=${onText} button="primary" lines=${lines}
      placeholder=${sayFor(model, "sentence.placeholder")} />
    <${Menu} name=${say("examples")} actions=${[...texts].map((each) => [inBrief(each), () => choose({ model, text: each })])} />`;
  return html`
    <div ref=${element} class="sentence-bar">
      <${ModelPicker} value=${model} onChange=${onModel} offers=${offers} />
      ${(reads === "text" || accepts.includes("captions")) && box}
      ${children}
      <p class="notice">${foreign && say("sentence.stand_in", { model: modelOf(foreign).name })}</p>
    </div>`;
}
