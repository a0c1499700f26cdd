/** By hand, with numbers: three tokens with a Q, K and V that the student can type, and the model's own attention function. */
/** @import { HandRequest, Worked } from "../../core/api.js" */
/** @import { Page } from "../../core/types.js" */
import { keysOf } from "../../core/arrays.js";
import { useAnswer } from "../../core/asking.js";
import { fixed, typedNumber } from "../../core/format.js";
import { classes, useChange } from "../../core/hooks.js";
import { UNIT } from "../../core/matrices.js";
import { say } from "../../core/settings.js";
import { swatch } from "../../core/theme.js";
import { html, useState } from "../../vendor/preact.js";
import { keeping } from "../../widgets/binding.js";
import { Button, Segments, Toggle } from "../../widgets/controls.js";
import { Diagram } from "../../widgets/diagram.js";
import { marked, WhyOld } from "../../widgets/why-old.js";

// biome-ignore format: a row for each of Q, K and V
const START = /** @type {HandRequest} */ ({
  q: [[2, 0, 0, 0], [0, 2, 2, 0], [0, 0, 0, 0]],
  k: [[1, 0, 0, 1], [0, 1, 0, 0], [0, 1, 1, 0]],
  v: [[1, 0], [0, 1], [2, 2]],
});
const PARTS = { q: "as-query", k: "as-key", v: "as-value" };
const LIMIT = 99;

/** @template From, To @param {From[][]} rows @param {(value: From, row: number, column: number) => To} convert */
const mapped = (rows, convert) => rows.map((values, row) => values.map((value, column) => convert(value, row, column)));

const tokens = () => say("hand.tokens").split(" ");

/** @param {string} matrix @param {number} row @param {number} column */
const boxName = (matrix, row, column) => `${matrix.toUpperCase()} ${tokens()[row]} ${column}`;

/** @param {string} text */
const isValid = (text) => Math.abs(typedNumber(text)) <= LIMIT;

/** @param {number} value */
const short = (value) => fixed(value, 3).replace(/\.?0+$/, "");

/** @param {number} first @param {number} second */
const product = (first, second) =>
  [first, second].map((value) => (value < 0 ? `(${short(value)})` : short(value))).join("×");

/** @param {{name: string, cells: unknown[][], heading?: string[], chosen?: number, part?: string}} props */
const Table = ({ name, cells, heading = [], chosen, part }) => html`
  <div class=${classes("part", name, part)}>
    <h4>${say(`hand.${name}`)}</h4>
    <table class="matrix">
      <tr><td />${heading.map((text) => html`<th>${text}</th>`)}</tr>
      ${cells.map((row, index) => html`<tr class=${index === chosen ? "chosen" : ""}><th>${tokens()[index]}</th>${row}</tr>`)}
    </table>
  </div>`;

/** @param {{worked: Worked, row: number}} props */
function Stages({ worked: { dots, scores, mask, weights, output }, row: chosen }) {
  /** @param {number} value */
  const cell = (value) => html`<td>${short(value)}</td>`;
  /** @param {number[][]} rows @param {string} blocked @param {typeof cell} draw */
  const masked = (rows, blocked, draw) =>
    mapped(rows, (value, row, column) => (mask[row][column] ? draw(value) : html`<td class="blocked">${blocked}</td>`));
  const stages = {
    dots: mapped(dots, cell),
    scores: masked(scores, "−∞", cell),
    weights: masked(weights, "0", (weight) => html`<td style=${swatch(UNIT, weight)}>${short(weight)}</td>`),
    output: mapped(output, cell),
  };
  /** @param {keyof typeof stages} name */
  const table = (name) =>
    html`<${Table} name=${name} cells=${stages[name]} chosen=${chosen} heading=${name === "output" ? ["0", "1"] : tokens()} />`;
  return html`<div class="hand-stages drawn">${keysOf(stages).map(table)}</div>`;
}

