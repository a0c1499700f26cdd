/** A Plotly heatmap that can be pointed at, clicked and painted on. */
/** @import { Axis } from "../../core/api.js" */
/** @import { Caption, CellAt, Child, Matrix, Numbered, Page, Spots } from "../../core/types.js" */
/** @import { Box } from "./layout.js" */
/** @import { Signal } from "../../vendor/preact.js" */

import { present, range } from "../../core/arrays.js";
import { fill, h, onResize, showIf } from "../../core/dom.js";
import { Focus, spotAt, touched } from "../../core/focus.js";
import { isolated } from "../../core/format.js";
import { classes, useElement, useStable, useWidth } from "../../core/hooks.js";
import { labelAt, lengthOf, sameMatrix, valueText } from "../../core/matrices.js";
import { reactive } from "../../core/reactive.js";
import { say } from "../../core/settings.js";
import { fontFamily, onTheme, theme, typeScale } from "../../core/theme.js";
import { html, render, useLayoutEffect, useMemo, useRef, useSignal, useState } from "../../vendor/preact.js";
import { Toggle } from "../controls.js";
import { plot, usePlotElement } from "../plot.js";
import { FigureMenu, figureMenu } from "../saving.js";
import { Explained } from "../terms.js";
import { figureOf, heatmapDrawing } from "./figure.js";
import { Labels } from "./labels.js";
import { layOut, layOutFile } from "./layout.js";
import { listen, usePointer } from "./pointer.js";
import { spanText, WindowSliders, windowOn, zoomWindow } from "./zoom.js";

const MOST_IN_TABLE = 64;
const pen = present(document.createElement("canvas").getContext("2d"));

function ruler() {
  const family = fontFamily();
  return (/** @type {string} */ label, /** @type {number} */ size) => {
    pen.font = `${size}px ${family}`;
    return pen.measureText(label).width;
  };
}

/** The numbers, for a screen reader or for reading off. @param {Matrix} matrix @param {string} title */
function tableOf(matrix, title) {
  const [down, across] = [lengthOf(matrix.rows), lengthOf(matrix.columns)];
  const [rows, columns] = [down, across].map((count) => range(Math.min(count, MOST_IN_TABLE)));
  /** @param {"row" | "col"} scope @param {Axis | Numbered} axis @param {number} index */
  const header = (scope, axis, index) => h("th", { scope }, h("bdi", labelAt(axis, index, "")));
  /** @param {number} row */
  const cells = (row) => columns.map((column) => h("td", valueText({ ...matrix, name: "" }, row * across + column)));
  const cut = Math.max(down, across) > MOST_IN_TABLE ? ` ${say("heatmap.table_cut", { count: MOST_IN_TABLE })}` : "";
  const heading = columns.map((column) => header("col", matrix.columns, column));
  const body = rows.map((row) => h("tr", header("row", matrix.rows, row), cells(row)));
  return h(
    "table.numbers",
    h(
      "caption",
      `${title}. ${say("heatmap.table_axes", { rows: matrix.rowTitle, columns: matrix.columnTitle })}${cut}`,
    ),
    h("thead", h("tr", h("td"), heading)),
    h("tbody", body),
  );
}

/** @param {Matrix} matrix @param {CellAt} cell */
function cellText(matrix, [row, column]) {
  if (row >= lengthOf(matrix.rows) || column >= lengthOf(matrix.columns)) return "";
  const labels = [
    ...(row >= 0 ? [labelAt(matrix.rows, row, matrix.rowTitle)] : []),
    ...(column >= 0 ? [labelAt(matrix.columns, column, matrix.columnTitle)] : []),
  ];
  const path = labels.map(isolated).join(" → ");
  return labels.length === 2 ? `${path}: ${valueText(matrix, row * lengthOf(matrix.columns) + column)}` : path;
}

/** @param {number} left @param {number} top @param {number} width @param {number} height */
const pixels = (left, top, width, height) => ({
  left: `${left}px`,
  top: `${top}px`,
  width: `${width}px`,
  height: `${height}px`,
});

/**
 * @param {object} options
 * @param {string} options.name read out by a screen reader
 * @param {Focus} [options.focus]
 * @param {[Page, string]} [options.kept] for a map of tokens, the page that keeps its zoom, and under which name
 * @param {number | ((matrix: Matrix) => number)} [options.height] the most that it may take
 * @param {(title: string) => Child} [options.titled] what to make of an axis's title
 * @param {() => boolean} [options.blocking] whether a press paints
 * @param {(cells: CellAt[], matrix: Matrix) => void} [options.onCells] gets cells of that matrix
 */
