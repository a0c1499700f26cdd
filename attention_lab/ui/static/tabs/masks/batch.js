/** The padded batch: its two rows, how much attention leaks to the padding, and a box for the other sentence. */
/** @import { PaddedBatch } from "../../core/api.js" */
/** @import { ComponentChildren } from "../../vendor/preact.js" */
/** @import { MaskStore } from "./masks.js" */
import { range } from "../../core/arrays.js";
import { percent } from "../../core/format.js";
import { say } from "../../core/settings.js";
import { html } from "../../vendor/preact.js";
import { TextBox } from "../../widgets/controls.js";
import { typeInto } from "../../widgets/sentence-bar.js";

/** @param {PaddedBatch} batch */
function Rows({ rows, leak, repeated }) {
  const longest = Math.max(...rows.map((row) => row.length));
  /** @param {string} [label] */
  const cell = (label) => (label ? html`<td><bdi>${label}</bdi></td>` : html`<td class="pad">${"<pad>"}</td>`);
  const verdict =
    rows[0].length < longest ? say("masks.batch.leak", { share: percent(leak, 1) }) : say("masks.batch.longest");
  return html`
    <div class="scroller drawn" tabindex="0" role="group" aria-label=${say("masks.batch")}>
      <table class="batch">${rows.map((row) => html`<tr>${range(longest).map((index) => cell(row[index]))}</tr>`)}</table>
    </div>
    <p class="verdict drawn">${verdict}${repeated && ` ${say("masks.batch.repeated")}`}</p>`;
}

/** @param {{store: MaskStore, children: ComponentChildren}} props */
export function Batch({ store, children }) {
  const batch = store.reply.answer?.batch;
  /** @param {string} neighbour @param {boolean} submitted */
  const onText = (neighbour, submitted) => typeInto(store, { neighbour }, submitted);
  return html`
    <div class="card batch-card">
      <h3>${say("masks.batch")}</h3>
      ${batch && html`<${Rows} ...${batch} />`}
      <${TextBox} name=${say("masks.neighbour")} value=${store.asked.neighbour} submit=${say("masks.batch.run")} onText=${onText} />
      ${children}
    </div>`;
}
