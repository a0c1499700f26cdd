/** The picked head's heatmap, with its switch. */
/** @import { CellAt, Matrix, Reply } from "../../core/types.js" */
/** @import { HeadProps, ViewProps } from "./types.js" */
import { isApproximate } from "../../core/arrays.js";
import { useAnswer } from "../../core/asking.js";
import { headName } from "../../core/captions.js";
import { spotAt } from "../../core/focus.js";
import { useLastFit } from "../../core/hooks.js";
import { differenceOf, isOff, matrixOf } from "../../core/matrices.js";
import { say } from "../../core/settings.js";
import { html, useMemo } from "../../vendor/preact.js";
import { Button } from "../../widgets/controls.js";
import { block, Undo } from "../../widgets/editing.js";
import { Heatmap } from "../../widgets/heatmap/heatmap.js";
import { Explained, explainMarker } from "../../widgets/terms.js";
import { marked, WhyOld } from "../../widgets/why-old.js";
import { LayerMenu } from "./layer-menu.js";
import { MapNotes } from "./map-notes.js";

const HEIGHT = 336;

/** @param {ViewProps["scene"]} scene */
export const isPatched = ({ intervention, kind, layer, head }) =>
  intervention.patches.some((each) => each.kind === kind && each.layer === layer && each.head === head);

/**
 * Returns the props with the numbers of the head on show. A long input's maps come in bytes or as thumbnails, and the head then fetches its
 * `exact` floats. A thumbnail is no picture of the head, so the last head stays, and is `waiting`, until they come.
 * @param {ViewProps} props
 */
export function useHead(props) {
  const { scene, maps } = props;
  const exact = useAnswer("one_head", (maps.pooled || isApproximate(maps.values)) && scene);
  const own = exact.current ? exact.answer?.head : undefined;
  const waiting = maps.pooled && !own;
  /** @returns {HeadProps} */
  function withNumbers() {
    const indices = own ? [] : [scene.layer, maps.columns.indexOf(scene.head)];
    return { ...props, matrix: matrixOf(own ?? maps, ...indices), change: differenceOf(own ?? maps, ...indices) };
  }
  const head = useMemo(() => (waiting ? null : withNumbers()), [scene, own]);
  return { head: useLastFit(head, head), exact, waiting };
}

/**
 * Outside Cut, a press on a special token's label explains it.
 * @param {HeadProps & {height?: number, onCell: (cell: CellAt, matrix: Matrix, explained: boolean) => void}} props
 */
export function HeadHeatmap({ store, page, focus, root, scene, matrix, title, details, height = HEIGHT, onCell }) {
  /** @param {CellAt[]} cells @param {Matrix} drawn */
  function onCells(cells, drawn) {
    const [row, column] = cells[0];
    const { blocking, everywhere } = page;
    if (root.current?.querySelector(".one-head.waiting")) return;
    if (blocking) return block(store, cells, drawn, { place: scene, causal: scene.kind === "decoder", everywhere });
    const label =
      Math.min(row, column) < 0 &&
      root.current?.querySelector(`.one-head .${row < 0 ? "x" : "y"}tick[data-at="${Math.max(row, column)}"]`);
    onCell(cells[0], drawn, Boolean(label && explainMarker(label.textContent, label)));
  }
  return html`
    <${Heatmap} name=${say("heatmap.name")} matrix=${matrix} caption=${[title, ...details]} focus=${focus} kept=${[page, "head"]}
      height=${height} blocking=${page.blocking} onCells=${onCells} />`;
}

/** @param {ViewProps & {head: HeadProps | null, exact: Reply, waiting: boolean}} props */
export function OneHead({ head, exact, waiting, ...props }) {
  const { store, page, rankBy, switchHeads, scene, maps } = props;
  const off = isOff(maps, scene);
  /** @param {CellAt} cell @param {Matrix} matrix */
  function open([row, column], { rows, columns }) {
    const [query, key = null] = [spotAt(rows, row), spotAt(columns, column)].map((spot) => spot?.rows?.[0]);
    if (query === undefined) return;
    Object.assign(page, { cell: { query, key }, side: "inside" });
    if (key !== null) rankBy("cell");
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
          <${Button} class="small" onClick=${() => switchHeads(maps, scene)}>${say(`power.${scene.head === null ? "layer" : "head"}.${off ? "on" : "off"}`)}<//>
          <${LayerMenu} ...${props} />
        </div>
      </div>
      <${WhyOld} reply=${exact} floating />
      ${head && html`<${HeadHeatmap} ...${head} onCell=${open} /><${MapNotes} ...${head} />`}
    </div>`;
}
