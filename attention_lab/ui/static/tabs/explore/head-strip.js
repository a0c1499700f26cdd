/** On the first screen: a few heads that do visibly different things, each named for what it does in this sentence. */
/** @import { EveryHead, Kind, KindOfHeads } from "../../core/api.js" */
/** @import { Place } from "../../core/types.js" */
/** @import { ViewProps } from "./types.js" */
import { range, same } from "../../core/arrays.js";
import { placeName } from "../../core/format.js";
import { matrixOf } from "../../core/matrices.js";
import { say } from "../../core/settings.js";
import { html, useMemo } from "../../vendor/preact.js";
import { Thumbnail } from "../../widgets/thumbnail.js";
import { habitOf } from "./looks.js";

const MOST = 5;

/** @param {Record<string, KindOfHeads>} kinds @param {Place} place */
const matrixAt = (kinds, { kind, layer, head }) => matrixOf(kinds[kind], layer, kinds[kind].columns.indexOf(head));

/** Returns the head that the model opened on, and the clearest example of each other habit. @param {EveryHead} data @param {Place} first */
function variedHeads({ kinds }, first) {
  const every = /** @type {Kind[]} */ (Object.keys(kinds)).flatMap((kind) =>
    kinds[kind].on.flatMap((heads, layer) => range(heads.length).map((head) => ({ kind, layer, head }))),
  );
  const found = every.map((place) => ({ place, ...habitOf(matrixAt(kinds, place)) }));
  found.sort((a, b) => b.strength - a.strength);
  const others = found.filter(({ name }, at) => at === found.findIndex((each) => each.name === name));
  const own = habitOf(matrixAt(kinds, first)).name;
  return [first, ...others.filter(({ name }) => name !== own).map(({ place }) => place)].slice(0, MOST);
}

/** @param {ViewProps} props */
export function HeadStrip({ pick, data, opening, scene }) {
  const drawable = Object.values(data.kinds).every(({ pooled, measure }) => !pooled && measure === "weights");
  // They are chosen once for a model, so that they stay where they are from one sentence or edit to the next.
  const places = useMemo(() => (drawable ? variedHeads(data, opening) : []), [scene.model, drawable]);
  if (places.length < 2) return null;
  const { kind, layer, head } = scene;
  const buttons = places.map((place) => {
    const matrix = matrixAt(data.kinds, place);
    const habit = say(`habit.${habitOf(matrix).name}`);
    return html`
      <button type="button" class="strip-head" aria-pressed=${same(place, { kind, layer, head })} title=${placeName(place)}
        data-id="${place.kind}-${place.layer}-${place.head}" onClick=${() => pick(place)}>
        <${Thumbnail} matrix=${matrix} shape=${data.kinds[place.kind].values.shape} />
        <span><b>${habit}</b><small>${placeName(place)}</small></span>
      </button>`;
  });
  return html`<div class="head-strip drawn" role="group" aria-label=${say("strip.name")}>${buttons}</div>`;
}
