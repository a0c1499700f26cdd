/** Every head at once, layer by head. */
/** @import { Kind, KindOfHeads } from "../core/api.js" */
/** @import { Focus } from "../core/focus.js" */
/** @import { Caption, Drawing, Place, Scale } from "../core/types.js" */
/** @import { ComponentChildren } from "../vendor/preact.js" */
import { clamped, largest, range } from "../core/arrays.js";
import { touched } from "../core/focus.js";
import { fixed, placeName } from "../core/format.js";
import { classes, useElement, useLatest } from "../core/hooks.js";
import { matrixOf } from "../core/matrices.js";
import { say } from "../core/settings.js";
import { isDark, swatch } from "../core/theme.js";
import { html, useLayoutEffect, useMemo, useRef } from "../vendor/preact.js";
import { ARROWS } from "./heatmap/pointer.js";
import { FigureMenu, s } from "./saving.js";
import { Thumbnail, thumbnail } from "./thumbnail.js";

const ROOMY_LAYERS = 4;
const ROOMY_HEADS = 10;
/** A dense grid does not print a signed score below this share of the largest. */
const SLIGHT = 0.05;

/**
 * @typedef {object} Heads
 * @property {KindOfHeads} maps
 * @property {Kind} kind
 * @property {number[][] | null} [scores] by layer and head, to colour by; empty while they are on their way
 * @property {Scale} [scale] of the scores; by default from 0 to the largest
 * @property {number[]} [feed] by layer, the feed-forward network's score
 * @property {Omit<Place, "kind">[]} [patched]
 * @property {boolean} [sorted]
 * @property {(string | null)[][]} [roles]
 * @property {boolean} [blocking] whether heads have switches
 */

/** @typedef {ReturnType<typeof tilesOf>[number][number]} Tile */

/** As short as a tile is narrow. @param {Heads} heads @param {number | undefined} value */
function scoreOf({ scores, scale = { low: 0, high: largest(scores?.flat() ?? []) } }, value) {
  if (value === undefined) return null;
  const digits = Math.abs(value) < 0.995 ? 2 : Math.abs(value) < 9.95 || scale.low === 0 ? 1 : 0;
  const text = fixed(value, digits).replace(/^(\D?)0/, "$1");
  return { value, text, slight: scale.low < 0 && Math.abs(value) < SLIGHT * scale.high, ...swatch(scale, value) };
}

/** What the page and a file both draw: for each layer, its heads in order. @param {Heads} heads */
function tilesOf(heads) {
  const { maps, scores, sorted, roles, patched } = heads;
  return maps.on.map((on, layer) => {
    const tiles = maps.columns.map((head, column) => {
      return {
        layer,
        head,
        column,
        off: head === null ? !on.includes(true) : !on[head],
        role: head === null ? null : roles?.[layer][head],
        patched: patched?.some((each) => each.layer === layer && each.head === head),
        score: scoreOf(heads, head === null ? undefined : scores?.[layer]?.[head]),
      };
    });
    return sorted && scores
      ? tiles.sort((a, b) => (b.score?.value ?? -Infinity) - (a.score?.value ?? -Infinity))
      : tiles;
  });
}

/** @param {Heads} heads @returns {Drawing} */
function asDrawing(heads) {
  const [{ maps }, layers] = [heads, tilesOf(heads)];
  const [side, pitch] = [64, layers[0][0].score ? 104 : 86];
  /** @param {number} layer @param {number} column @param {string} label @param {Tile["score"]} score @param {Element | false} image */
  const slot = (layer, column, label, score, image) =>
    s(
      "g",
      {
        transform: `translate(${48 + column * (side + 8)} ${layer * pitch})`,
        "text-anchor": "middle",
        "font-size": 12,
      },
      s("text", { x: side / 2, y: 14 }, label),
      image,
      score !== null && s("rect", { y: side + 20, width: side, height: 16, rx: 3, fill: score.background }),
      score !== null && s("text", { x: side / 2, y: side + 32, fill: score.color }, score.text),
    );
  /** @param {Tile} tile @param {number} column */
  function drawn({ layer, head, off, role, score, ...tile }, column) {
    const picture = thumbnail(matrixOf(maps, layer, tile.column), maps.values.shape);
    const label = [head ?? say("mean"), role && say(`role.sign.${role}`), off && say("off")].filter(
      (part) => part || part === 0,
    );
    const image = { href: picture.toDataURL(), y: 18, width: side, height: side, opacity: off ? 0.25 : 1 };
    const pixels = s("image", { ...image, preserveAspectRatio: "none", style: "image-rendering:pixelated" });
    return slot(layer, column, label.join(" "), score, pixels);
  }
  const content = layers.flatMap((tiles, layer) => [
    s("text", { x: 8, y: layer * pitch + 56 }, say("grid.layer", { layer })),
    ...tiles.map(drawn),
    heads.feed !== undefined && slot(layer, tiles.length, say("grid.feed"), scoreOf(heads, heads.feed[layer]), false),
  ]);
  const columns = layers[0].length + (heads.feed ? 1 : 0);
  return { width: 56 + columns * (side + 8), height: layers.length * pitch + 10, content };
}

