/** What the grid's three questions share: this cell, this token's push, and patching. Each has a file of its own. */
/** @import { Kind, Outcome } from "../../core/api.js" */
/** @import { Place } from "../../core/types.js" */
import { largest } from "../../core/arrays.js";
import { fixed, isolated, labelName, placeName, signed } from "../../core/format.js";
import { rankedHeads, signedScale } from "../../core/matrices.js";
import { say } from "../../core/settings.js";
import { html } from "../../vendor/preact.js";
import { Button } from "../../widgets/controls.js";

const LISTED = 3;

/** One colour means one number in every kind of attention. @param {Record<string, number[][]>} heads */
export const scaleFor = (heads) => signedScale(largest(Object.values(heads).flat(2)) || 1);

/** Returns a token of the answer as it is, or a label in the page's language. @param {Outcome} outcome @param {string} label */
export const contender = ({ steps }, label) => isolated(steps.length ? label : labelName(label));

/**
 * The heads with the largest numbers, whatever their kind or sign, each as a button that goes to it.
 * @param {{heads: Record<string, number[][]>, onPick: (place: Place) => void, unsigned?: boolean}} props
 */
export function Strongest({ heads, onPick, unsigned }) {
  const kinds = /** @type {Kind[]} */ (Object.keys(heads));
  const every = kinds.flatMap((kind) => rankedHeads(heads[kind]).map((each) => ({ kind, ...each })));
  const listed = every.sort((a, b) => Math.abs(b.value) - Math.abs(a.value)).slice(0, LISTED);
  const items = listed.map(
    ({ value, ...place }) => html`
      <span>
        <${Button} class="textual" title=${placeName(place)} onClick=${() => onPick(place)}>
          ${kinds.length > 1 && `${say(`kind.${place.kind}`)} `}${place.layer}.${place.head}
        <//>${" "}${(unsigned ? fixed : signed)(value, 2)}
      </span>`,
  );
  return html`<p class="note strongest"><span>${say("trace.strongest")}</span>${items}</p>`;
}
