/** Every head at once, layer by head. */
/** @import { Kind, KindOfHeads } from "../core/api.js" */
/** @import { Focus } from "../core/focus.js" */
/** @import { Caption, Drawing, Place, Scale } from "../core/types.js" */
/** @import { ComponentChildren } from "../vendor/preact.js" */
import { clamped, largest } from "../core/arrays.js";
import { touched } from "../core/focus.js";
import { fixed, placeName } from "../core/format.js";
import { classes, useElement, useLatest } from "../core/hooks.js";
import { isOff, matrixOf } from "../core/matrices.js";
import { say } from "../core/settings.js";
import { swatch } from "../core/theme.js";
import { html, useLayoutEffect, useRef } from "../vendor/preact.js";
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
 * @property {HeadAt[]} [patched]
 * @property {boolean} [sorted]
 * @property {(string | null)[][]} [roles]
 * @property {boolean} [blocking] whether heads have switches
 */

/** @typedef {Omit<Place, "kind">} HeadAt */
/** @typedef {ReturnType<typeof scoreOf>} Score */
/** @typedef {ReturnType<typeof tilesOf>[number][number]} Tile */
/** @typedef {{onPick: (head: HeadAt) => void, onSwitch?: (head: HeadAt) => void, onClick?: (head: HeadAt) => void}} Actions */

/** Returns a score's colours, and its text, which is short enough for a tile. @param {Heads} heads @param {number | undefined} value */
function scoreOf({ scores, scale = { low: 0, high: largest(scores?.flat() ?? []) } }, value) {
  if (value === undefined) return null;
  const digits = Math.abs(value) < 0.995 ? 2 : Math.abs(value) < 9.95 || scale.low === 0 ? 1 : 0;
  const text = fixed(value, digits).replace(/^(\D?)0/, "$1");
  return { value, text, slight: scale.low < 0 && Math.abs(value) < SLIGHT * scale.high, ...swatch(scale, value) };
}

/** Returns what the page and a file both draw: for each layer, its heads in order. @param {Heads} heads */
function tilesOf(heads) {
  const { maps, scores, sorted, roles, patched } = heads;
  return maps.on.map((_, layer) => {
    const tiles = maps.columns.map((head, column) => ({
      layer,
      head,
      column,
      off: isOff(maps, { layer, head }),
      role: head === null ? null : roles?.[layer][head],
      patched: patched?.some((each) => each.layer === layer && each.head === head),
      score: scoreOf(heads, head === null ? undefined : scores?.[layer]?.[head]),
    }));
    return sorted ? tiles.sort((a, b) => (b.score?.value ?? -Infinity) - (a.score?.value ?? -Infinity)) : tiles;
  });
}

