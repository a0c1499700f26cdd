/** Every head at once, layer by head. */
import { largest, unpack } from "../core/arrays.js";
import { h, range, refill } from "../core/dom.js";
import { fixed, placeName } from "../core/format.js";
import { touched } from "../core/link.js";
import { matrixOf } from "../core/matrices.js";
import { say } from "../core/words.js";
import { drawing, figureMenu, s } from "../core/saving.js";
import { onTheme, swatch } from "../core/theme.js";
import { ARROWS } from "./heatmap-input.js";
import { drawThumbnail } from "./thumbnail.js";

const ROOMY_LAYERS = 4;

/** @param {(layer: number, heads: number[]) => void} onSwitch */
export function grid({ link, onPick, onSwitch }) {
  const element = h(".grid", { role: "group", ariaLabel: say("grid.name") });
  let shown, selected;
  /** The heads of each row, in the order drawn. */
  let order = [];

  const isDense = () => shown.maps.on.length > ROOMY_LAYERS || shown.maps.on[0].length > 10;

  function asSvg() {
    const [side, pitch] = [64, 84];
    const tiles = [...element.querySelectorAll(".layer")].map((row, layer) => [
      s("text", { x: 8, y: layer * pitch + 56 }, say("grid.layer", { layer })),
      [...row.querySelectorAll("canvas")].map((canvas, column) => {
        const [x, y, head] = [48 + column * (side + 8), layer * pitch + 18, order[layer][column]];
        const opacity = head === null || shown.maps.on[layer][head] ? 1 : 0.25;
        const picture = { href: canvas.toDataURL(), x, y, opacity, width: side, height: side, preserveAspectRatio: "none", style: "image-rendering:pixelated" };
        return [s("text", { x: x + side / 2, y: y - 4, "text-anchor": "middle", "font-size": 12 }, String(head ?? say("mean"))), s("image", picture)];
      }),
    ]);
    return drawing(title(), Math.max(260, 56 + order[0].length * (side + 8)), order.length * pitch + 10, tiles);
  }

  const title = () => `${say("grid.name")}: ${say(`kind.${shown.kind}`)}`;
  element.menu = figureMenu(title, asSvg);

  function switchFor(layer, heads, name) {
    const on = heads.some((head) => shown.maps.on[layer][head]);
    const properties = { type: "button", role: "switch", ariaChecked: String(on), ariaLabel: name, title: name };
    // A layer is one stop for the Tab key; a single head's switch is the space bar on its tile.
    const tabIndex = heads.length > 1 ? 0 : -1;
    return h("button.power", { ...properties, tabIndex, dataset: { id: `power-${layer}-${heads}` }, onclick: () => onSwitch(layer, heads) });
  }

  function tile(layer, head) {
    const { maps, kind, scores, roles, blocking } = shown;
    const name = placeName({ kind, layer, head });
    const matrix = matrixOf(maps, layer, maps.columns.indexOf(head));
    const picture = drawThumbnail(h("canvas"), matrix, ...unpack(maps.values).shape.slice(2));
    const [role, , labelled] = (head !== null && roles?.heads[layer][head]) || [];
    const off = head === null ? !maps.on[layer].includes(true) : !maps.on[layer][head];
    const value = scores?.[layer][head];
    const caption = value !== undefined
      ? h("span.score", { style: swatch({ low: 0, high: largest(scores.flat()) }, value) }, fixed(value, value < 0.995 ? 2 : 1).replace(/^0/, ""))
      : h("span.score");
    const label = [name, labelled && say(`role.name.${role}`), off && say("off")].filter(Boolean).join(": ");
    const face = h(
      `button.tile.${off ? "off" : ""}`,
      { type: "button", title: label, ariaLabel: label, dataset: { id: `${layer}-${head}` }, onclick: () => onPick({ layer, head }) },
      h("span.number", h("span", head !== null ? String(head) : isDense() ? "μ" : say("mean")), labelled && h("b", say(`role.sign.${role}`))),
      h("span.picture", picture),
      scores && caption,
    );
    return h(".slot", face, blocking && head !== null && !isDense() && switchFor(layer, [head], say("grid.switch", { name })));
  }

  function redraw() {
    if (!shown) return;
    const { maps, kind, scores, sorted, blocking } = shown;
    const byRank = (layer) => (a, b) => (a === null) - (b === null) || scores[layer][b] - scores[layer][a];
    order = maps.on.map((_, layer) => (sorted && scores ? maps.columns.toSorted(byRank(layer)) : maps.columns));
    element.classList.toggle("dense", isDense());
    element.classList.toggle("sorted", Boolean(sorted && scores));
    element.style.setProperty("--heads", maps.on[0].length + 1);
    refill(
      element,
      order.map((heads, layer) =>
        h(
          ".layer",
          h(
            ".layer-name",
            h("span", say("grid.layer", { layer })),
            blocking && switchFor(layer, range(maps.on[layer].length), say("grid.switch", { name: placeName({ kind, layer }) })),
          ),
          heads.map((head) => tile(layer, head)),
        ),
      ),
    );
    const focused = element.contains(document.activeElement) && document.activeElement.matches(".tile");
    if (selected) element.select(selected, focused);
  }

  element.show = (next) => ((shown = next), redraw());
  element.select = (place, focus = false) => {
    selected = place;
    for (const each of element.querySelectorAll(".tile")) {
      const current = each.dataset.id === `${place.layer}-${place.head}`;
      Object.assign(each, { ariaCurrent: String(current), tabIndex: current ? 0 : -1 });
      if (current && focus) each.focus({ preventScroll: true });
      if (current && element.scrollHeight > element.clientHeight + 4) {
        const [inner, outer] = [each, element].map((box) => box.getBoundingClientRect());
        element.scrollTop += Math.max(0, inner.bottom - outer.bottom + 4) + Math.min(0, inner.top - outer.top - 4);
      }
    }
  };

  element.onkeydown = (event) => {
    if (!event.target.matches(".tile")) return;
    if (event.key === " " && shown.blocking) {
      onSwitch(selected.layer, selected.head === null ? range(shown.maps.on[0].length) : [selected.head]);
    } else if (event.key in ARROWS) {
      const [down, across] = ARROWS[event.key];
      const layer = Math.max(0, Math.min(order.length - 1, selected.layer + down));
      const column = Math.max(0, Math.min(order[layer].length - 1, order[selected.layer].indexOf(selected.head) + across));
      onPick({ layer, head: order[layer][column] });
      element.select(selected, true);
    } else return;
    event.preventDefault();
  };

  link.on(({ query, key }) => {
    if (!shown) return;
    for (const [side, axis, spot] of [["row", shown.maps.queries, query], ["column", shown.maps.keys, key]]) {
      const lit = touched(axis, spot);
      element.classList.toggle(`${side}-lit`, lit.length > 0);
      element.style.setProperty(`--${side}-start`, `${(100 * (lit[0] ?? 0)) / axis.groups.length}%`);
      element.style.setProperty(`--${side}-size`, `${(100 * lit.length) / axis.groups.length}%`);
    }
  });
  onTheme(redraw);
  return element;
}
