/** The arithmetic of one cell, from q and k to the head's output. */
import { at, largest, sum } from "../core/arrays.js";
import { alertLine, select } from "../core/controls.js";
import { fill, h } from "../core/dom.js";
import { fixed, placeName } from "../core/format.js";
import { channel } from "../core/server.js";
import { modelOf, say } from "../core/words.js";
import { onTheme, signedScale, swatch } from "../core/theme.js";

function strip(label, values, limit = largest(values)) {
  const cell = (value, index) => h("i", { title: `${index}: ${fixed(value, 4)}`, style: swatch(signedScale(limit || 1), value) });
  return h(".strip", h("bdi", label), h("span", Array.from(values, cell)));
}

const table = (heading, rows) =>
  h("table.numbers", h("thead", h("tr", heading.map((text) => h("th", text)))), h("tbody", rows));

const tableRow = (cells, style = "") => h(`tr.${style}`, cells.map((cell) => h("td", cell)));

const stage = (name, ...content) => h("li", h("h4", say(`inside.${name}`)), content);

const number = (name, value) => h("b", { dataset: { number: name } }, fixed(value, 4));

export function inside({ link }) {
  let head, context, asked;
  /** Rows of the model, not groups of the picture. With no key, the one that the query reads most. */
  let cell = { query: 1, key: null };
  const queryPicker = select(say("inside.query"), [], (query) => element.open({ ...cell, query }));
  const keyPicker = select(say("inside.key"), [], (key) => element.open({ ...cell, key }));
  const [body, alert] = [h("div"), alertLine()];
  const element = h(".inside", h(".row", queryPicker, "→", keyPicker), alert, body);
  const fetchHead = channel("arithmetic", element, (data, given) => {
    [head, context] = [data, given];
    const numberedLabels = (labels) => labels.map((label, index) => [index, `${index} ${label}`]);
    queryPicker.offer(numberedLabels(given.queries.slice(0, data.q.shape[0])));
    keyPicker.offer(numberedLabels(data.keys));
    alert.set("");
    draw();
  }, (error) => ((asked = null), alert.set(error)));

  function draw() {
    if (!head || element.hidden) return;
    const { keys, divisor } = head;
    const { scene } = context;
    const query = Math.min(cell.query, head.q.shape[0] - 1);
    const [scores, mask, weights] = [head.scores, head.mask, head.weights].map((packed) => at(packed, query));
    const key = cell.key !== null && cell.key < keys.length ? cell.key : weights.indexOf(largest(weights));
    const [q, k] = [at(head.q, query), at(head.k, key)];
    const products = Array.from(q, (value, index) => value * k[index]);
    const top = Math.max(...scores.filter((_, index) => mask[index]));
    const powers = Array.from(scores, (score, index) => (mask[index] ? Math.exp(score - top) : 0));
    const blind = !mask.includes(1);
    const { temperature, scaling } = scene.intervention;
    const { scaled } = modelOf(scene.model);
    const scale = temperature !== 1 || (scaled && !scaling) ? "scale_edited" : !scaled ? "unscaled" : Math.abs(divisor - Math.sqrt(q.length)) < 1e-4 ? "scale" : "scale_own";
    const bias = head.position_bias && at(head.position_bias, query)[key];
    const parts = keys.map((_, index) => at(head.v, index).map((value) => value * weights[index]));
    const output = at(head.heads, query);
    const limit = Math.max(...keys.map((_, index) => largest(at(head.v, index))));
    const wordOf = (axis, piece) => axis.groups.find(({ pieces }) => pieces.includes(piece))?.pieces ?? [piece];
    const [rowPieces, columnPieces] = [wordOf(context.rows, query), wordOf(context.columns, key)];
    const merged = rowPieces.flatMap((row) => columnPieces.map((column) => at(head.weights, row)[column]));
    queryPicker.set(query);
    keyPicker.set(key);
    fill(
      body,
      h("p.note", say(context.mean ? "inside.of_mean" : "inside.of", { place: placeName(scene) })),
      modelOf(scene.model).rotary && h("p.note", say("inside.rotary")),
      merged.length > 1 && h("p.notice", say("inside.pieces")),
      h(
        "ol.stages",
        stage(
          "dot",
          strip("q", q, largest([...q, ...k])),
          strip("k", k, largest([...q, ...k])),
          strip("q × k", products),
          h("p", say("inside.sum", { count: q.length }), " ", number("dot", sum(products))),
          h("details", { open: body.querySelector("details")?.open }, h("summary", say("inside.numbers")), table(["", "q", "k", "q × k"], products.map((product, i) =>
            tableRow([String(i), ...[q[i], k[i], product].map((value) => fixed(value, 4))])))),
        ),
        stage(scale, h("p", fixed(sum(products), 4), " ÷ ", number("divisor", divisor), " = ", bias === null ? number("score", scores[key]) : fixed(sum(products) / divisor, 4))),
        bias !== null && stage("bias", h("p", fixed(sum(products) / divisor, 4), " + ", number("bias", bias), " = ", number("score", scores[key]))),
        stage("mask", h("p", say(blind ? "inside.blind" : mask[key] ? "inside.allowed" : "inside.blocked"))),
        !blind && stage(
          "softmax",
          h("p.result", number("power", powers[key]), " ÷ ", number("total", sum(powers)), " = ", number("weight", weights[key])),
          h("p.note", say("inside.top", { top: fixed(top, 4) })),
          table([say("inside.key"), say("value.scores"), say("inside.power"), say("value.weights")], keys.map((label, i) =>
            tableRow([h("bdi", label), mask[i] ? fixed(scores[i], 4) : "−∞", fixed(powers[i], 4), fixed(weights[i], 4)], i === key ? "chosen" : ""))),
        ),
        merged.length > 1 && stage(
          "words",
          h("p", `(${merged.map((weight) => fixed(weight, 4)).join(" + ")}) ÷ ${rowPieces.length} = `, number("merged", sum(merged) / rowPieces.length)),
        ),
        stage(
          "mix",
          strip(`v ${keys[key]}`, at(head.v, key), limit),
          h("p.note", say("inside.parts")),
          parts.map((part, i) => weights[i] >= 0.005 && strip(`${fixed(weights[i], 2)} × ${keys[i]}`, part, limit)),
          strip(say("inside.output"), output, limit),
          !head.on && h("p.note", say("inside.off")),
        ),
      ),
    );
    const side = (target) => (target ? "target" : "source");
    link.rest({ query: { side: side(scene.kind !== "encoder"), rows: [query] }, key: { side: side(scene.kind === "decoder"), rows: [key] } });
  }

  /** `queries` are the labels of the model's rows. A layer's mean has no arithmetic, so it opens head 0. */
  element.show = (scene, queries, { rows, columns }) => {
    const request = { ...scene, head: scene.head ?? 0 };
    if (JSON.stringify(scene) === asked) return draw();
    asked = JSON.stringify(scene);
    return fetchHead(request, { scene: request, queries, rows, columns, mean: scene.head === null });
  };
  element.open = (next) => ((cell = next), draw());
  onTheme(draw);
  return element;
}
