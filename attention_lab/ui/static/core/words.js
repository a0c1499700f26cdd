/** What Python said once at the start, and the page's words out of it. */

/** Filled before anything is drawn: see ui/settings.py. */
export const settings = {};

/** The text for a key of the locale file, with `{name}` filled from `values`. */
export function say(key, values = {}) {
  if (!(key in settings.messages)) throw new Error(`No text for ${key}`);
  return settings.messages[key].replace(/\{(\w+)\}/g, (_, name) => values[name]);
}

/** The wording of `key` for a kind of model, where it has one of its own. */
export const sayFor = (task, key, values) => say(`${key}@${task}` in settings.messages ? `${key}@${task}` : key, values);

export const modelOf = (id) => settings.models.find((model) => model.id === id);

export const takesPicture = (id) => ["picture", "captions"].includes(modelOf(id).task);
