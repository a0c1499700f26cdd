/** Which head links this word to that one: every head's weight in one cell. */
/** @import { Ranking, ViewProps } from "./types.js" */
import { useAnswer } from "../../core/asking.js";
import { isolated } from "../../core/format.js";
import { say } from "../../core/settings.js";
import { html } from "../../vendor/preact.js";
import { Strongest } from "./ranking.js";

/** @param {ViewProps} props @param {boolean} wanted @returns {Ranking} */
export function useCellRanking({ page, pick, question, scene: { kind, view } }, wanted) {
  const { query = 0, key = null } = page.cell ?? {};
  const reply = useAnswer("cell_weights", wanted && key !== null && question, { kind, view, query, key: key ?? 0 });
  const cell = key !== null && reply.answer?.cell;
  if (!cell) return { reply, account: reply.state !== "working" && html`<p class="note">${say("cell.choose")}</p>` };
  const about = say("cell.about", { query: isolated(cell.query), key: isolated(cell.key) });
  const account = html`
    <div class="drawn"><p class="note">${about}</p><${Strongest} heads=${cell.heads} onPick=${pick} unsigned /></div>`;
  return { reply, account, colouring: { scores: cell.heads[kind], caption: [about] } };
}
