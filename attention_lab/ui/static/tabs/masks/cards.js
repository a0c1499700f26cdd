/** A card for each mask of the stack, with the model's answer under that mask. */
/** @import { Choice, MaskCard } from "../../core/api.js" */
/** @import { Reply } from "../../core/types.js" */
/** @import { Asked, MaskStore } from "./masks.js" */
import { at } from "../../core/arrays.js";
import { percent } from "../../core/format.js";
import { MASK_SCALE } from "../../core/matrices.js";
import { say } from "../../core/settings.js";
import { html } from "../../vendor/preact.js";
import { MarkedWords } from "../../widgets/outcome.js";
import { Thumbnail } from "../../widgets/thumbnail.js";
import { marked, WhyOld } from "../../widgets/why-old.js";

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
  return html`
    <div ...${marked(reply)}>
      <${WhyOld} reply=${reply} />
      <div class="mask-choices" role="group" aria-label=${say("tab.masks")}>${cards}</div>
    </div>`;
}
