/** Light or dark, and the colour scales of figures/theme.py for views that Plotly does not draw. */
/** @import { Scale } from "./types.js" */
import { signal } from "../vendor/preact.js";
import { clamped, range } from "./arrays.js";
import { settings } from "./settings.js";

/** A component that asks for the theme reads this, and so is drawn again when the colours or the type change. */
const changes = signal({});

/** @param {string} name */
const bodyIs = (name) => changes.value && document.body.classList.contains(name);

export const isDark = () => bodyIs("dark");

export const theme = () => settings.themes[isDark() ? "dark" : "light"];

/** The page's font. Reading it makes the browser work out every style, so it is read once. @type {string | undefined} */
let family;
export const fontFamily = () =>
  (family ??= getComputedStyle(document.getElementById("lab") ?? document.body).fontFamily);

/** Returns how much larger type is in presenter mode. shell/presenting.css has the same figure. */
export const typeScale = () => (bodyIs("presenting") ? 1.3 : 1);

const look = () => `${isDark()} ${typeScale()}`;
let lastLook = look();
new MutationObserver(() => {
  if (lastLook === look()) return;
  lastLook = look();
  changes.value = {};
}).observe(document.body, { attributeFilter: ["class"] });

/** @param {Scale} scale */
export const stopsOf = (scale) => (scale.low < 0 ? theme().diverging : theme().sequential);

/** @param {string[]} stops */
function blended(stops) {
  const channels = stops.map((hex) => [1, 3, 5].map((start) => Number.parseInt(hex.slice(start, start + 2), 16)));
  return range(257).map((level) => {
    const place = (level / 256) * (stops.length - 1);
    const below = Math.min(Math.floor(place), stops.length - 2);
    return channels[below].map((from, c) => Math.round(from + (channels[below + 1][c] - from) * (place - below)));
  });
}

/** @type {WeakMap<string[], number[][]>} */
const tables = new WeakMap();

/** @param {Scale} scale @returns {(value: number) => number[]} red, green and blue */
export function colours(scale) {
  const stops = stopsOf(scale);
  const table = tables.get(stops) ?? blended(stops);
  tables.set(stops, table);
  const span = scale.high - scale.low || 1;
  return (value) => table[clamped(Math.round((256 * (value - scale.low)) / span), 0, 256)];
}

/** Returns a background in the scale's colour, with text that can be read on it. @param {Scale} scale @param {number} value */
export function swatch(scale, value) {
  const [red, green, blue] = colours(scale)(value);
  // At this luminance black and white have the same contrast, which is enough for small text.
  const light = 0.2126 * (red / 255) ** 2.2 + 0.7152 * (green / 255) ** 2.2 + 0.0722 * (blue / 255) ** 2.2 > 0.18;
  return { background: `rgb(${red}, ${green}, ${blue})`, color: light ? "#000" : "#fff" };
}
