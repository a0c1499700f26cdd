/** Chooses a kind of attention, a layer and a head. */
/** @import { Place } from "../core/types.js" */
import { say } from "../core/settings.js";
import { html } from "../vendor/preact.js";
import { HeadPicker, named, Segments } from "./controls.js";

/**
 * `layers` and `heads` are counts for each kind. Another kind opens on its nearest layer.
 * @param {{name?: string, place: Place, layers: Record<string, number>, heads: Record<string, number>, mean?: boolean,
 *   onChange: (fields: Partial<Place>) => void}} props
 */
export function PlacePicker({ name, place, layers, heads, ...rest }) {
  /** @param {Place["kind"]} kind */
  const onKind = (kind) => rest.onChange({ kind, layer: Math.min(place.layer, layers[kind] - 1) });
  return html`
    <${Segments} captioned=${name} name=${name ?? say("kind")} value=${place.kind} options=${named("kind", Object.keys(layers))} onChange=${onKind} />
    <${HeadPicker} place=${place} layers=${layers[place.kind]} heads=${heads[place.kind]} ...${rest} />`;
}