/** @param {{heads: Heads, caption: Caption}} props */
export const GridMenu = ({ heads, caption }) =>
  html`<${FigureMenu} caption=${caption} draw=${() => asDrawing(heads)} />`;

/** @param {Tile["score"]} score */
const scoreTag = (score) => html`
  <span class=${classes("score", score?.slight && "slight")} style=${{ background: score?.background, color: score?.color }}>
    ${score?.text}
  </span>`;

/** It stands beside its layer's heads, and has no map. @param {Heads} heads @param {number} layer */
function feedSlot(heads, layer) {
  const score = scoreOf(heads, heads.feed?.[layer]);
  return html`
    <div class="slot" key="feed">
      <span class="tile feed" title="${say("push.feed")}, ${say("grid.layer", { layer })}">
        <span class="number"><span>${say("grid.feed")}</span></span>
        <span class="picture" style=${{ background: score?.background }} />${scoreTag(score)}
      </span>
    </div>`;
}

/**
 * Marks the row and column that are pointed at in every tile. Only this is drawn again as the pointer moves.
 * @param {{maps: KindOfHeads, focus: Focus, class: string, columns: number, children: ComponentChildren}} props
 */
function Lit({ maps: { queries, keys }, focus, class: style, columns, ...rest }) {
  const [rowsLit, columnsLit] = [touched(queries, focus.now.query), touched(keys, focus.now.key)];
  /** @param {string} side @param {number[]} lit @param {number} count */
  const band = (side, lit, count) =>
    lit.length > 0 && {
      [`--${side}-start`]: `${(100 * lit[0]) / count}%`,
      [`--${side}-size`]: `${(100 * lit.length) / count}%`,
    };
  return html`
    <div class=${classes(style, rowsLit.length && "row-lit", columnsLit.length && "column-lit")} ...${rest}
      style=${{ "--heads": columns, ...band("row", rowsLit, queries.groups.length), ...band("column", columnsLit, keys.groups.length) }} />`;
}

/**
 * @param {object} props
 * @param {Heads} props.heads
 * @param {Omit<Place, "kind">} props.selected
 * @param {Focus} props.focus
 * @param {(head: Omit<Place, "kind">) => void} props.onPick
 * @param {(layer: number, heads: number[]) => void} [props.onSwitch]
 * @param {(head: Omit<Place, "kind">) => void} [props.onClick] follows `onPick`, unless an arrow key picked
 */
