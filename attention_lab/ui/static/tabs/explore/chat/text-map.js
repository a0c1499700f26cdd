/** The map of a long text, by sentence. A click opens a cell token by token, and another its arithmetic. */
/** @import { Axis } from "../../../core/api.js" */
/** @import { CellAt } from "../../../core/types.js" */
/** @import { TextProps } from "../types.js" */
import { at, largest } from "../../../core/arrays.js";
import { useAnswer } from "../../../core/asking.js";
import { say } from "../../../core/settings.js";
import { html } from "../../../vendor/preact.js";
import { Button } from "../../../widgets/controls.js";
import { Heatmap } from "../../../widgets/heatmap/heatmap.js";
import { headsName } from "../../../widgets/text/words.js";
import { Awaited, marked, WhyOld } from "../../../widgets/why-old.js";

/** The mean of all heads would take as long as reading the text again, so the last layer stands in. @param {TextProps} props */
export function TextMap({ page, question, run, choice, choose, details }) {
  const own = { layer: choice.layer ?? run.on.length - 1, head: choice.head, zoom: choice.zoom };
  const reply = useAnswer("text_map", question, own);
  if (!reply.answer) return html`<${Awaited} reply=${reply} class="text-map" />`;
  const { queries, keys, values, mask, zoomed } = reply.answer;
  const { layer, head } = reply.question;
  const unit = zoomed ? "tokens" : "sentences";
  const titles = { rowTitle: say(`text.map.${unit}.rows`), columnTitle: say(`text.map.${unit}.columns`) };
  const numbers = { values: at(values), mask: at(mask), scale: { low: 0, high: largest(at(values)) || 1 } };
  const matrix = { rows: queries, columns: keys, name: say("value.weights"), ...titles, ...numbers };

  /** The heatmap may show a window on the map. @param {CellAt[]} cells @param {{rows: Axis, columns: Axis}} drawn */
  function onCells([[row, column]], { rows, columns }) {
    if (row < 0 || column < 0 || !reply.current) return;
    const query = rows.groups[row];
    const key = columns.groups[column];
    if (key.pieces[0] > query.pieces[0]) return;
    if (!zoomed) return choose({ zoom: [queries.groups.indexOf(query), keys.groups.indexOf(key)] });
    page.cell = { query: query.pieces[0], key: key.pieces[0] };
    choose({ side: "inside", layer, head });
  }
  const title = headsName({ layer, head });
  const about = say(`text.map.${unit}`);
  return html`
    <div ...${marked(reply, "text-map")}>
      <div class="heading">
        <h3 class="drawn">${title}</h3>
        ${zoomed && html`<${Button} class="small" onClick=${() => choose({ zoom: null })}>${say("text.map.back")}<//>`}
      </div>
      <${WhyOld} reply=${reply} />
      <${Heatmap} key=${unit} name=${say("text.side.map")} matrix=${matrix} caption=${[title, about, ...details]}
        kept=${[page, unit]} height=${360} onCells=${onCells} />
      <p class="note">${about} ${say(`text.map.${unit}.click`)} ${choice.layer === null && say("text.map.last")}</p>
    </div>`;
}
