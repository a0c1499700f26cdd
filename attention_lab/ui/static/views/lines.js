/** Two lists of tokens, joined by a line for each weight. */
import { fill, h, onResize } from "../core/dom.js";
import { light, spotAt, touched } from "../core/link.js";
import { drawing, figureMenu, s } from "../core/saving.js";
import { onTheme, theme, typeScale } from "../core/theme.js";
import { say } from "../core/words.js";

/** Fainter lines than this could not be seen, and a long text has thousands. */
const FAINTEST = 0.02;

/** With `tokensOnly`, a lit step of the decoder lights nothing here. */
export function lines({ link, height = 360, tokensOnly = false, title = () => say("side.lines") }) {
  const [queryList, keyList, canvas] = [h(".tokens.queries"), h(".tokens.keys"), h("canvas")];
  const [queryTitle, keyTitle] = [h("span"), h("span")];
  const body = h(".lines-body", queryList, h(".between", canvas), keyList);
  const element = h(".lines", h(".lines-titles", queryTitle, figureMenu(title, asSvg), keyTitle), h(".scroller", { tabIndex: 0, role: "group", ariaLabel: say("side.lines"), style: { "max-height": `${height / 16}rem` } }, body));
  let matrix;

  /** Each line that can be seen, with its ends in rows from the top. */
  function strokes() {
    const { columns, values, mask, scale } = matrix;
    const [across, found] = [columns.groups.length, []];
    for (let cell = 0; cell < values.length; cell++) {
      const strength = Math.abs(values[cell]) / scale.high;
      if (strength < FAINTEST || (mask && !mask[cell])) continue;
      found.push({ row: Math.floor(cell / across), column: cell % across, colour: theme().series[Number(values[cell] < 0)], width: 1 + 3 * strength, opacity: Math.min(1, 0.06 + strength) });
    }
    return found;
  }

  function asSvg() {
    const y = (index) => 28 * index + 18;
    const labels = (axis, x, anchor) => axis.groups.map(({ label }, index) => s("text", { x, y: y(index) + 5, "text-anchor": anchor }, label));
    const paths = strokes().map(({ row, column, colour, width, opacity }) => s("path", { d: `M170 ${y(row)}C274 ${y(row)} 326 ${y(column)} 430 ${y(column)}`, fill: "none", stroke: colour, "stroke-width": width, opacity }));
    return drawing(title(), 600, y(longest()), paths, labels(matrix.rows, 162, "end"), labels(matrix.columns, 438, "start"));
  }

  const longest = () => Math.max(matrix.rows.groups.length, matrix.columns.groups.length);

  function draw() {
    const width = canvas.parentElement.clientWidth;
    if (!matrix || !width) return;
    const { rows, columns } = matrix;
    const pitch = Math.round(typeScale() * Math.max(18, Math.min(38, Math.floor((height - 8) / longest()))));
    body.style.setProperty("--pitch", `${pitch}px`);
    const focus = tokensOnly && link.now().query && !link.now().query.tokens ? {} : link.now();
    const [queries, keys] = [touched(rows, focus.query), touched(columns, focus.key)];
    light([...queryList.children], queries);
    light([...keyList.children], keys);
    // A phone refuses a canvas that is much taller than this.
    const sharpness = Math.min(devicePixelRatio, 12000 / (pitch * longest()));
    Object.assign(canvas, { width: width * sharpness, height: pitch * longest() * sharpness });
    const pen = canvas.getContext("2d");
    pen.scale(sharpness, sharpness);
    strokes().forEach(({ row, column, colour, width: lineWidth, opacity }) => {
      const wanted = queries.length ? queries.includes(row) : !keys.length || keys.includes(column);
      const [from, to] = [(row + 0.5) * pitch, (column + 0.5) * pitch];
      Object.assign(pen, { strokeStyle: colour, lineWidth, globalAlpha: opacity * (wanted ? 1 : 0.1) });
      pen.beginPath();
      pen.moveTo(0, from);
      pen.bezierCurveTo(width * 0.4, from, width * 0.6, to, width, to);
      pen.stroke();
    });
  }

  const tokens = (axis, role) =>
    axis.groups.map(({ label }, index) => h("bdi", { title: label, ...link.source({ [role]: spotAt(axis, index) }) }, label));

  /** @param {import("../core/matrices.js").Matrix} next */
  element.show = (next) => {
    const sameTokens = next.rows === matrix?.rows && next.columns === matrix?.columns;
    matrix = next;
    if (!sameTokens) {
      fill(queryList, tokens(next.rows, "query"));
      fill(keyList, tokens(next.columns, "key"));
      [queryTitle.textContent, keyTitle.textContent] = [next.rowTitle, next.columnTitle];
    }
    draw();
  };
  link.on(draw);
  onResize(element, draw);
  onTheme(draw);
  return element;
}
