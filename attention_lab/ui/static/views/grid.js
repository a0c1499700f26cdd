/** Every head at once, layer by head. */
import { largest } from "../core/arrays.js";
import { h, range, refill } from "../core/dom.js";
import { fixed, placeName } from "../core/format.js";
import { touched } from "../core/link.js";
import { matrixOf } from "../core/matrices.js";
import { say } from "../core/server.js";
import { onTheme, swatch } from "../core/theme.js";
import { drawThumbnail } from "./thumbnail.js";

const ARROWS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };

/** @param {(layer: number, heads: number[]) => void} onSwitch */
export function grid({ link, onPick, onSwitch }) {
  const element = h(".grid", { role: "group", ariaLabel: say("grid.name") });
  let shown, selected;
  /** The heads of each row, in the order drawn. */
  let order = [];

  function switchFor(layer, heads, name) {
    const on = heads.some((head) => shown.maps.on[layer][head]);
    const properties = { type: "button", role: "switch", ariaChecked: String(on), ariaLabel: name, title: name };
    // A layer is one stop for the Tab key; a single head's switch is the space bar on its tile.
    const tabIndex = heads.length > 1 ? 0 : -1;
    return h("button.power", { ...properties, tabIndex, dataset: { id: `power-${layer}-${heads}` }, onclick: () => onSwitch(layer, heads) });
  }

  function tile(layer, head) {
    const { maps, kind, rank, roles, blocking } = shown;
    const name = placeName({ kind, layer, head });
    const matrix = matrixOf(maps, layer, maps.columns.indexOf(head));
    const picture = drawThumbnail(h("canvas"), matrix, maps.queries.groups.length, maps.keys.groups.length);
    const [role, , labelled] = (head !== null && roles?.heads[layer][head]) || [];
    const off = head === null ? !maps.on[layer].includes(true) : !maps.on[layer][head];
    const scores = head !== null && maps[rank];
    const value = scores && scores[layer][head];
    const caption = scores
      ? h("span.score", { style: swatch({ low: 0, high: largest(scores.flat()) }, value) }, fixed(value, value < 0.995 ? 2 : 1).replace(/^0/, ""))
      : h("span.score");
    const title = [name, labelled && say(`role.name.${role}`), off && say("off")].filter(Boolean).join(": ");
    const face = h(
      `button.tile.${off ? "off" : ""}`,
      { type: "button", title, ariaLabel: title, dataset: { id: `${layer}-${head}` }, onclick: () => onPick({ layer, head }) },
      h("span.number", head === null ? say("mean") : String(head), labelled && h("b", say(`role.sign.${role}`))),
      h("span.picture", picture),
      maps[rank] && caption,
    );
    return h(".slot", face, blocking && head !== null && switchFor(layer, [head], say("grid.switch", { name })));
  }

  function redraw() {
    if (!shown) return;
    const { maps, kind, rank, sorted, blocking } = shown;
    const byRank = (layer) => (a, b) => (a === null) - (b === null) || maps[rank][layer][b] - maps[rank][layer][a];
    order = maps.on.map((_, layer) => (sorted && maps[rank] ? maps.columns.toSorted(byRank(layer)) : maps.columns));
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