/** @param {Heads} heads @returns {Drawing} */
function asDrawing(heads) {
  const { maps } = heads;
  const layers = tilesOf(heads);
  const side = 64;
  const pitch = layers[0][0].score ? 104 : 86;
  /** @param {number} layer @param {number} column @param {string} label @param {Score} score @param {Element | false} image */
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
  /** @param {Tile} tile @param {number} place */
  function drawn({ layer, head, column, off, role, score }, place) {
    const href = thumbnail(matrixOf(maps, layer, column), maps.values.shape).toDataURL();
    const label = [String(head ?? say("mean")), role && say(`role.sign.${role}`), off && say("off")].filter(Boolean);
    const image = { href, y: 18, width: side, height: side, opacity: off ? 0.25 : 1 };
    const pixels = s("image", { ...image, preserveAspectRatio: "none", style: "image-rendering:pixelated" });
    return slot(layer, place, label.join(" "), score, pixels);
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

/** @param {Partial<Score>} score */
const scoreTag = (score) => html`
  <span class=${classes("score", score?.slight && "slight")} style=${{ background: score?.background, color: score?.color }}>
    ${score?.text}
  </span>`;

/** The feed-forward network stands beside its layer's heads, and has no map. @param {Heads} heads @param {number} layer */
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
  const rowsLit = touched(queries, focus.now.query);
  const columnsLit = touched(keys, focus.now.key);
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
 * The switch of a head or a layer. A layer's is a stop for the Tab key; a head's is the space bar on its tile.
 * @param {Place & {on: boolean, actions: {current: Actions}}} props
 */
function Power({ kind, layer, head, on, actions }) {
  const name = say("grid.switch", { name: placeName({ kind, layer, head }) });
  return html`
    <button type="button" class="power" role="switch" aria-label=${name} title=${name} tabindex=${head === null ? 0 : -1}
      aria-checked=${on} data-id="power-${layer}-${head}" onClick=${() => actions.current.onSwitch?.({ layer, head })} />`;
}

/**
 * One head. Its props are plain values or stay the same objects, so picking another head draws only two of these again.
 * @param {Omit<Tile, "score"> & Partial<Score> & Pick<Heads, "maps" | "kind" | "blocking"> &
 *   {current: boolean, scored: boolean, dense: boolean, actions: {current: Actions}}} props
 */
function Slot({
  maps,
  kind,
  layer,
  head,
  column,
  off,
  patched,
  role,
  current,
  scored,
  dense,
  blocking,
  actions,
  ...score
}) {
  const marks = [role && say(`role.name.${role}`), off && say("off"), patched && say("patched"), score.text];
  const label = [placeName({ kind, layer, head }), ...marks].filter(Boolean).join(": ");
  function choose() {
    actions.current.onPick({ layer, head });
    actions.current.onClick?.({ layer, head });
  }
  return html`
    <div class="slot">
      <button type="button" class=${classes("tile", off && "off", patched && "patched")} title=${label} aria-label=${label}
        data-id="${layer}-${head}" aria-current=${current} tabindex=${current ? 0 : -1} onClick=${choose}>
        <span class="number">
          <span>${head ?? (dense ? "μ" : say("mean"))}</span>${role && html`<b>${say(`role.sign.${role}`)}</b>`}
        </span>
        <span class="picture"><${Thumbnail} matrix=${matrixOf(maps, layer, column)} shape=${maps.values.shape} /></span>
        ${scored && scoreTag(score)}
      </button>
      ${blocking && head !== null && !dense && html`<${Power} ...${{ kind, layer, head, actions }} on=${!off} />`}
    </div>`;
}

/** `onClick` follows `onPick`, unless an arrow key picked. @param {{heads: Heads, selected: HeadAt, focus: Focus} & Actions} props */
export function Grid({ heads, selected, focus, ...handlers }) {
  const { maps, kind, scores, sorted, blocking, feed } = heads;
  const element = useElement();
  const actions = useLatest(handlers);
  const byKey = useRef(false);
  const layers = tilesOf(heads);
  const dense = maps.on.length > ROOMY_LAYERS || maps.on[0].length > ROOMY_HEADS;

  useLayoutEffect(() => {
    const grid = element.current;
    const tile = grid.querySelector("[aria-current=true]");
    if (!(tile instanceof HTMLElement)) return;
    // Focusing makes the browser lay the page out, so it waits until the rest has been drawn.
    if (byKey.current) queueMicrotask(() => tile.focus({ preventScroll: true }));
    byKey.current = false;
    if (!dense || grid.scrollHeight <= grid.clientHeight + 4) return;
    const [inner, outer] = [tile, grid].map((box) => box.getBoundingClientRect());
    grid.scrollTop += Math.max(0, inner.bottom - outer.bottom + 4) + Math.min(0, inner.top - outer.top - 4);
  }, [selected.layer, selected.head]);

  /** @param {KeyboardEvent} event */
  function onKeyDown(event) {
    if (!element.current.querySelector(".tile:focus")) return;
    if (event.key === " " && blocking) handlers.onSwitch?.(selected);
    else if (event.key in ARROWS) {
      const [down, across] = ARROWS[event.key];
      const column = layers[selected.layer].findIndex(({ head }) => head === selected.head);
      const tiles = layers[clamped(selected.layer + down, 0, layers.length - 1)];
      const { layer, head } = tiles[clamped(column + across, 0, tiles.length - 1)];
      byKey.current = true;
      handlers.onPick({ layer, head });
    } else return;
    event.preventDefault();
  }

  const shared = { maps, kind, dense, blocking, actions, scored: Boolean(scores) };
  /** @param {Tile} tile */
  const slot = ({ score, ...tile }) => html`
    <${Slot} key=${tile.column} ...${shared} ...${tile} ...${score} current=${tile.layer === selected.layer && tile.head === selected.head} />`;
  const rows = layers.map(
    (tiles, layer) => html`
      <div class="layer">
        <div class="layer-name">
          <span>${say("grid.layer", { layer })}</span>
          ${blocking && html`<${Power} ...${{ kind, layer, actions }} head=${null} on=${maps.on[layer].includes(true)} />`}
        </div>
        ${tiles.map(slot)}${feed && feedSlot(heads, layer)}
      </div>`,
  );
  return html`
    <${Lit} ref=${element} class=${classes("grid drawn", dense && "dense", scores && "scored", sorted && "sorted")} maps=${maps} focus=${focus}
      columns=${Math.max(maps.columns.length, maps.on[0].length) + (feed ? 1 : 0)} role="group" aria-label=${say("grid.name")} onKeyDown=${onKeyDown}>${rows}<//>`;
}
