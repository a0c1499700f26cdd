/** The masks that BERT, GPT and T5 really apply to one sentence. */
/** @import { Page } from "../../core/types.js" */
import { useAnswer } from "../../core/asking.js";
import { maskOf } from "../../core/matrices.js";
import { say } from "../../core/settings.js";
import { html } from "../../vendor/preact.js";
import { Consent, needsOf } from "../../widgets/downloads.js";
import { Drawer, isOpen } from "../../widgets/drawer.js";
import { MapRow } from "../../widgets/map-row.js";

const MODELS = ["bert-base-uncased", "distilgpt2", "t5-small"];

/** @param {{text: string, page: Page}} props */
export function FamilyMasks({ text, page }) {
  // Each waits for the one before, so that there is one download to follow at a time.
  const bert = useAnswer("family_masks", isOpen(page, "families") && !needsOf(MODELS) && { model: MODELS[0], text });
  const gpt = useAnswer("family_masks", bert.current && { model: MODELS[1], text });
  const t5 = useAnswer("family_masks", gpt.current && { model: MODELS[2], text });
  const maps = Object.entries({ bert, gpt, t5 }).flatMap(([family, { question, answer }]) =>
    Object.entries(answer ?? {}).map(([kind, { queries, keys, mask }]) => ({
      id: `${family} ${kind}`,
      name: `${question?.model}: ${say(`kind.${kind}`)}`,
      matrix: maskOf(queries, keys, mask),
      details: [say("masks.mask"), `“${question?.text}”`],
      note: say(`families.${family}.${kind}`),
    })),
  );
  return html`
    <${Drawer} name="families" page=${page} reply=${[bert, gpt].find((reply) => !reply.current) ?? t5}>
      <${Consent} models=${MODELS}><div class="family-masks"><${MapRow} maps=${maps} page=${page} /></div><//>
    <//>`;
}