/** @param {{numbers: HandRequest, worked: Worked, row: number}} props */
function Working({ numbers: { q, k, v }, worked: { dots, divisor, scores, mask, weights, output }, row }) {
  const powers = scores[row].map((score) => `exp(${short(score)})`);
  const total = powers.filter((_, key) => mask[row][key]).join(" + ");
  /** @param {(key: number) => string} sum @param {number[]} results */
  const forKeys = (sum, results) => tokens().map((token, key) => `${token}: ${sum(key)} = ${short(results[key])}`);
  const lines = {
    dots: forKeys((key) => q[row].map((value, i) => product(value, k[key][i])).join(" + "), dots[row]),
    scores: forKeys((key) => `${short(dots[row][key])} ÷ ${short(divisor)}`, scores[row]),
    weights: forKeys((key) => (mask[row][key] ? `${powers[key]} ÷ (${total})` : say("value.blocked")), weights[row]),
    output: output[row].map(
      (value, i) => `${weights[row].map((weight, key) => product(weight, v[key][i])).join(" + ")} ≈ ${short(value)}`,
    ),
  };
  /** @param {keyof typeof lines} name */
  const step = (name) =>
    html`<li><b>${say(`hand.step.${name}`)}</b>${lines[name].map((text) => html`<code>${text}</code>`)}</li>`;
  return html`<ol class="working drawn">${keysOf(lines).map(step)}</ol>`;
}

/** @param {{page: Page}} props */
export function Tables({ page }) {
  const numbers = page.hand ?? START;
  const row = page.row ?? 1;
  /** The boxes as they were typed, by name. One that holds no number leaves `page.hand` as it was. */
  const [typed, setTyped] = useState(/** @type {Record<string, string>} */ ({}));
  const wrong = Object.keys(typed).find((name) => !isValid(typed[name]));
  const answered = useAnswer("by_hand", numbers);
  const failure = wrong && { error: say("hand.invalid", { name: wrong, limit: LIMIT }) };
  const reply = failure ? { ...answered, state: /** @type {const} */ ("refused"), failure } : answered;
  useChange(page.hand, () => page.hand || setTyped({}));

  /** @param {"q" | "k" | "v"} matrix @param {number} value @param {number} row @param {number} column */
  function box(matrix, value, row, column) {
    const name = boxName(matrix, row, column);
    /** @param {{currentTarget: HTMLInputElement}} event */
    function onInput({ currentTarget: { value: text } }) {
      const rows = numbers[matrix].with(row, numbers[matrix][row].with(column, typedNumber(text)));
      page.hand = isValid(text) ? { ...numbers, [matrix]: rows } : numbers;
      setTyped({ ...typed, [name]: text });
    }
    const text = typed[name] ?? String(value);
    return html`<td><input type="text" autocomplete="off" aria-label=${name} aria-invalid=${!isValid(text)} value=${text} onInput=${onInput} /></td>`;
  }

  /** @param {keyof typeof PARTS} name */
  const changesIn = (name) =>
    mapped(numbers[name], (value, r, c) => value !== START[name][r][c] && `${boxName(name, r, c)} = ${short(value)}`);
  const changes = keysOf(PARTS).map(changesIn).flat(2);
  const details = [`${say("hand.query")} “${tokens()[row]}”`, numbers.causal && say("hand.causal"), ...changes];
  /** @param {keyof typeof PARTS} name */
  const input = (name) =>
    html`<${Table} name=${name} part=${PARTS[name]} cells=${mapped(numbers[name], (...cell) => box(name, ...cell))} />`;
  return html`<div ...${marked(reply, "card", "tables")}>
    <div class="heading">
      <h2>${say("hand.title")}</h2>
      <${Toggle} name=${say("hand.causal")} on=${numbers.causal} onChange=${(/** @type {boolean} */ causal) => (page.hand = { ...numbers, causal })} />
      <${Button} class="small" onClick=${() => (page.hand = undefined)}>${say("reset")}<//>
    </div>
    <p>${say("hand.about")}</p>
    <${Diagram} caption=${[say("hand.title"), details.filter(Boolean).join(" · ")]}>
      <div class="hand-stages">${keysOf(PARTS).map(input)}</div>
      <${WhyOld} reply=${reply} />
      ${reply.answer && html`<${Stages} worked=${reply.answer} row=${row} />`}
    <//>
    <${Segments} captioned name=${say("hand.query")} value=${row} options=${[...tokens().entries()]} onChange=${keeping(page, "row")} />
    ${reply.answer && html`<${Working} numbers=${reply.question} worked=${reply.answer} row=${row} />`}
  </div>`;
}
