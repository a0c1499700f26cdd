/** Moving through numbered steps: by themselves, with a slider, or with a button. */
import { useLatest } from "../core/hooks.js";
import { html, useEffect, useState } from "../vendor/preact.js";
import { Button } from "./controls.js";

/**
 * Play moves on from `index` every `stay` milliseconds, and from the last step it starts again. It stops at the last
 * step, after any move that is not its own, and when the view is not `live` or the page is out of sight.
 * @param {number} index @param {number} last @param {number} stay @param {(index: number) => void} onIndex
 */
export function usePlaying(index, last, stay, onIndex, live = true) {
  const [playingAt, playAt] = useState(-1);
  const latest = useLatest(onIndex);
  const playing = live && playingAt === index && index < last;
  /** @param {number} next */
  function playOn(next) {
    playAt(next);
    latest.current(next);
  }
  useEffect(() => {
    if (!playing) return playAt(-1);
    const timer = setTimeout(() => (document.hidden ? playAt(-1) : playOn(index + 1)), stay);
    return () => clearTimeout(timer);
  }, [playing, index, stay]);
  return { playing, toggle: () => (playing ? playAt(-1) : playOn(index < last ? index : 0)) };
}

/** @param {{name: string, index: number, last: number, text: string, spoken?: string, onIndex: (index: number) => void}} props */
export const Scrubber = ({ name, index, last, text, spoken = text, onIndex }) => html`
  <label class="slider scrubber">
    <input type="range" min="0" max=${last} value=${index} aria-label=${name} aria-valuetext=${spoken}
      onInput=${(/** @type {{currentTarget: HTMLInputElement}} */ event) => onIndex(event.currentTarget.valueAsNumber)} />
    <output>${text}</output>
  </label>`;

/** A button in whose place another appears, so the second click of a double click must not count. @param {{act: () => unknown}} props */
export const Onward = ({ act, ...rest }) =>
  html`<${Button} ...${rest} onClick=${(/** @type {MouseEvent} */ { detail }) => detail > 1 || act()} />`;
