/** The picked head's heatmap, with its switch. */
/** @import { HeadMap } from "../../core/api.js" */
/** @import { CellAt, Matrix, Reply } from "../../core/types.js" */
/** @import { Shown, ShownHead, ViewProps } from "./types.js" */
import { isApproximate } from "../../core/arrays.js";
import { useAnswer } from "../../core/asking.js";
import { headName } from "../../core/captions.js";
import { toggleHeads } from "../../core/edits.js";
import { spotAt } from "../../core/focus.js";
import { differenceOf, headsAt, isOff, matrixOf } from "../../core/matrices.js";
import { say } from "../../core/settings.js";
import { html, useMemo, useRef } from "../../vendor/preact.js";
import { Button } from "../../widgets/controls.js";
import { block, Undo } from "../../widgets/editing.js";
import { Heatmap } from "../../widgets/heatmap/heatmap.js";
import { Explained, explainMarker } from "../../widgets/terms.js";
import { marked, WhyOld } from "../../widgets/why-old.js";
import { LayerMenu } from "./layer-menu.js";
import { MapNotes } from "./map-notes.js";

const HEIGHT = 336;

/** @param {Shown["scene"]} scene */
export const isPatched = ({ intervention, kind, layer, head }) =>
  intervention.patches.some((each) => each.kind === kind && each.layer === layer && each.head === head);

/**
 * The numbers of the head on show. A long input's maps come in bytes or as thumbnails, and the head then fetches its
 * `exact` floats. A thumbnail is no picture of the head, so the last head stays, and is `waiting`, until they come.
 * @param {Shown} shown
 */
export function useHead(shown) {
  const [{ scene, maps }, last] = [shown, useRef(/** @type {ShownHead | null} */ (null))];
  const exact = useAnswer("one_head", (maps.pooled || isApproximate(maps.values)) && scene);
  const own = exact.current ? exact.answer?.head : undefined;
  /** @param {HeadMap} from @param {number[]} at */
  const headOf = (from, ...at) => ({ ...shown, matrix: matrixOf(from, ...at), change: differenceOf(from, ...at) });
  const head = useMemo(
    () =>
      own ? headOf(own) : maps.pooled ? last.current : headOf(maps, scene.layer, maps.columns.indexOf(scene.head)),
    [shown, own],
  );
  last.current = head;
  return { head, exact, waiting: maps.pooled && !own };
}

/**
 * Outside Cut, a press on a special token's label explains it.
 * @param {ViewProps<ShownHead> & {height?: number, onCell: (cell: CellAt, matrix: Matrix, explained: boolean) => void}} props
 */
export function HeadHeatmap({ explorer: { store, page, focus, root }, shown, height = HEIGHT, onCell }) {
  const { scene, matrix, title, details } = shown;
  /** @param {CellAt[]} cells @param {Matrix} drawn */
  function onCells(cells, drawn) {
    const [[row, column], { everywhere }] = [cells[0], page];
    if (root.current?.querySelector(".one-head.waiting")) return;
    if (page.blocking)
      return block(store, cells, drawn, { place: scene, causal: scene.kind === "decoder", everywhere });
    const label =
      Math.min(row, column) < 0 &&
      root.current?.querySelector(`.one-head .${row < 0 ? "x" : "y"}tick[data-at="${Math.max(row, column)}"]`);
    onCell(cells[0], drawn, Boolean(label && explainMarker(label.textContent, label)));
  }
  return html`
    <${Heatmap} name=${say("heatmap.name")} matrix=${matrix} caption=${[title, ...details]} focus=${focus} kept=${[page, "head"]}
      height=${height} blocking=${page.blocking} onCells=${onCells} />`;
}

/** @param {ViewProps & {head: ShownHead | null, exact: Reply, waiting: boolean}} props */
export function OneHead({ explorer, shown, head, exact, waiting }) {
  const [{ store, page }, { scene, maps }] = [explorer, shown];
  const off = isOff(maps, scene);
  const switchPower = () => store.edit((edits) => toggleHeads(edits, scene.kind, scene.layer, headsAt(maps, scene)));
  /** @param {CellAt} cell @param {Matrix} matrix */
  function open([row, column], { rows, columns }) {
    const [query, key = null] = [spotAt(rows, row), spotAt(columns, column)].map((spot) => spot?.rows?.[0]);
    if (query === undefined) return;
    [page.cell, page.side] = [{ query, key }, "inside"];
    if (key !== null) explorer.rankBy("cell");
  }
  // On a phone the list of edits is a screen away from the picture, so Undo is here too.
  return html`
    <div ...${marked(exact, "card one-head", off && "off", waiting && "waiting")}>
      <div class="heading">
        <h2>
          <${Explained} text=${headName(scene, maps.measure)} />
          ${(off || isPatched(scene)) && html`<span class="tag off">${say(off ? "off" : "patched")}</span>`}
        </h2>
        <${Undo} store=${store} class="narrow-only" />
        <div class="switching">
          <${Button} class="small" onClick=${switchPower}>${say(`power.${scene.head === null ? "layer" : "head"}.${off ? "on" : "off"}`)}<//>
          <${LayerMenu} explorer=${explorer} shown=${shown} />
        </div>
      </div>
      <${WhyOld} reply=${exact} floating />
      ${head && html`<${HeadHeatmap} explorer=${explorer} shown=${head} onCell=${open} /><${MapNotes} explorer=${explorer} shown=${head} />`}
    </div>`;
}