export function heatmap({
  name,
  focus = new Focus(),
  kept = [{}, ""],
  height = 380,
  titled = String,
  blocking = () => false,
  onCells,
}) {
  /** @type {Matrix | null} */
  let whole = null;
  /** @type {Caption} */
  let caption = [];
  /**
   * All of `whole` or a window on it, as laid out for that width.
   * @type {{matrix: Matrix, box: Box, width: number} | null}
   */
  let drawn = null;
  /** @type {CellAt | null} */
  let pointed = null;
  const canvas = h(".plot", { ariaHidden: "true" });
  const [rowBand, columnBand, stroke] = [h(".band"), h(".band"), h(".stroke")];
  const [rowTitle, columnTitle] = [h(".axis-title.rows"), h(".axis-title.columns")];
  const frame = h(".frame.drawn", { tabIndex: 0, role: "application", ariaLabel: `${name}. ${say("heatmap.keys")}` });
  const readout = h("p.readout", { ariaLive: "polite" });
  const table = h(".scroller.as-table.drawn", { hidden: true, tabIndex: 0, role: "group", ariaLabel: name });
  const zooming = zoomWindow(...kept, draw);
  const options = figureMenu(
    () => [...caption, ...zooming.describe()],
    asDrawing,
    () => [[say(table.hidden ? "heatmap.table" : "heatmap.no_table"), toggleTable]],
  );
  const element = h(".heatmap", frame, h(".under", readout, zooming.zoom, options), zooming.controls, table);
  const texts = h("div");
  fill(frame, canvas, texts, rowTitle, columnTitle, rowBand, columnBand, stroke);

  function asDrawing() {
    const { matrix } = present(drawn);
    return heatmapDrawing(matrix, layOutFile(matrix, ruler()));
  }

  function toggleTable() {
    table.hidden = !table.hidden;
    draw();
  }

  /** @param {Spots} spots */
  function light({ query, key }) {
    if (!drawn) return;
    const [rows, columns] = [touched(drawn.matrix.rows, query), touched(drawn.matrix.columns, key)];
    const { left, top, margin, down, across, cellWidth, cellHeight } = drawn.box;
    showIf(rows.length > 0, rowBand);
    showIf(columns.length > 0, columnBand);
    Object.assign(
      rowBand.style,
      pixels(margin, top + rows[0] * cellHeight, left - margin + across * cellWidth, rows.length * cellHeight),
    );
    Object.assign(
      columnBand.style,
      pixels(left + columns[0] * cellWidth, top, columns.length * cellWidth, down * cellHeight),
    );
  }

  function readOut() {
    if (!drawn) return;
    const atRest = drawn.box.joined > 1 ? say("heatmap.joined", { count: drawn.box.joined }) : "";
    readout.textContent = pointed ? cellText(drawn.matrix, pointed) : atRest;
  }

  /** @param {CellAt | null} cell */
  function point(cell) {
    if (!drawn || String(cell) === String(pointed)) return;
    pointed = cell;
    readOut();
    focus.hover(cell && { query: spotAt(drawn.matrix.rows, cell[0]), key: spotAt(drawn.matrix.columns, cell[1]) });
  }

  /** @param {CellAt[]} cells */
  function preview(cells) {
    if (!drawn) return;
    const { left, top, cellWidth, cellHeight } = drawn.box;
    const places = cells.map(([row, column]) =>
      pixels(left + column * cellWidth, top + row * cellHeight, cellWidth, cellHeight),
    );
    stroke.replaceChildren(...places.map((style) => h("i", { style })));
  }

  /** @param {CellAt[]} cells */
  function act(cells) {
    zooming.aim(cells[0]);
    if (drawn) onCells?.(cells, drawn.matrix);
  }

  function draw() {
    drawn = null;
    if (!whole || !element.clientWidth) return;
    const most = typeof height === "number" ? height : height(whole);
    const room = { width: element.clientWidth, height: most * typeScale(), scale: typeScale(), measure: ruler() };
    const wholeBox = layOut(whole, room);
    const matrix = zooming.crop(whole, wholeBox);
    const box = matrix === whole ? wholeBox : layOut(matrix, room, whole);
    drawn = { matrix, box, width: room.width };
    frame.style.cssText = `width: ${box.width}px; height: ${box.height}px; --left: ${box.left}px; --top: ${box.top}px`;
    if (rowTitle.textContent !== matrix.rowTitle) fill(rowTitle, h("span", titled(matrix.rowTitle)));
    if (columnTitle.textContent !== matrix.columnTitle) fill(columnTitle, h("span", titled(matrix.columnTitle)));
    fill(table, !table.hidden && tableOf(matrix, caption[0]));
    readOut();
    light(focus.now);
    plot(canvas, figureOf(matrix, box));
    render(html`<${Labels} matrix=${matrix} box=${box} />`, texts);
  }

  /** @param {Matrix} matrix @param {Caption} saved what a file of it says */
  function show(matrix, saved) {
    [whole, caption] = [matrix, saved];
    draw();
  }

  listen(frame, { box: () => drawn?.box ?? null, blocking, point, preview, act });
  focus.watch(light);
  onResize(element, () => element.clientWidth === drawn?.width || draw());
  onTheme(element, draw);
  return { element, show };
}

