/** An object whose fields are signals: a component that reads one is drawn again when that one is assigned. */
/** @import { Signal } from "../vendor/preact.js" */
import { batch, signal } from "../vendor/preact.js";
import { same } from "./arrays.js";

const ANY_FIELD = Symbol("any field");

/** What is inside a field is not watched, so assign it whole. @template {object} Fields @param {Fields} fields @returns {Fields} */
export function reactive(fields) {
  /** @type {Map<string | symbol, Signal<object>>} */
  const signals = new Map();
  /** @param {string | symbol} name */
  function signalOf(name) {
    const known = signals.get(name) ?? signal({});
    signals.set(name, known);
    return known;
  }
  /** @param {string | symbol} name @param {unknown} value */
  function set(name, value) {
    const changes = !same(Reflect.get(fields, name), value);
    if (value === undefined) Reflect.deleteProperty(fields, name);
    else Reflect.set(fields, name, value);
    batch(() => {
      for (const each of changes ? [name, ANY_FIELD] : []) signalOf(each).value = {};
    });
    return true;
  }
  return new Proxy(fields, {
    get: (_, name) => signalOf(name).value && Reflect.get(fields, name),
    ownKeys: () => signalOf(ANY_FIELD).value && Reflect.ownKeys(fields),
    set: (_, name, value) => set(name, value),
    deleteProperty: (_, name) => set(name, undefined),
  });
}
