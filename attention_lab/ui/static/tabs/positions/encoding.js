/** The sinusoidal encoding itself, for any length, d_model and base. */
/** @import { EncodingRequest } from "../../core/api.js" */
/** @import { Answer, CellAt, TabProps } from "../../core/types.js" */
import { at, keysOf, range } from "../../core/arrays.js";
import { useAnswer } from "../../core/asking.js";
import { grouping } from "../../core/format.js";
import { classes } from "../../core/hooks.js";
import { UNIT } from "../../core/matrices.js";
import { say } from "../../core/settings.js";
import { html, useMemo, useState } from "../../vendor/preact.js";
import { Button, Select, Slider } from "../../widgets/controls.js";
import { Heatmap } from "../../widgets/heatmap/heatmap.js";
import { Part } from "../../widgets/part.js";
import { Chart } from "../../widgets/plot.js";
import { marked, WhyOld } from "../../widgets/why-old.js";
import { FineMap, numberedMatrix, SIMILARITY } from "./numbered-maps.js";

const MOST_CURVES = 6;
/** Thinner columns that alternate between sine and cosine blur into one colour, so the two are then drawn apart. */
const MOST_TOGETHER = 64;
/** @type {EncodingRequest} */
const START = { length: 48, d_model: 64, base: 10000, dimensions: [4, 5, 16] };
/** Any value between the first and the last can be typed. */
const STOPS = {
  length: [2, 8, 12, 16, 24, 32, 48, 64, 96, 128, 192, 256, 512, 1024],
  d_model: [4, 8, 16, 32, 64, 128, 256, 512, 768, 1024],
  base: [2, 10, 30, 100, 300, 1000, 3000, 10000, 30000, 100000, 1000000],
};
const MULTIPLE_OF = { length: 1, d_model: 2, base: 0 };

/** The dimensions that are drawn. The others are kept, so that they come back when d_model grows again. @param {EncodingRequest} asked */
function drawnOf({ dimensions, d_model }) {
  const fitting = dimensions.filter((dimension) => dimension < d_model);
  return fitting.length || !dimensions.length ? fitting : [0, 1];
}

/** Says which size cannot be had, if any. @param {EncodingRequest} asked */
function refusalOf(asked) {
  for (const name of keysOf(STOPS)) {
    const [low, high] = [Math.min(...STOPS[name]), Math.max(...STOPS[name])];
    if (!(asked[name] >= low && asked[name] <= high) || asked[name] % MULTIPLE_OF[name])
      return say(`positions.${name}.invalid`, { low, high: grouping(high) });
  }
  return null;
}

/** @typedef {{answer: Answer<"encoding">, question: EncodingRequest, details: string[], onDimension: (dimension: number) => void}} Shown */

/** The encoding as one picture, or its sines and its cosines as two. @param {Shown} props */
function Table({ answer, question: { length, d_model }, details, onDimension }) {
  const apart = d_model > MOST_TOGETHER;
  const names = apart ? ["sines", "cosines"] : ["table"];
  const packed = at(answer.table);
  const values = useMemo(
    () => names.map((_, part) => packed.filter((_, cell) => cell % names.length === part)),
    [packed],
  );
  return names.map((key, part) => {
    const titles = ["axis.position", apart ? "axis.pair" : "axis.dimension", "value.value"];
    const matrix = { ...numberedMatrix(values[part], [length, d_model / names.length], titles), smooth: apart };
    /** @param {CellAt[]} cells */
    const onCells = ([[, column]]) => column >= 0 && onDimension(column * names.length + part);
    return html`
      <${Part} key=${key} class=${key} name=${say(`positions.${key}`)} note=${say(`positions.${key}.about`)} details=${details}
        picture=${FineMap} matrix=${matrix} onCells=${onCells} />`;
  });
}

/** @param {Shown} props */
function Curves({ answer, question: { dimensions, d_model }, details, onDimension }) {
  const others = range(d_model).filter((each) => !dimensions.includes(each));
  /** @param {number} dimension */
  const remover = (dimension) => html`
    <${Button} key=${dimension} class="small" aria-label=${say("positions.remove", { dimension })}
      onClick=${() => onDimension(dimension)}>${dimension} ×<//>`;
  return html`
    <${Part} name=${say("positions.curves")} note=${say("positions.curves.about")} details=${details}
      picture=${Chart} figure=${answer.curves} height=${360}>
      <div class="row">
        ${dimensions.map(remover)}
        <${Select} name=${say("positions.add")} value=${-1} options=${[[-1, say("positions.add")], ...others.map((each) => [each, each])]}
          onChange=${(/** @type {number} */ dimension) => dimension >= 0 && onDimension(dimension)} />
      </div>
    <//>`;
}

/** @param {Shown} props */
function Similarity({ answer: { similarity }, details }) {
  const values = at(similarity);
  const matrix = numberedMatrix(values, similarity.shape, SIMILARITY);
  const scale = values.some((value) => value < 0) ? matrix.scale : UNIT;
  return html`
    <${Part} name=${say("positions.similarity")} note=${say("positions.similarity.about")} details=${details}
      picture=${Heatmap} matrix=${{ ...matrix, scale, square: true }} height=${400} />`;
}

/** @param {TabProps} tab */
export function Encoding({ page }) {
  // A link keeps the last sizes that were in range, and not what is half typed.
  const [asked, setAsked] = useState(page.encoding ?? START);
  const kept = page.encoding ?? START;
  const error = refusalOf(asked);
  const answered = useAnswer("encoding", kept, { dimensions: drawnOf(kept) });
  const reply = error ? { ...answered, state: /** @type {const} */ ("refused"), failure: { error } } : answered;
  const { answer, question } = reply;

  /** @param {Partial<EncodingRequest>} fields */
  function change(fields) {
    const next = { ...asked, ...fields };
    setAsked(next);
    if (!refusalOf(next)) page.encoding = next;
  }

  /** Adds its curve, or takes it away. @param {number} dimension */
  function onDimension(dimension) {
    const drawn = drawnOf(asked);
    const others = drawn.filter((each) => each !== dimension);
    change({ dimensions: drawn.includes(dimension) ? others : [...others, dimension].slice(-MOST_CURVES) });
  }

  const sliders = keysOf(STOPS).map(
    (name) => html`
      <${Slider} name=${say(`positions.${name}`)} stops=${STOPS[name]} value=${asked[name]} exact
        onChange=${(/** @type {number} */ value) => change({ [name]: value })} />`,
  );
  const sizes = keysOf(STOPS).map((name) => `${say(`positions.${name}`)} ${question?.[name]}`);
  const shown = { answer, question, details: [sizes.join(" · ")], onDimension };
  return html`
    <section ...${marked(reply, "card encoding")}>
      <div class="heading"><h2>${say("positions.title")}</h2><div class="row">${sliders}</div></div>
      <${WhyOld} reply=${reply} floating />
      <div class=${classes("parts", question && question.d_model > MOST_TOGETHER && "apart")}>
        ${answer && [Table, Curves, Similarity].map((Picture) => html`<${Picture} ...${shown} />`)}
      </div>
    </section>`;
}
