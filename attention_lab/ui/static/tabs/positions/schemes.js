/** How each family tells positions apart, from its real weights. */
/** @import { PackedFloats, DrawnScheme, SchemeRequest } from "../../core/api.js" */
/** @import { Matrix, TabProps } from "../../core/types.js" */
import { at, keysOf, largest } from "../../core/arrays.js";
import { useAnswer } from "../../core/asking.js";
import { signedScale } from "../../core/matrices.js";
import { say } from "../../core/settings.js";
import { batch, html, useMemo } from "../../vendor/preact.js";
import { HeadPicker, named, Segments } from "../../widgets/controls.js";
import { Heatmap } from "../../widgets/heatmap/heatmap.js";
import { Chart } from "../../widgets/plot.js";
import { Explained } from "../../widgets/terms.js";
import { marked, WhyOld } from "../../widgets/why-old.js";
import { FineMap } from "./fine-map.js";

/** @typedef {SchemeRequest["scheme"]} Name */

/** Each scheme, with the wording of its two pictures. @type {Record<Name, string>} */
const SCHEMES = { sinusoids: "added", bert: "added", gpt2: "added", vit: "patches", t5: "bias", rotary: "rotary" };

/**
 * @param {PackedFloats} packed @param {string[]} titles the keys of the rows', the columns' and the values'
 * @param {number} limit @returns {Matrix}
 */
function matrix(packed, titles, limit) {
  const [[rows, columns], [rowTitle, columnTitle, name]] = [
    packed.shape.map((count) => ({ count })),
    titles.map((key) => say(key)),
  ];
  return { rows, columns, values: at(packed), rowTitle, columnTitle, name, scale: signedScale(limit) };
}

/** A few large entries would leave the rest of a learned table pale. @param {DrawnScheme} data @param {Name} scheme */
function tableOf({ table }, scheme) {
  const sizes = at(table).map(Math.abs).sort();
  const across = scheme === "rotary" ? ["axis.pair", "value.cosine"] : ["axis.dimension", "value.value"];
  return matrix(
    table,
    [scheme === "vit" ? "axis.patch" : "axis.position", ...across],
    sizes[Math.floor(0.995 * (sizes.length - 1))] || 1,
  );
}

/**
 * Each patch's row of similarities, folded back into the picture's shape, at that patch's own place.
 * @param {PackedFloats} packed
 */
function folded(packed) {
  const [[count], cosines] = [packed.shape, at(packed)];
  const side = Math.sqrt(count);
  return cosines.map((_, cell) => {
    const [y, x] = [Math.floor(cell / count), cell % count];
    return cosines[(Math.floor(y / side) * side + Math.floor(x / side)) * count + (y % side) * side + (x % side)];
  });
}

/** @param {DrawnScheme} data @param {Name} scheme @returns {Matrix} */
function effectOf({ effect, heads }, scheme) {
  if (scheme === "vit")
    return { ...matrix(effect, ["axis.folded_row", "axis.folded_column", "value.cosine"], 1), values: folded(effect) };
  if (!heads) return matrix(effect, ["axis.position", "axis.position", "value.cosine"], 1);
  return matrix(
    effect,
    ["axis.query_position", "axis.key_position", scheme === "t5" ? "value.bias" : "value.scores"],
    largest(at(effect)),
  );
}

/** What a model has for positions, beside what follows from it. @param {{data: DrawnScheme, scheme: Name}} props */
function Pictures({ data, scheme }) {
  const [table, effect] = useMemo(
    () => [
      { ...tableOf(data, scheme), smooth: scheme !== "sinusoids" },
      { ...effectOf(data, scheme), square: true },
    ],
    [data],
  );
  const [left, right] = ["table", "effect"].map((part) => say(`schemes.${SCHEMES[scheme]}.${part}`));
  const details = [say(`schemes.${scheme}`), say("schemes.source", data), data.heads ? say("schemes.head", data) : ""];
  const first = data.figure
    ? html`<${Chart} name=${left} figure=${data.figure} details=${details} height=${380} />`
    : html`<${FineMap} name=${say("schemes.table")} matrix=${table} caption=${[left, ...details]} />`;
  return html`
    <p class="guide drawn"><${Explained} text=${say(`schemes.${scheme}.about`)} /></p>
    <div class="parts">
      <div class="part"><h4 class="drawn">${left}</h4>${first}</div>
      <div class="part">
        <h4 class="drawn">${right}</h4>
        <${Heatmap} name=${say("schemes.effect")} matrix=${effect} caption=${[right, ...details]} />
      </div>
    </div>`;
}

/** @param {TabProps} tab */
export function Schemes({ page }) {
  const asked = { scheme: page.scheme ?? "sinusoids", head: page.scheme_head ?? 0 };
  const reply = useAnswer("scheme", asked);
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
      <${WhyOld} reply=${reply} />
      ${answer && html`<${Pictures} data=${answer} scheme=${question.scheme} />`}
      <div class="toolbar">
        <${HeadPicker} place=${{ head: Math.min(asked.head, heads - 1) }} layers=${0} heads=${heads} mean=${false}
          onChange=${(/** @type {{head: number}} */ { head }) => (page.scheme_head = head)} />
        <p class="note drawn">${answer && say("schemes.source", answer)}</p>
      </div>
    </section>`;
}