/**
 * A heatmap under a heading, which is also its file's title. Without a matrix it is hidden.
 * @param {Parameters<typeof heatmap>[0]} options
 */
export function headedHeatmap(options, style = "") {
  const map = heatmap(options);
  const element = h(`.part.${style}`, h("h4", options.name), map);
  /** @param {Matrix | null} matrix @param {Caption} details */
  function show(matrix, details) {
    showIf(matrix !== null, element);
    if (matrix) map.show(matrix, [options.name, ...details]);
  }
  return { element, show };
}

// COMPONENTS

/** @param {string} text */
const titled = (text) => html`<${Explained} text=${text} names=${["query", "key"]} />`;

/** The numbers, for a screen reader or for reading off. @param {{matrix: Matrix, title: string}} props */
function NumberTable({ matrix, title }) {
  const [down, across] = [lengthOf(matrix.rows), lengthOf(matrix.columns)];
  const [rows, columns] = [down, across].map((count) => range(Math.min(count, MOST_IN_TABLE)));
  /** @param {"row" | "col"} scope @param {Axis | Numbered} axis @param {number} index */
  const header = (scope, axis, index) => html`<th scope=${scope}><bdi>${labelAt(axis, index, "")}</bdi></th>`;
  /** @param {number} row */
  const cells = (row) => columns.map((at) => html`<td>${valueText({ ...matrix, name: "" }, row * across + at)}</td>`);
  const cut = Math.max(down, across) > MOST_IN_TABLE ? ` ${say("heatmap.table_cut", { count: MOST_IN_TABLE })}` : "";
  return html`
    <table class="numbers">
      <caption>${title}. ${say("heatmap.table_axes", { rows: matrix.rowTitle, columns: matrix.columnTitle })}${cut}</caption>
      <thead><tr><td />${columns.map((column) => header("col", matrix.columns, column))}</tr></thead>
      <tbody>${rows.map((row) => html`<tr>${header("row", matrix.rows, row)}${cells(row)}</tr>`)}</tbody>
    </table>`;
}

/** The row and column that are pointed at, and a stroke under way. @param {{matrix: Matrix, box: Box, focus: Focus, stroke: Signal<CellAt[]>}} props */
function Marks({ matrix, box, focus, stroke }) {
  const [rows, columns] = [touched(matrix.rows, focus.now.query), touched(matrix.columns, focus.now.key)];
  const { left, top, margin, down, across, cellWidth: width, cellHeight: height } = box;
  const row = pixels(margin, top + (rows[0] ?? 0) * height, left - margin + across * width, rows.length * height);
  const column = pixels(left + (columns[0] ?? 0) * width, top, columns.length * width, down * height);
  const painted = stroke.value.map(
    ([r, c]) => html`<i style=${pixels(left + c * width, top + r * height, width, height)} />`,
  );
  return html`
    <div class="band" hidden=${!rows.length} style=${row} />
    <div class="band" hidden=${!columns.length} style=${column} />
    <div class="stroke">${painted}</div>`;
}

/** @param {{matrix: Matrix, joined: number, pointed: Signal<CellAt | null>}} props */
function Readout({ matrix, joined, pointed: { value: cell } }) {
  const atRest = joined > 1 && say("heatmap.joined", { count: joined });
  return html`<p class="readout" aria-live="polite">${cell ? cellText(matrix, cell) : atRest}</p>`;
}

/**
 * It is drawn again only if its numbers, labels or size have changed, so the matrix may be made anew each time.
 * @param {object} props
 * @param {string} props.name read out by a screen reader
 * @param {Matrix} props.matrix
 * @param {Caption} props.caption what a file of it says
 * @param {Focus} [props.focus]
 * @param {[Page, string]} [props.kept] for a map of tokens, the page that keeps its zoom, and under which name
 * @param {number} [props.height] the most that it may take
 * @param {boolean} [props.blocking] whether a press paints
 * @param {(cells: CellAt[], matrix: Matrix) => void} [props.onCells] gets cells of that matrix
 */
