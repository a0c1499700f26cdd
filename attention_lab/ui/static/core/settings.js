/** What Python said once at the start: the page's words, and the models on offer. */
/** @import { OfferedModel, PageSettings } from "./api.js" */
import { signal } from "../vendor/preact.js";
import { same } from "./arrays.js";

/** Filled before anything is drawn. */
export const settings = /** @type {PageSettings} */ ({});

/** How often the language has changed. `say` reads it, so whatever has words in it is drawn again. */
export const wordings = signal(0);

/** Changes the page's language. @param {Pick<PageSettings, "language" | "messages">} words */
export function setWords(words) {
  Object.assign(settings, words);
  wordings.value++;
}

/**
 * Returns the text for a key of the locale files, with `{name}` filled from `values`.
 * @param {string} key @param {object} [values]
 */
export function say(key, values = {}) {
  wordings.value;
  if (!(key in settings.messages)) throw new Error(`No text for ${key}`);
  return settings.messages[key].replace(/\{(\w+)\}/g, (_, name) => Reflect.get(values, name));
}

/** Whoever has asked about a model is drawn again when this changes. */
const learned = signal({});

/** Adds to what is known of a model. All that it can do is known only once it has loaded. @param {string} id @param {Partial<OfferedModel>} description */
export function describeModel(id, description) {
  if (same(modelOf(id), { ...modelOf(id), ...description })) return;
  Object.assign(modelOf(id), description);
  learned.value = {};
}

/**
 * A link may name a model that is not on offer. The first stands in for it until the server has said so.
 * @param {string} id @returns {OfferedModel}
 */
export const modelOf = (id) =>
  learned.value && (settings.models.find((model) => model.id === id) ?? settings.models[0]);

/**
 * Returns the wording of `key` for that model, where its kind has one of its own.
 * @param {string} model @param {string} key @param {object} [values]
 */
export function sayFor(model, key, values) {
  const own = `${key}@${modelOf(model).can.purpose}`;
  return say(own in settings.messages ? own : key, values);
}
