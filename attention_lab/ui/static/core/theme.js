/** Light or dark, and the colour scales of figures/theme.py for views that Plotly does not draw. */
import { range } from "./dom.js";
import { lifetime } from "./lifetime.js";
import { settings } from "./words.js";

export const isDark = () => document.body.classList.contains("dark");

export const theme = () => settings.themes[isDark() ? "dark" : "light"];

/** The same as in css/shell.css. */
export const typeScale = () => (document.body.classList.contains("presenting") ? 1.3 : 1);

const themes = new EventTarget();
const look = () => `${isDark()} ${typeScale()}`;
let lastLook = look();
new MutationObserver(() => {
  if (lastLook === look()) return;
  lastLook = look();
  themes.dispatchEvent(new Event("change"));
}).observe(document.body, { attributeFilter: ["class"] });

/** When the colours or the size of the type change. */
export const onTheme = (listener) => themes.addEventListener("change", () => listener(), { signal: lifetime.signal });

/** @typedef {{low: number, high: number}} Scale One that starts below 0 is drawn in two hues. */
export const UNIT = { low: 0, high: 1 };

export const signedScale = (limit) => ({ low: -limit, high: limit });

export const stopsOf = (scale) => (scale.low < 0 ? theme().diverging : theme().sequential);

const tables = new WeakMap();

/** @param {Scale} scale @returns {(value: number) => number[]} red, green and blue */
export function colours(scale) {
  const stops = stopsOf(scale);
  if (!tables.has(stops)) {
    const channels = stops.map((hex) => [1, 3, 5].map((start) => parseInt(hex.slice(start, start + 2), 16)));
    const mix = (level) => {
      const place = (level / 256) * (stops.length - 1);
      const below = Math.min(Math.floor(place), stops.length - 2);
      return channels[below].map((from, c) => Math.round(from + (channels[below + 1][c] - from) * (place - below)));
    };
    tables.set(stops, range(257).map(mix));
  }
  const table = tables.get(stops);
  const span = scale.high - scale.low || 1;
  return (value) => table[Math.max(0, Math.min(256, Math.round((256 * (value - scale.low)) / span)))];
}

/** A background in the scale's colour, with text that can be read on it. */
export function swatch(scale, value) {
  const [red, green, blue] = colours(scale)(value);
  // At this luminance black and white have the same contrast, which is enough for small text.
  const light = 0.2126 * (red / 255) ** 2.2 + 0.7152 * (green / 255) ** 2.2 + 0.0722 * (blue / 255) ** 2.2 > 0.18;
  return { background: `rgb(${red} ${green} ${blue})`, color: light ? "#000" : "#fff" };
}
