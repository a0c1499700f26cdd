/** For a classifier: where a head looks, beside what each word really does to the answer. */
/** @import { Hiding as Effects } from "../../core/api.js" */
/** @import { ViewProps } from "./types.js" */
import { at, largest, sum } from "../../core/arrays.js";
import { spotAt, touched } from "../../core/focus.js";
import { fixed, isolated, labelName, percent, placeName, signed } from "../../core/format.js";
import { say } from "../../core/settings.js";
import { html } from "../../vendor/preact.js";
import { Bar } from "../../widgets/controls.js";
import { Explained } from "../../widgets/terms.js";
import { inDrawer } from "./in-drawer.js";

/** @param {number[]} values */
const strongest = (values) => values.map(Math.abs).indexOf(largest(values));

/** @param {ViewProps & {found: Effects}} props */
function Effect({ focus, can, scene, found: { words, change, label, attention: packed, read_from, tokens } }) {
  const from = read_from.at(-1) === 0 ? "" : read_from[0] === tokens - 1 ? ".last" : ".several";
  const attention = [...at(packed, scene.layer, scene.head ?? packed.shape[1] - 1)];
  const read = strongest(attention);
  const needed = strongest(change);
  const lit = touched(words, focus.now.key);
  const most = Math.max(largest(change), 1);
  /** @param {boolean} largestOfAll @param {number} share @param {string} text */
  const cell = (largestOfAll, share, text) => html`
    <td class=${largestOfAll ? "most" : ""}>
      <div><${Bar} share=${Math.abs(share)} class=${share < 0 ? "negative" : ""} /><span>${text}</span></div>
    </td>`;
  const rows = words.groups.map(
    (word, index) => html`
      <tr class=${lit.includes(index) ? "lit" : ""} ...${focus.source({ key: spotAt(words, index) })}>
        <th scope="row"><bdi>${word.label}</bdi></th>
        ${cell(index === read, attention[index], fixed(attention[index], 2))}
        ${cell(index === needed, change[index] / most, signed(change[index], 2))}
      </tr>`,
  );
  const effect = can.classifies ? "hiding.effect" : "hiding.effect.number";
  const heading = [
    say("hiding.word"),
    say(`hiding.attention${from}`, { place: placeName(scene) }),
    say(effect, { label: labelName(label) }),
  ];
  const names = { read: isolated(words.groups[read].label), needed: isolated(words.groups[needed].label) };
  // Two words whose attention is printed alike are level.
  const level = fixed(attention[read], 2) === fixed(attention[needed], 2);
  const left = say(`hiding.left${from}`, { count: read_from.length, total: tokens });
  return html`
    <div class="beside">
      <table class="effects drawn">
        <thead><tr>${heading.map((text) => html`<th><${Explained} text=${text} names=${["log_odds"]} /></th>`)}</tr></thead>
        <tbody>${rows}</tbody>
      </table>
      <div class="explain">
        <p class="verdict drawn">${say(read === needed ? "hiding.agree" : level ? "hiding.level" : "hiding.disagree", names)}</p>
        <p class="note">${left} ${say("hiding.method", { share: percent(sum(attention)) })}</p>
      </div>
    </div>`;
}

export const Hiding = inDrawer("hide", "hiding", Effect);
