/** What Live, Replay and Break it share: a step, a head, and that head's weights in a recorded frame. */
/** @import { Figure, Kind, Moment, Packed, Tokens } from "../../core/api.js" */
/** @import { Matrix, Place, Plot } from "../../core/types.js" */
import { at, range, sum } from "../../core/arrays.js";
import { headName } from "../../core/captions.js";
import { axisOf } from "../../core/focus.js";
import { axes, UNIT } from "../../core/matrices.js";
import { say, settings } from "../../core/settings.js";
import { html } from "../../vendor/preact.js";
import { HeadPicker, named, Segments } from "../../widgets/controls.js";

/** The last layer's mean in cross attention, at the end of training. @type {Moment} */
export const LAST_MOMENT = { kind: "cross", layer: 99, head: null, step: null };

/** Finds the last frame that is not after `step`. No step is the latest. @param {{step: number}[]} frames @param {number | null} step */
export function frameIndex(frames, step) {
  const index = frames.findLastIndex((frame) => frame.step <= (step ?? Infinity));
  return Math.max(0, index);
}

/** The nearest head that a frame has. @param {Place} place @param {Record<string, Packed>} weights by kind @returns {Place} */
export function placeWithin(place, weights) {
  const kind = place.kind in weights ? place.kind : /** @type {Kind} */ (Object.keys(weights)[0]);
  const [layers, heads] = weights[kind].shape;
  return { kind, layer: Math.min(place.layer, layers - 1), head: (place.head ?? heads) < heads ? place.head : null };
}

/** @param {Place} place @param {{step: number}} frame */
export const frameTitle = (place, frame) => `${headName(place, "weights")}, ${say("toy.step", frame)}`;

/** At the last frame `onStep` gets null, so that the view follows a run that goes on. @param {{frames: {step: number}[], index: number, onStep: (step: number | null) => void}} props */
export function Scrubber({ frames, index, onStep }) {
  const [text, last] = [say("toy.step", frames[index]), frames.length - 1];
  /** @param {{currentTarget: HTMLInputElement}} event */
  const slide = ({ currentTarget: { valueAsNumber: to } }) => onStep(to < last ? frames[to].step : null);
  return html`
    <label class="slider scrubber">
      <input type="range" min="0" max=${last} value=${index} aria-label=${say("toy.scrub")} aria-valuetext=${text} onInput=${slide} />
      <output>${text}</output>
    </label>`;
}

/** @param {{place: Place, weights: Record<string, Packed>, onChange: (fields: Partial<Place>) => void}} props */
export function PlacePicker({ place, weights, onChange }) {
  const [layers, heads] = weights[place.kind].shape;
  return html`
    <div class="row">
      <${Segments} name=${say("kind")} value=${place.kind} options=${named("kind", Object.keys(weights))}
        onChange=${(/** @type {Kind} */ kind) => onChange({ kind })} />
      <${HeadPicker} place=${place} layers=${layers} heads=${heads} onChange=${onChange} />
    </div>`;
}

/** Curves, with an upright line at `step`. @param {Figure} figure @param {number} step @returns {Plot} */
export const withStepLine = ({ data, layout }, step) => ({
  data,
  layout: {
    ...layout,
    shapes: [{ type: "line", x0: step, x1: step, y0: 0, y1: 1, yref: "paper", line: { width: 1.5, dash: "dot" } }],
  },
});

/**
 * @param {Packed} weights [layer, head, query, key]
 * @param {Tokens} tokens what to draw, from the start of each axis
 * @param {Place} place
 * @param {Packed} [mask] like the weights. Without it, only a decoder's future is blocked.
 * @returns {Matrix}
 */
export function frameMatrix(weights, { source, target }, { kind, layer, head }, mask) {
  const [, heads, , width] = weights.shape;
  const [sides, shift] = [settings.sides[kind], Number(kind === "cross")];
  const rows = axisOf(
    sides.queries,
    sides.queries === "source" ? source : target.slice(shift, target.length - 1 + shift),
    shift,
  );
  const columns = axisOf(sides.keys, sides.keys === "source" ? source : target.slice(0, -1));
  const cells = rows.groups.flatMap((_, row) => columns.groups.map((_, column) => [row, column]));
  const chosen = (head === null ? range(heads) : [head]).map((each) => at(weights, layer, each));
  const allowed = mask && at(mask, layer, head ?? 0);
  return {
    ...axes(rows, columns),
    values: Float32Array.from(
      cells,
      ([row, column]) => sum(chosen.map((map) => map[row * width + column])) / chosen.length,
    ),
    mask: Uint8Array.from(
      cells,
      ([row, column]) => allowed?.[row * width + column] ?? Number(kind !== "decoder" || column <= row),
    ),
    scale: UNIT,
    name: say("value.weights"),
    digits: 3,
  };
}
