/** How each family tells positions apart, from its real weights. */
/** @import { PackedFloats, DrawnScheme, SchemeRequest } from "../../core/api.js" */
/** @import { Matrix, TabProps } from "../../core/types.js" */
import { at, keysOf, largest } from "../../core/arrays.js";
import { useAnswer } from "../../core/asking.js";
import { say } from "../../core/settings.js";
import { batch, html, useMemo } from "../../vendor/preact.js";
import { HeadPicker, named, Segments } from "../../widgets/controls.js";
import { Consent, needsOf } from "../../widgets/downloads.js";
import { Heatmap } from "../../widgets/heatmap/heatmap.js";
import { Part } from "../../widgets/part.js";
import { Chart } from "../../widgets/plot.js";
import { Explained } from "../../widgets/terms.js";
import { marked, WhyOld } from "../../widgets/why-old.js";
import { FineMap, numberedMatrix, SIMILARITY } from "./numbered-maps.js";

/** @typedef {SchemeRequest["scheme"]} Name */

/** The wording of each scheme's two pictures, and the download that ui/tabs/families.py reads it from. */
const SCHEMES = {
  sinusoids: { words: "added", models: [] },
  bert: { words: "added", models: ["bert-base-uncased"] },
  gpt2: { words: "added", models: ["gpt2"] },
  vit: { words: "patches", models: ["vit-base-patch16-224"] },
  t5: { words: "bias", models: ["t5-small"] },
  rotary: { words: "rotary", models: ["SmolLM2-135M-Instruct"] },
};

/** @param {DrawnScheme} data @param {Name} scheme @returns {Matrix} */
function tableOf({ table }, scheme) {
  // A few large entries would leave the rest of a learned table pale.
  const sizes = at(table).map(Math.abs).sort();
  const limit = sizes[Math.floor(0.995 * (sizes.length - 1))] || 1;
  const across = scheme === "rotary" ? ["axis.pair", "value.cosine"] : ["axis.dimension", "value.value"];
  const titles = [scheme === "vit" ? "axis.patch" : "axis.position", ...across];
  return { ...numberedMatrix(at(table), table.shape, titles, limit), smooth: scheme !== "sinusoids" };
}

/** Folds each patch's row of similarities back into the picture's shape, at that patch's own place. @param {PackedFloats} packed */
function folded(packed) {
  const [count] = packed.shape;
  const side = Math.sqrt(count);
  return at(packed).map((_, cell, cosines) => {
    const [y, x] = [Math.floor(cell / count), cell % count];
    return cosines[(Math.floor(y / side) * side + Math.floor(x / side)) * count + (y % side) * side + (x % side)];
  });
}

/** @param {DrawnScheme} data @param {Name} scheme @returns {Matrix} */
function effectOf({ effect, heads }, scheme) {
  if (scheme === "vit")
    return numberedMatrix(folded(effect), effect.shape, ["axis.folded_row", "axis.folded_column", "value.cosine"]);
  if (!heads) return numberedMatrix(at(effect), effect.shape, SIMILARITY);
  const titles = ["axis.query_position", "axis.key_position", scheme === "t5" ? "value.bias" : "value.scores"];
  return numberedMatrix(at(effect), effect.shape, titles, largest(at(effect)));
}

/** What a model has for positions, beside what follows from it. @param {{data: DrawnScheme, scheme: Name}} props */
function Pictures({ data, scheme }) {
  const table = useMemo(() => tableOf(data, scheme), [data]);
  const effect = useMemo(() => ({ ...effectOf(data, scheme), square: true }), [data]);
  const [left, right] = ["table", "effect"].map((part) => say(`schemes.${SCHEMES[scheme].words}.${part}`));
  const details = [say(`schemes.${scheme}`), say("schemes.source", data), data.heads ? say("schemes.head", data) : ""];
  const first = data.figure
    ? { picture: Chart, figure: data.figure, height: 380 }
    : { picture: FineMap, matrix: table };
  return html`
    <p class="guide drawn"><${Explained} text=${say(`schemes.${scheme}.about`)} /></p>
    <div class="parts">
      <${Part} name=${left} details=${details} ...${first} />
      <${Part} name=${right} details=${details} picture=${Heatmap} matrix=${effect} />
    </div>`;
}

/** @param {TabProps} tab */
export function Schemes({ page }) {
  const asked = { scheme: page.scheme ?? "sinusoids", head: page.scheme_head ?? 0 };
  const { models } = SCHEMES[asked.scheme];
  const reply = useAnswer("scheme", !needsOf(models) && asked);
  const { answer, question } = reply;
  const heads = answer && question.scheme === asked.scheme ? answer.heads : 0;
  /** @param {Name} scheme */
  const choose = (scheme) => batch(() => Object.assign(page, { scheme, scheme_head: 0 }));
  return html`
    <section ...${marked(reply, "card schemes")}>
      <div class="heading">
        <h2>${say("schemes.title")}</h2>
        <${Segments} name=${say("schemes.title")} value=${asked.scheme} options=${named("schemes", keysOf(SCHEMES))} onChange=${choose} />
      </div>
      <${Consent} models=${models} about=${html`<p class="guide">${say(`schemes.${asked.scheme}.about`)}</p>`}>
        <${WhyOld} reply=${reply} />
        ${answer && html`<${Pictures} data=${answer} scheme=${question.scheme} />`}
        <div class="toolbar">
          <${HeadPicker} place=${{ head: Math.min(asked.head, heads - 1) }} layers=${0} heads=${heads} mean=${false}
            onChange=${(/** @type {{head: number}} */ { head }) => (page.scheme_head = head)} />
          <p class="note drawn">${answer && say("schemes.source", answer)}</p>
        </div>
      <//>
    </section>`;
}
