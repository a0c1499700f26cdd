/** What Live, Replay and Break it share: a step, a head, and that head's weights in a recorded frame. */
/** @import { Figure, Kind, Moment, Packed, Tokens } from "../../core/api.js" */
/** @import { Caption, Matrix, Page, Place, Plot } from "../../core/types.js" */
import { at, range, sum } from "../../core/arrays.js";
import { headName } from "../../core/captions.js";
import { axisOf } from "../../core/focus.js";
import { axes, UNIT } from "../../core/matrices.js";
import { say, settings } from "../../core/settings.js";
import { html } from "../../vendor/preact.js";
import { Heatmap } from "../../widgets/heatmap/heatmap.js";
import { PlacePicker } from "../../widgets/place-picker.js";
import { Scrubber } from "../../widgets/playing.js";

/** By kind, [layer, head, query, key]. @typedef {Record<string, Packed>} Maps */
/** @typedef {{step: number}[]} Frames */

/** The last layer's mean in cross attention, at the end of training. @type {Moment} */
export const LAST_MOMENT = { kind: "cross", layer: 99, head: null, step: null };

/** Finds the last frame that is not after `step`. No step is the latest. @param {Frames} frames @param {number | null} step */
export function frameIndex(frames, step) {
  const index = frames.findLastIndex((frame) => frame.step <= (step ?? Infinity));
  return Math.max(0, index);
}

/** The last frame's step is null, so that a view of it follows a run that goes on. @param {Frames} frames @param {number} index */
export const stepAt = (frames, index) => (index < frames.length - 1 ? frames[index].step : null);

/** Returns the nearest head that a frame has. @param {Place} place @param {Maps} weights @returns {Place} */
export function placeWithin(place, weights) {
  const kind = place.kind in weights ? place.kind : /** @type {Kind} */ (Object.keys(weights)[0]);
  const [layers, heads] = weights[kind].shape;
  return { kind, layer: Math.min(place.layer, layers - 1), head: (place.head ?? heads) < heads ? place.head : null };
}

/** @param {{frames: Frames, index: number, onChange: (fields: Partial<Moment>) => void}} props */
export const StepSlider = ({ frames, index, onChange }) => html`
  <${Scrubber} name=${say("toy.scrub")} index=${index} last=${frames.length - 1} text=${say("toy.step", frames[index])}
    onIndex=${(/** @type {number} */ to) => onChange({ step: stepAt(frames, to) })} />`;

/** @param {{place: Place, weights: Maps, onChange: (fields: Partial<Place>) => void}} props */
export function FramePicker({ weights, ...rest }) {
  const [layers, heads] = [0, 1].map((axis) =>
    Object.fromEntries(Object.entries(weights).map(([kind, { shape }]) => [kind, shape[axis]])),
  );
  return html`<div class="row"><${PlacePicker} layers=${layers} heads=${heads} ...${rest} /></div>`;
}

/** Returns curves with an upright line at `step`. @param {Figure} figure @param {number} step @returns {Plot} */
export function withStepLine({ data, layout }, step) {
  const line = { type: "line", x0: step, x1: step, y0: 0, y1: 1, yref: "paper", line: { width: 1.5, dash: "dot" } };
  return { data, layout: { ...layout, shapes: [line] } };
}

/**
 * `tokens` says what to draw, from the start of each axis. Without `masks`, only a decoder's future is blocked.
 * @param {{weights: Maps, masks?: Maps, tokens: Tokens, place: Place, details: Caption, kept: [Page, string], height: number}} props
 */
export function FrameMap({ weights, masks, tokens: { source, target }, place, details, ...rest }) {
  const { kind, layer, head } = place;
  const [, heads, , width] = weights[kind].shape;
  const { queries, keys } = settings.sides[kind];
  const shift = Number(kind === "cross");
  const rows = axisOf(queries, queries === "source" ? source : target.slice(shift, target.length - 1 + shift), shift);
  const columns = axisOf(keys, keys === "source" ? source : target.slice(0, -1));
  const cells = rows.groups.flatMap((_, row) => columns.groups.map((_, column) => row * width + column));
  const chosen = (head === null ? range(heads) : [head]).map((each) => at(weights[kind], layer, each));
  const values = Float32Array.from(cells, (cell) => sum(chosen.map((map) => map[cell])) / chosen.length);
  const allowed = masks && at(masks[kind], layer, head ?? 0);
  const mask = Uint8Array.from(
    cells,
    (cell) => allowed?.[cell] ?? Number(kind !== "decoder" || cell % width <= cell / width),
  );
  /** @type {Matrix} */
  const matrix = { ...axes(rows, columns), values, mask, scale: UNIT, name: say("value.weights"), digits: 3 };
  return html`<${Heatmap} name=${say("heatmap.name")} matrix=${matrix} caption=${[headName(place, "weights"), ...details]} ...${rest} />`;
}
