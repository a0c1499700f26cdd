/** What a mask is chosen with: a card for each, with the model's answer under it, and the batch that makes the padding. */
/** @import { Choice, MaskCard, PaddedBatch } from "../../core/api.js" */
/** @import { Reply } from "../../core/types.js" */
/** @import { Asked, MaskStore } from "./masks.js" */
import { at, range } from "../../core/arrays.js";
import { percent } from "../../core/format.js";
import { MASK_SCALE } from "../../core/matrices.js";
import { say } from "../../core/settings.js";
import { html } from "../../vendor/preact.js";
import { typing } from "../../widgets/binding.js";
import { TextBox } from "../../widgets/controls.js";
import { MarkedWords } from "../../widgets/outcome.js";
import { Thumbnail } from "../../widgets/thumbnail.js";
import { Awaited } from "../../widgets/why-old.js";

/** @param {{store: MaskStore, reply: Reply<Asked, Record<string, MaskCard>>}} props */
export function MaskCards({ store, reply }) {
  const kind = reply.question?.kind;
  const cards = Object.entries(reply.answer ?? {}).map(
    ([choice, { mask, output, p, forced }]) => html`
      <button key=${choice} type="button" class="card mask-choice" data-id=${choice} aria-pressed=${choice === store.asked.choice}
        onClick=${() => kind === store.asked.kind && store.ask({ choice: /** @type {Choice} */ (choice) })}>
        <${Thumbnail} matrix=${{ values: at(mask), mask: at(mask), scale: MASK_SCALE }} shape=${mask.shape} />
        <b>${say(`masks.${kind}.${choice}`)}</b>
        <span class="output drawn">
          ${forced ? html`<em>${say("masks.forced")}</em>` : html`<${MarkedWords} words=${output} />`}
          ${p !== null && ` ${percent(p, 1)}`}
        </span>
      </button>`,
  );
  return html`<${Awaited} reply=${reply}><div class="mask-choices" role="group" aria-label=${say("tab.masks")}>${cards}</div><//>`;
}

/** The batch's two rows, and how much attention leaks to the padding. @param {PaddedBatch} batch */
function Rows({ rows, leak, repeated }) {
  const longest = Math.max(...rows.map((row) => row.length));
  /** @param {string} [label] */
  const cell = (label) => (label ? html`<td><bdi>${label}</bdi></td>` : html`<td class="pad">${"<pad>"}</td>`);
  const verdict = say(rows[0].length < longest ? "masks.batch.leak" : "masks.batch.longest", {
    share: percent(leak, 1),
  });
  return html`
    <div class="scroller drawn" tabindex="0" role="group" aria-label=${say("masks.batch")}>
      <table class="batch">${rows.map((row) => html`<tr>${range(longest).map((index) => cell(row[index]))}</tr>`)}</table>
    </div>
    <p class="verdict drawn">${verdict}${repeated && ` ${say("masks.batch.repeated")}`}</p>`;
}

/** @param {{store: MaskStore, batch: PaddedBatch | null, children: unknown}} props */
export const Batch = ({ store, batch, children }) => html`
  <div class="card batch-card">
    <h3>${say("masks.batch")}</h3>
    ${batch && html`<${Rows} ...${batch} />`}
    <${TextBox} name=${say("masks.neighbour")} value=${store.asked.neighbour} submit=${say("masks.batch.run")} onText=${typing(store, "neighbour")} />
    ${children}
  </div>`;
