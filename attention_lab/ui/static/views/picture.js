/** The picture as the model saw it, with one query's attention laid over its patches. */
import { largest } from "../core/arrays.js";
import { button } from "../core/controls.js";
import { fill, h, range } from "../core/dom.js";
import { fixed } from "../core/format.js";
import { touched } from "../core/link.js";
import { drawing, figureMenu, s } from "../core/saving.js";
import { say } from "../core/words.js";
import { valueText } from "./heatmap-figure.js";
import { listen } from "./heatmap-input.js";

/** How dark a patch that gets no attention is drawn. */
const SHADE = 0.8;

/** @param {(positions: number[]) => void} [onHide] in Block, gets the tokens of the patches that were painted */
export function picture({ link, blocking = () => false, onHide, title }) {
  let shown;
  let patches = [];
  /** The model's token: 0 is [CLS], and then the patches row by row. */
  let query = 0;
  const [image, layer] = [h("img", { alt: say("picture.alt"), draggable: false }), h(".patches")];
  const frame = h(".picture-frame", { tabIndex: 0, role: "application", ariaLabel: `${say("side.picture")}. ${say("heatmap.keys")}` }, image, layer);
  const [caption, readout] = [h("p.note"), h("p.readout", { ariaLive: "polite" })];
  const fromClass = button(say("picture.class"), () => ((query = 0), draw()), "small");
  const element = h(".picture-view", frame, h(".under", fromClass, readout, figureMenu(title, asSvg)), caption);

  const tokenAt = ([row, column]) => 1 + row * shown.picture.columns + column;
  const groupOf = (axis, token) => axis.groups.findIndex(({ pieces }) => pieces.includes(token));

  /** For each patch: its cell of the matrix, and how strong it is beside the strongest patch. */
  function strengths() {
    const { matrix, picture: { rows, columns } } = shown;
    const row = Math.max(0, groupOf(matrix.rows, query));
    const cells = range(rows * columns).map((patch) => row * matrix.columns.groups.length + groupOf(matrix.columns, patch + 1));
    const values = cells.map((cell) => (matrix.mask[cell] ? matrix.values[cell] : NaN));
    const seen = values.filter((value) => !Number.isNaN(value));
    const [low, high] = matrix.scale.low < 0 ? [Math.min(...seen), Math.max(...seen)] : [0, largest(seen)];
    return { row, cells, high, shares: values.map((value) => (value - low) / (high - low || 1)) };
  }

  function draw() {
    if (!shown || element.hidden) return;
    const { matrix, picture: { url, columns } } = shown;
    const { row, high, shares } = strengths();
    const asking = matrix.rows.groups[row];
    if (image.src !== url) image.src = url;
    layer.style.setProperty("--columns", columns);
    patches = shares.map((share, patch) => h(`i.${Number.isNaN(share) ? "blocked" : ""}.${asking.pieces[0] === patch + 1 ? "query" : ""}`, { style: { "--shade": SHADE * (1 - share) } }));
    fill(layer, patches);
    fromClass.ariaDisabled = String(asking.pieces[0] === 0 || groupOf(matrix.rows, 0) < 0);
    caption.textContent = `${say("picture.about", { query: asking.label, name: matrix.name, high: fixed(high, 3) })} ${say(blocking() ? "picture.block" : "picture.inspect")}`;
  }

  function point(cell) {
    const inside = shown && cell && cell[0] >= 0 && cell[1] >= 0;
    const { row, cells } = inside ? strengths() : {};
    readout.textContent = inside ? `${cell}: ${valueText(shown.matrix, cells[tokenAt(cell) - 1])}` : "";
    link.hover(inside ? { query: { side: "source", rows: shown.matrix.rows.groups[row].pieces }, key: { side: "source", rows: [tokenAt(cell)] } } : null);
  }

  function act(cells) {
    const tokens = cells.filter(([row, column]) => row >= 0 && column >= 0).map(tokenAt);
    if (!tokens.length) return;
    if (blocking()) return onHide(tokens);
    query = tokens[0];
    draw();
  }

  function asSvg() {
    const { url, rows, columns } = shown.picture;
    const side = 560 / columns;
    const square = (patch) => ({ x: (patch % columns) * side, y: Math.floor(patch / columns) * side, width: side, height: side, "shape-rendering": "crispEdges" });
    const shades = strengths().shares.map((share, patch) => s("rect", { ...square(patch), ...(Number.isNaN(share) ? { fill: "#888" } : { fill: "#05070f", opacity: SHADE * (1 - share) }) }));
    const asking = query > 0 && s("rect", { ...square(query - 1), fill: "none", stroke: "#ffd257", "stroke-width": 3 });
    return drawing(title(), 560, rows * side, s("image", { href: url, width: 560, height: rows * side }), shades, asking);
  }

  const box = () => {
    const { rows, columns } = shown?.picture ?? {};
    return shown && { left: 0, top: 0, margin: 0, down: rows, across: columns, cellWidth: frame.clientWidth / columns, cellHeight: frame.clientHeight / rows };
  };
  const preview = (cells) => {
    const painted = new Set(cells.map(tokenAt));
    patches.forEach((patch, index) => patch.classList.toggle("painted", painted.has(index + 1)));
  };
  listen(frame, { box, blocking, point, preview, act });
  link.on(({ key }) => {
    const lit = shown ? touched(shown.matrix.columns, key).map((group) => shown.matrix.columns.groups[group].pieces[0]) : [];
    patches.forEach((patch, index) => patch.classList.toggle("lit", lit.includes(index + 1)));
  });
  element.show = (next) => ((query = query > next.picture.rows * next.picture.columns ? 0 : query), (shown = next), draw());
  return element;
}
