/** Handlers for controls, each of which passes the control's value on as one field. */
/** @import { Store } from "../core/store.js" */
import { typeInto } from "./sentence-bar.js";

/** @template {object} Target @template {keyof Target} Field @param {Target} page @param {Field} field */
export const keeping = (page, field) => (/** @type {Target[Field]} */ value) => (page[field] = value);

/** @param {Store<any, any>} store @param {string} field */
export const asking = (store, field) => (/** @type {unknown} */ value) => store.ask({ [field]: value });

/** For a TextBox. @param {Store<any, any>} store @param {string} field @returns {(text: string, submitted: boolean) => void} */
export const typing = (store, field) => (text, submitted) => typeInto(store, { [field]: text }, submitted);
