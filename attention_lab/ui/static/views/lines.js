/** Two lists of tokens, joined by a line for each weight. */
import { fill, h, onResize } from "../core/dom.js";
import { light, spotAt, touched } from "../core/link.js";
import { onTheme, theme } from "../core/theme.js";

/** Fainter lines than this could not be seen, and a long text has thousands. */
const FAINTEST = 0.02;

/** With `tokensOnly`, a lit step of the decoder lights nothing here. */
export function lines({ link, height = 360, tokensOnly = false }) {
  const [queryList, keyList, canvas] = [h(".tokens.queries"), h(".tokens.keys"), h("canvas")];
  const [queryTitle, keyTitle] = [h("span"), h("span")];
  const body = h(".lines-body", queryList, h(".between", canvas), keyList);
  const element = h(".lines", h(".lines-titles", queryTitle, keyTitle), h(".scroller", { tabIndex: 0, style: { "max-height": `${height}px` } }, body));
  let matrix, pitch;

  function draw() {
    const width = canvas.parentElement.clientWidth;
    if (!matrix || !width) return;
    const { rows, columns, values, mask, scale } = matrix;
    const focus = tokensOnly && link.now().query && !link.now().query.tokens ? {} : link.now();
    const [queries, keys] = [touched(rows, focus.query), touched(columns, focus.key)];
    light([...queryList.children], queries);
    light([...keyList.children], keys);
    const across = columns.groups.length;
    const tall = pitch * Math.max(rows.groups.length, across);
    Object.assign(canvas, { width: width * devicePixelRatio, height: tall * devicePixelRatio });
    const pen = canvas.getContext("2d");
    pen.scale(devicePixelRatio, devicePixelRatio);
    const [positive, negative] = theme().series;
    values.forEach((value, cell) => {
      const strength = Math.abs(value) / scale.high;
      if (strength < FAINTEST || (mask && !mask[cell])) return;
      const [row, column] = [Math.floor(cell / across), cell % across];
      const wanted = queries.length ? queries.includes(row) : !keys.length || keys.includes(column);
      const [from, to] = [(row + 0.5) * pitch, (column + 0.5) * pitch];
      Object.assign(pen, { strokeStyle: value < 0 ? negative : positive, lineWidth: 1 + 3 * strength });
      pen.globalAlpha = Math.min(1, 0.06 + strength) * (wanted ? 1 : 0.1);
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
      pitch = Math.max(18, Math.min(38, Math.floor(height / Math.max(next.rows.groups.length, next.columns.groups.length))));
      body.style.setProperty("--pitch", `${pitch}px`);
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
