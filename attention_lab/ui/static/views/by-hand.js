/** Three tokens, with a Q, K and V that the student can change. */
import { alertLine, button, captioned, segments, toggle } from "../core/controls.js";
import { fill, h } from "../core/dom.js";
import { fixed } from "../core/format.js";
import { channel } from "../core/server.js";
import { say } from "../core/words.js";
import { UNIT, onTheme, swatch } from "../core/theme.js";

const START = {
  q: [[2, 0, 0, 0], [0, 2, 2, 0], [0, 0, 0, 0]],
  k: [[1, 0, 0, 1], [0, 1, 0, 0], [0, 1, 1, 0]],
  v: [[1, 0], [0, 1], [2, 2]],
};
const LIMIT = 99;

const short = (value) => fixed(value, 3).replace(/\.?0+$/, "");
const factor = (value) => (value < 0 ? `(${short(value)})` : short(value));

export function byHand({ page }) {
  const tokens = say("hand.tokens").split(" ");
  const [alert, stages, working, inputs] = [alertLine(), h(".hand-stages"), h("ol.working"), h(".hand-stages")];
  const causal = toggle(say("hand.causal"), send);
  let fields, worked, asked;
  let row = 1;

  const table = (name, rows, heading = []) =>
    h(
      `.part.${name}`,
      h("h4", say(`hand.${name}`)),
      h(
        "table.matrix",
        h("tr", h("td"), heading.map((text) => h("th", text))),
        rows.map((cells, index) => h(`tr.${index === row && !(name in START) ? "chosen" : ""}`, h("th", tokens[index]), cells)),
      ),
    );

  function begin({ causal: masked = false, ...numbers }) {
    causal.set(masked);
    const field = (name, value, r, c) =>
      h("input", { type: "number", step: "any", min: -LIMIT, max: LIMIT, required: true, value, ariaLabel: `${name.toUpperCase()} ${tokens[r]} ${c}`, oninput: send });
    fields = Object.entries(numbers).map(([name, rows]) => [name, rows.map((values, r) => values.map((value, c) => field(name, value, r, c)))]);
    fill(inputs, fields.map(([name, rows]) => table(name, rows.map((cells) => cells.map((cell) => h("td", cell))))));
    send();
  }

  function send() {
    const invalid = fields.flatMap(([, rows]) => rows.flat()).find((field) => !field.checkValidity());
    results.classList.toggle("stale", Boolean(invalid));
    if (invalid) return (work.cancel(), alert.set(say("hand.invalid", { name: invalid.ariaLabel, limit: LIMIT })));
    const numbers = fields.map(([name, rows]) => [name, rows.map((cells) => cells.map((cell) => cell.valueAsNumber))]);
    work({ ...Object.fromEntries(numbers), causal: causal.input.checked });
  }

  function draw() {
    if (!worked) return;
    const { dots, divisor, scores, mask, weights, output } = worked;
    const cells = (rows, cell = (value) => h("td", short(value))) => rows.map((values, r) => values.map((value, c) => cell(value, r, c)));
    const unlessBlocked = (text, cell) => (value, r, c) => (mask[r][c] ? cell(value) : h("td.blocked", text));
    fill(
      stages,
      table("dots", cells(dots), tokens),
      table("scores", cells(scores, unlessBlocked("−∞", (value) => h("td", short(value)))), tokens),
      table("weights", cells(weights, unlessBlocked("0", (value) => h("td", { style: swatch(UNIT, value) }, short(value)))), tokens),
      table("output", cells(output), ["0", "1"]),
    );
    const powers = scores[row].flatMap((score, c) => (mask[row][c] ? [`exp(${short(score)})`] : []));
    const line = (name, parts) => h("li", h("b", say(`hand.step.${name}`)), parts.map((text) => h("code", text)));
    fill(
      working,
      line("dots", tokens.map((token, c) => `${token}: ${asked.q[row].map((value, i) => `${factor(value)}×${factor(asked.k[c][i])}`).join(" + ")} = ${short(dots[row][c])}`)),
      line("scores", tokens.map((token, c) => `${token}: ${short(dots[row][c])} ÷ ${short(divisor)} = ${short(scores[row][c])}`)),
      line("weights", tokens.map((token, c) => `${token}: ${mask[row][c] ? `exp(${short(scores[row][c])}) ÷ (${powers.join(" + ")})` : say("value.blocked")} = ${short(weights[row][c])}`)),
      line("output", output[row].map((value, i) => `${weights[row].map((weight, c) => `${short(weight)}×${factor(asked.v[c][i])}`).join(" + ")} ≈ ${short(value)}`)),
    );
  }

  const query = segments(say("hand.query"), tokens.map((token, index) => [index, token]), (index) => ((row = index), draw()));
  query.set(row);
  const results = h("div", stages, captioned(say("hand.query"), query), working);
  const element = h("section.card.by-hand", h(".heading", h("h2", say("hand.title")), causal, button(say("reset"), () => begin(START), "small")), h("p", say("hand.about")), inputs, alert, results);
  const work = channel("by_hand", element, (data, request) => (([worked, asked] = [data, request]), alert.set(""), draw()), alert.set);
  onTheme(draw);
  begin(page.hand ?? START);
  return Object.assign(element, { state: () => asked && { page: { hand: asked } } });
}
