/** What this browser keeps between visits. Where storage is switched off, it lasts until the page is closed. */

/** @typedef {"localStorage" | "sessionStorage"} Lifetime the second lasts only as long as the browser's tab */

/** @type {Map<string, string>} */
const forNow = new Map();

/** @param {string} name @param {Lifetime} storage */
export function remembered(name, storage = "localStorage") {
  try {
    return window[storage].getItem(`attention-lab.${name}`);
  } catch {
    return forNow.get(name) ?? null;
  }
}

/** @param {string} name @param {string} value @param {Lifetime} storage */
export function remember(name, value, storage = "localStorage") {
  try {
    window[storage].setItem(`attention-lab.${name}`, value);
  } catch {
    forNow.set(name, value);
  }
}