export function Grid({ heads, selected, focus, onPick, onSwitch, onClick }) {
  const { maps, kind, scores, sorted, blocking, feed } = heads;
  const [element, byKey, everyHead] = [useElement(), useRef(false), range(maps.on[0].length)];
  const [layers, dense] = [tilesOf(heads), maps.on.length > ROOMY_LAYERS || everyHead.length > ROOMY_HEADS];
  const pictures = useMemo(
    () =>
      maps.on.map((_, layer) =>
        maps.columns.map(
          (_, column) => html`<${Thumbnail} matrix=${matrixOf(maps, layer, column)} shape=${maps.values.shape} />`,
        ),
      ),
    [maps, isDark()],
  );
  const [slots, latest] = [useMemo(() => new Map(), [pictures]), useLatest({ onPick, onSwitch, onClick })];

  useLayoutEffect(() => {
    const [grid, tile] = [element.current, element.current.querySelector("[aria-current=true]")];
    if (!(tile instanceof HTMLElement)) return;
    if (byKey.current) tile.focus({ preventScroll: true });
    byKey.current = false;
    if (!dense || grid.scrollHeight <= grid.clientHeight + 4) return;
    const [inner, outer] = [tile, grid].map((box) => box.getBoundingClientRect());
    grid.scrollTop += Math.max(0, inner.bottom - outer.bottom + 4) + Math.min(0, inner.top - outer.top - 4);
  }, [selected.layer, selected.head]);

  /** @param {KeyboardEvent} event */
  function onKeyDown(event) {
    if (!element.current.querySelector(".tile:focus")) return;
    if (event.key === " " && blocking) onSwitch?.(selected.layer, selected.head === null ? everyHead : [selected.head]);
    else if (event.key in ARROWS) {
      const [down, across] = ARROWS[event.key];
      const column = layers[selected.layer].findIndex(({ head }) => head === selected.head);
      const tiles = layers[clamped(selected.layer + down, 0, layers.length - 1)];
      const { layer, head } = tiles[clamped(column + across, 0, tiles.length - 1)];
      byKey.current = true;
      onPick({ layer, head });
    } else return;
    event.preventDefault();
  }

  /** A layer is one stop for the Tab key; a head's switch is the space bar on its tile. @param {number} layer @param {number | null} head */
  function power(layer, head) {
    const [which, name] = [
      head === null ? everyHead : [head],
      say("grid.switch", { name: placeName({ kind, layer, head }) }),
    ];
    return html`
      <button type="button" class="power" role="switch" aria-label=${name} title=${name} tabindex=${head === null ? 0 : -1}
        aria-checked=${which.some((each) => maps.on[layer][each])} data-id="power-${layer}-${head}" onClick=${() => latest.current.onSwitch?.(layer, which)} />`;
  }

  /** @param {Tile} tile @param {boolean} current */
  function slot({ layer, head, column, off, patched, role, score }, current) {
    const marks = [role && say(`role.name.${role}`), off && say("off"), patched && say("patched"), score?.text];
    const label = [placeName({ kind, layer, head }), ...marks].filter(Boolean).join(": ");
    function choose() {
      latest.current.onPick({ layer, head });
      latest.current.onClick?.({ layer, head });
    }
    return html`
      <div class="slot" key=${column}>
        <button type="button" class=${classes("tile", off && "off", patched && "patched")} title=${label} aria-label=${label}
          data-id="${layer}-${head}" aria-current=${current} tabindex=${current ? 0 : -1} onClick=${choose}>
          <span class="number">
            <span>${head ?? (dense ? "μ" : say("mean"))}</span>${role && html`<b>${say(`role.sign.${role}`)}</b>`}
          </span>
          <span class="picture">${pictures[layer][column]}</span>${scores && scoreTag(score)}
        </button>
        ${blocking && head !== null && !dense && power(layer, head)}
      </div>`;
  }

  /** A slot that is given again is not drawn again, so another head costs two tiles. @param {Tile} tile */
  function keptSlot(tile) {
    const current = tile.layer === selected.layer && tile.head === selected.head;
    const look = JSON.stringify([tile, current, kind, blocking, Boolean(scores)]);
    if (!slots.has(look)) slots.set(look, slot(tile, current));
    return slots.get(look);
  }

  const rows = layers.map(
    (tiles, layer) => html`
      <div class="layer">
        <div class="layer-name"><span>${say("grid.layer", { layer })}</span>${blocking && power(layer, null)}</div>
        ${tiles.map(keptSlot)}${feed && feedSlot(heads, layer)}
      </div>`,
  );
  return html`
    <${Lit} ref=${element} class=${classes("grid drawn", dense && "dense", sorted && scores && "sorted")} maps=${maps} focus=${focus}
      columns=${everyHead.length + (feed ? 2 : 1)} role="group" aria-label=${say("grid.name")} onKeyDown=${onKeyDown}>${rows}<//>`;
}