export function Heatmap({ name, caption, height = 380, blocking = false, onCells, ...props }) {
  const own = useMemo(() => ({ focus: new Focus(), page: reactive(/** @type {Page} */ ({})) }), []);
  const { focus = own.focus, kept: [page, id] = [own.page, ""] } = props;
  const [element, frame, canvas] = [useElement(), useElement(), usePlotElement()];
  const [pointed, stroke] = [useSignal(/** @type {CellAt | null} */ (null)), useSignal(/** @type {CellAt[]} */ ([]))];
  const [width, whole, centre] = [useWidth(element), useStable(props.matrix, sameMatrix), page.zooms?.[id]];
  const [asTable, setAsTable] = useState(false);
  /** The zoom opens on the cell that was last clicked. */
  const aimed = useRef([0, 0]);

  const { matrix, box, spans, crowded } = useMemo(() => {
    const room = { width: width || 400, height: height * typeScale(), scale: typeScale(), measure: ruler() };
    const box = layOut(whole, room);
    if (!box.crowded || !centre) return { matrix: whole, box, spans: null, crowded: box.crowded };
    const part = windowOn(whole, box, centre);
    return { ...part, box: layOut(part.matrix, room, whole), crowded: true };
  }, [whole, width, height, typeScale(), String(centre)]);
  useLayoutEffect(() => {
    if (width) plot(canvas.current, figureOf(matrix, box));
  }, [box, theme()]);
  const labels = useMemo(() => width > 0 && html`<${Labels} matrix=${matrix} box=${box} />`, [box]);

  /** @param {CellAt | null} cell */
  function point(cell) {
    if (String(cell) === String(pointed.value)) return;
    pointed.value = cell;
    focus.hover(cell && { query: spotAt(matrix.rows, cell[0]), key: spotAt(matrix.columns, cell[1]) });
  }
  /** @param {CellAt[]} cells */
  function act(cells) {
    if (!spans) aimed.current = cells[0].map((index) => Math.max(0, index));
    onCells?.(cells, matrix);
  }
  usePointer(frame, {
    box: () => box,
    blocking: () => blocking,
    point,
    act,
    preview: (cells) => (stroke.value = cells),
  });

  /** @param {number[] | null} to */
  const zoom = (to) => (page.zooms = { ...page.zooms, [id]: to && [to[0], to[1]] });
  const zoomed = spans ? [say("caption.zoomed", { rows: spanText(spans[0]), columns: spanText(spans[1]) })] : [];
  const size = {
    width: `${box.width}px`,
    height: `${box.height}px`,
    "--left": `${box.left}px`,
    "--top": `${box.top}px`,
  };
  return html`
    <div ref=${element} class="heatmap">
      <div ref=${frame} class="frame drawn" tabindex="0" role="application" aria-label="${name}. ${say("heatmap.keys")}"
        style=${width ? size : {}}>
        <div ref=${canvas} class="plot" aria-hidden="true" />
        ${labels}
        <div class="axis-title rows"><span>${titled(matrix.rowTitle)}</span></div>
        <div class="axis-title columns"><span>${titled(matrix.columnTitle)}</span></div>
        <${Marks} matrix=${matrix} box=${box} focus=${focus} stroke=${stroke} />
      </div>
      <div class="under">
        <${Readout} matrix=${matrix} joined=${box.joined} pointed=${pointed} />
        ${crowded && html`<${Toggle} name=${say("heatmap.zoom")} on=${spans} onChange=${() => zoom(spans ? null : aimed.current)} />`}
        <${FigureMenu} caption=${[...caption, ...zoomed]} draw=${() => heatmapDrawing(matrix, layOutFile(matrix, ruler()))}
          more=${[[say(asTable ? "heatmap.no_table" : "heatmap.table"), () => setAsTable(!asTable)]]} />
      </div>
      ${spans && html`<${WindowSliders} spans=${spans} onMove=${zoom} />`}
      ${
        asTable &&
        html`<div class="scroller as-table drawn" tabindex="0" role="group" aria-label=${name}>
          <${NumberTable} matrix=${matrix} title=${caption[0]} />
        </div>`
      }
    </div>`;
}

/**
 * A heatmap under its name, which is also its file's title. Without a matrix there is nothing.
 * @param {Omit<Parameters<typeof Heatmap>[0], "caption" | "matrix"> & {matrix: Matrix | null, details: Caption, class?: string}} props
 */
export const HeadedHeatmap = ({ details, class: style, ...props }) =>
  props.matrix &&
  html`<div class=${classes("part", style)}>
    <h4>${props.name}</h4><${Heatmap} ...${props} caption=${[props.name, ...details]} />
  </div>`;
