/** A GPT or a BERT, drawn from the parts that Python saw it run, beside what the picked box is and does. */
/** @import { Design, ModelPart, ModelStructure, OfferedModel } from "../../core/api.js" */
/** @import { Shown } from "../../widgets/scene-section.js" */
/** @import { Layout } from "./figure.js" */
import { at } from "../../core/arrays.js";
import { grouping, isolated } from "../../core/format.js";
import { say } from "../../core/settings.js";
import { html } from "../../vendor/preact.js";
import { VectorRow } from "../../widgets/bars.js";
import { asking } from "../../widgets/binding.js";
import { numbered, Select } from "../../widgets/controls.js";
import { Diagram } from "../../widgets/diagram.js";
import { Explained } from "../../widgets/terms.js";
import { Figure, stacked } from "./figure.js";
import { Tokens } from "./stop.js";

/** Whether it is the lab's own model, or a Hugging Face text model with one stack. A preset's layers are unknown until it is loaded. @param {OfferedModel} model */
export const canBeDrawn = ({ family, can, layers }) =>
  can.textbook ||
  (family
    ? ["GPT", "BERT"].includes(family)
    : !can.diagnosable && can.reads === "text" && Object.keys(layers).length === 1);

/** @param {readonly number[]} shape */
export const shapeText = (shape) => `[${shape.join(", ")}]`;

/** Returns the name under which the locales have a part's words. @param {ModelPart} part @param {Design} design */
const topicOf = ({ role }, { gated }) => (role === "feed" && gated ? "gated" : role);

/** @param {ModelPart} part @param {Design} design */
function partName(part, design) {
  const topic = topicOf(part, design);
  if (topic === "attention") return say(`box.attention.${design.stacks}`);
  return topic === "feed" ? say("box.feed") : say(`part.${topic}`);
}

/** A box's id is its part's index. @param {ModelStructure} structure @returns {Layout} */
export function partsLayout({ parts, design }) {
  const extras = [
    ...(design.positions === "rotary" ? [say("part.rotary")] : []),
    ...(design.key_heads < design.heads ? [say("part.grouped")] : []),
  ];
  const blocks = parts.map((part, index) => ({
    id: String(index),
    name: partName(part, design),
    hue: part.role,
    repeated: part.where === "layer",
    skips: part.skips,
    forks: part.role === "attention" ? [-1, 0, 1] : undefined,
    notes: [shapeText(part.shape), ...(part.role === "attention" ? extras : [])],
  }));
  const name = say("diagram.layers", { stack: say(`kind.${design.stacks}`), count: design.layers });
  return { width: 350, ...stacked(blocks, 122, -1, name) };
}

/** @param {{modules: ModelPart["modules"]}} props */
function Modules({ modules }) {
  const rows = modules.map(
    ({ name, type, given, result, parameters }) => html`
      <tr>
        <th scope="row"><code title=${name}>${name.replace(/^.*\.\d+\./, "")}</code> ${type}</th>
        <td><code class="shape">${shapeText(given)}</code> → <code class="shape">${shapeText(result)}</code></td>
        <td>${grouping(parameters)}</td>
      </tr>`,
  );
  return html`
    <table class="modules">
      <thead><tr>${["module", "shapes", "parameters"].map((name) => html`<th>${say(`structure.${name}`)}</th>`)}</tr></thead>
      <tbody>${rows}</tbody>
    </table>`;
}

/** @param {Shown<ModelStructure>} props */
export function Parts({ answer, store, page, caption }) {
  const { parts, design, tokens, layer } = answer;
  const part = parts[page.part ?? -1] ?? parts.find(({ role }) => role === "attention");
  const name = partName(part, design);
  const last = say("structure.last", { word: isolated(tokens[tokens.length - 1][0]) });
  const layers = html`<${Select} captioned name=${say("layer")} value=${layer} options=${numbered(design.layers)} onChange=${asking(store, "layer")} />`;
  return html`
    <div class="card figure-card">
      <${Diagram} caption=${[name, ...caption]} class="drawn">
        <${Figure} layout=${partsLayout(answer)} lit=${[String(parts.indexOf(part))]} onPick=${(/** @type {string} */ id) => (page.part = Number(id))} />
      <//>
    </div>
    <div class="card block-panel">
      <p class="note">${say("structure.guide")}</p>
      <div class="heading">
        <h3 class="drawn">${name} <code class="shape">${shapeText(part.shape)}</code></h3>
        ${part.where === "layer" && layers}
      </div>
      <p class="why drawn"><${Explained} text=${say(`part.${topicOf(part, design)}.about`, design)} /></p>
      <${Diagram} caption=${[name, ...caption]} class="stop-picture drawn">
        ${part.role === "tokens" && html`<${Tokens} tokens=${tokens} />`}
        ${part.modules.length > 0 && html`<${Modules} modules=${part.modules} />`}
        ${part.vector && html`<${VectorRow} name=${last} values=${at(part.vector)} style="tall" />`}
      <//>
    </div>`;
}
