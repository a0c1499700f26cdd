/** Rotary positions: move a sentence, and watch its queries and keys turn while its scores stay. */
/** @import { Moved, TurningPair } from "../../core/api.js" */
/** @import { Shown } from "../../widgets/scene-section.js" */
import { at, largest, range } from "../../core/arrays.js";
import { fixed, isolated } from "../../core/format.js";
import { axes, signedScale } from "../../core/matrices.js";
import { say } from "../../core/settings.js";
import { html } from "../../vendor/preact.js";
import { asking } from "../../widgets/binding.js";
import { Slider } from "../../widgets/controls.js";
import { Diagram } from "../../widgets/diagram.js";
import { experiment } from "../../widgets/experiment.js";
import { MapRow } from "../../widgets/map-row.js";

const USUAL = { text: "The cat chased the dog", layer: 0, head: 0, shift: 0, gap: 0 };
const STOPS = { shift: [...range(11), 20, 50, 100, 200, 500], gap: [...range(11), 20, 50, 100] };

/** Returns an arrow's direction in degrees, anticlockwise. @param {number[]} arrow */
const direction = ([x, y]) => (Math.atan2(y, x) * 180) / Math.PI;

/** Returns an angle as whole degrees from 0 to 359. @param {number} angle */
const degrees = (angle) => `${(Math.round(angle) + 720) % 360}°`;

/** Only directions matter here, so all arrows are drawn equally long. @param {{pair: TurningPair}} props */
function Dial({ pair: { number, query, key } }) {
  /** @param {"query" | "key"} part @param {number[][]} arrow */
  const arrows = (part, arrow) =>
    arrow.map(
      (each, now) =>
        html`<path class="as-${part} ${now ? "" : "unturned"}" d="M0 0H44m-8 -5l8 5l-8 5" transform="rotate(${-direction(each)})" />`,
    );
  return html`
    <div class="dial">
      <b>${say("rotary.pair", { number })}</b>
      <svg viewBox="-50 -50 100 100" aria-hidden="true"><circle r="46" />${arrows("key", key)}${arrows("query", query)}</svg>
      <span>${say("rotary.turn", { angle: degrees(direction(query[1]) - direction(query[0])) })}</span>
      <span>${say("rotary.between", { angle: degrees(direction(query[1]) - direction(key[1])) })}</span>
    </div>`;
}

/** @param {Shown<Moved>} props */
function Dials({ answer: { tokens, pairs }, caption }) {
  if (!pairs.length) return html`<p class="note drawn">${say("rotary.no_pairs")}</p>`;
  const [query, key] = [-1, -2].map((place) => isolated((tokens.groups.at(place) ?? tokens.groups[0]).label));
  return html`
    <${Diagram} caption=${[say("rotary.title"), ...caption]} class="drawn">
      <p class="dial-key">
        <b class="as-query">${say("rotary.query", { word: query })}</b>${" "}
        <b class="as-key">${say("rotary.key", { word: key })}</b> <span class="note">${say("rotary.arrows")}</span>
      </p>
      <div class="dials">${pairs.map((pair) => html`<${Dial} pair=${pair} />`)}</div>
    <//>`;
}

/** @param {Shown<Moved>} props */
function Scores({ answer: { tokens, positions, scores, mask, difference }, caption, page }) {
  const allowed = at(mask);
  const scale = signedScale(largest(at(scores).filter((_, cell) => allowed[cell % allowed.length])) || 1);
  const maps = [range(positions.length), positions].map((places, moved) => {
    const matrix = {
      ...axes(tokens, tokens),
      values: at(scores, moved),
      mask: allowed,
      scale,
      name: say("value.scores"),
    };
    const shown = places.length > 6 ? [places[0], "…", ...places.slice(-2)] : places;
    const name = say("rotary.scores", { positions: shown.join(", ") });
    return { id: moved ? "moved" : "unmoved", name, matrix, details: caption };
  });
  return html`
    <p class="verdict drawn">${say(difference < 0.01 ? "rotary.same" : "rotary.changed", { difference: fixed(difference, 2) })}</p>
    <${MapRow} maps=${maps} page=${page} />`;
}

export const Rotary = experiment("rotary", "moved_sentence", USUAL, (shown) => {
  const { store, question, answer } = shown;
  /** @param {"shift" | "gap" | "layer" | "head"} field @param {string} name @param {number[]} stops */
  const slider = (field, name, stops) =>
    html`<${Slider} name=${say(name)} stops=${stops} value=${store.asked[field] ?? 0} onChange=${asking(store, field)} />`;
  const caption = [...shown.caption, say("rotary.caption", { ...question, head: question.head ?? 0 })];
  return html`
    <div class="toolbar">
      ${slider("shift", "rotary.shift", STOPS.shift)}${slider("gap", "rotary.gap", STOPS.gap)}
      ${slider("layer", "layer", range(answer.layers))}${slider("head", "head", range(answer.heads))}
    </div>
    <div class="turning">
      <div class="card"><${Dials} ...${shown} caption=${caption} /></div>
      <div class="card"><${Scores} ...${shown} caption=${caption} /></div>
    </div>`;
});
