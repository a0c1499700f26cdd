/** Two lists of tokens, joined by a line for each weight. */
/** @import { Axis } from "../core/api.js" */
/** @import { Focus } from "../core/focus.js" */
/** @import { Caption, Drawing, Matrix } from "../core/types.js" */
import { clamped, present } from "../core/arrays.js";
import { spotAt, touched } from "../core/focus.js";
import { useElement, useWidth } from "../core/hooks.js";
import { say } from "../core/settings.js";
import { theme, typeScale } from "../core/theme.js";
import { html, useLayoutEffect } from "../vendor/preact.js";
import { FigureMenu, s } from "./saving.js";

/** Fainter lines than this could not be seen, and a long text has thousands. */
const FAINTEST = 0.02;
/** A phone refuses a canvas that is much taller than this. */
const TALLEST = 12000;

/** @param {Matrix<Axis>} matrix */
const longest = ({ rows, columns }) => Math.max(rows.groups.length, columns.groups.length);

/** Each line that can be seen, with its ends in rows from the top. @param {Matrix<Axis>} matrix */
function strokesOf({ columns, values, mask, scale }) {
  const across = columns.groups.length;
  const { series } = theme();
  const found = [];
  for (let cell = 0; cell < values.length; cell++) {
    const strength = Math.abs(values[cell]) / scale.high;
    if (strength < FAINTEST || (mask && !mask[cell])) continue;
    const row = Math.floor(cell / across);
    const column = cell % across;
    const colour = series[Number(values[cell] < 0)];
    found.push({ row, column, colour, width: 1 + 3 * strength, opacity: Math.min(1, 0.06 + strength) });
  }
  return found;
}

/** @param {Matrix<Axis>} matrix @returns {Drawing} */
function asDrawing(matrix) {
  /** @param {number} index */
  const y = (index) => 28 * index + 38;
  /** @param {Axis} axis @param {string} title @param {number} x @param {string} anchor */
  const labels = (axis, title, x, anchor) => [
    s("text", { x, y: 14, "text-anchor": anchor, "font-size": 12, fill: theme().faint }, title),
    ...axis.groups.map(({ label }, index) => s("text", { x, y: y(index) + 5, "text-anchor": anchor }, label)),
  ];
  const paths = strokesOf(matrix).map(({ row, column, colour, width, opacity }) => {
    const d = `M170 ${y(row)}C274 ${y(row)} 326 ${y(column)} 430 ${y(column)}`;
    return s("path", { d, fill: "none", stroke: colour, "stroke-width": width, opacity });
  });
  const sides = [
    labels(matrix.rows, matrix.rowTitle, 162, "end"),
    labels(matrix.columns, matrix.columnTitle, 438, "start"),
  ];
  return { width: 600, height: y(longest(matrix)), content: [...paths, ...sides.flat()] };
}

/**
 * With `tokensOnly`, a lit step of the decoder lights nothing here.
 * @param {{matrix: Matrix<Axis>, caption: Caption, focus: Focus, height?: number, tokensOnly?: boolean}} props
 */
export function Lines({ matrix, caption, focus, height = 360, tokensOnly = false }) {
  const between = useElement();
  const canvas = /** @type {{current: HTMLCanvasElement}} */ (useElement());
  const width = useWidth(between);
  const count = longest(matrix);
  const pitch = Math.round(typeScale() * clamped(Math.floor((height - 8) / count), 18, 38));
  const spots = tokensOnly && focus.now.query && !focus.now.query.tokens ? {} : focus.now;
  const queries = touched(matrix.rows, spots.query);
  const keys = touched(matrix.columns, spots.key);

  useLayoutEffect(() => {
    const sharpness = Math.min(devicePixelRatio, TALLEST / (pitch * count));
    Object.assign(canvas.current, { width: width * sharpness, height: pitch * count * sharpness });
    const pen = present(canvas.current.getContext("2d"));
    pen.scale(sharpness, sharpness);
    for (const { row, column, colour, width: lineWidth, opacity } of strokesOf(matrix)) {
      const wanted = queries.length ? queries.includes(row) : !keys.length || keys.includes(column);
      const from = (row + 0.5) * pitch;
      const to = (column + 0.5) * pitch;
      Object.assign(pen, { strokeStyle: colour, lineWidth, globalAlpha: opacity * (wanted ? 1 : 0.1) });
      pen.beginPath();
      pen.moveTo(0, from);
      pen.bezierCurveTo(width * 0.4, from, width * 0.6, to, width, to);
      pen.stroke();
    }
  }, [matrix, width, pitch, theme(), String(queries), String(keys)]);

  /** @param {Axis} axis @param {"query" | "key"} role @param {number[]} lit */
  const tokens = (axis, role, lit) =>
    axis.groups.map(
      ({ label }, index) => html`
        <bdi class=${lit.includes(index) ? "lit" : ""} title=${label} ...${focus.source({ [role]: spotAt(axis, index) })}>${label}</bdi>`,
    );
  return html`
    <div class="lines">
      <div class="lines-titles">
        <span class="as-query">${matrix.rowTitle}</span>
        <${FigureMenu} caption=${caption} draw=${() => asDrawing(matrix)} />
        <span class="as-key">${matrix.columnTitle}</span>
      </div>
      <div class="scroller" tabindex="0" role="group" aria-label=${say("side.lines")} style=${{ "--height": `${height / 16}rem` }}>
        <div class="lines-body drawn" style=${{ "--pitch": `${pitch}px` }}>
          <div class="tokens queries">${tokens(matrix.rows, "query", queries)}</div>
          <div ref=${between} class="between"><canvas ref=${canvas} /></div>
          <div class="tokens keys">${tokens(matrix.columns, "key", keys)}</div>
        </div>
      </div>
    </div>`;
}
