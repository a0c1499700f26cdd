/** A GPT or a BERT, drawn from its real structure, beside what the picked box is and does. */
/** @import { ModelPart, ModelStructure } from "../../core/api.js" */
/** @import { Caption, Page } from "../../core/types.js" */
import { at, present, range } from "../../core/arrays.js";
import { grouping, isolated } from "../../core/format.js";
import { say } from "../../core/settings.js";
import { html } from "../../vendor/preact.js";
import { VectorRow } from "../../widgets/bars.js";
import { Captioned, Select } from "../../widgets/controls.js";
import { Diagram } from "../../widgets/diagram.js";
import { Explained } from "../../widgets/terms.js";
import { Figure } from "./figure.js";
import { partName, shapeText, stackLayout, topicOf } from "./stack.js";
import { Tokens } from "./stop.js";

/** @param {{modules: ModelPart["modules"]}} props */
function Modules({ modules }) {
  const rows = modules.map(
    ({ name, type, given, result, parameters }) => html`<tr>
      <th scope="row"><code title=${name}>${name.replace(/^.*\.\d+\./, "")}</code> ${type}</th>
      <td><code class="shape">${shapeText(given)}</code> → <code class="shape">${shapeText(result)}</code></td>
      <td>${grouping(parameters)}</td>
    </tr>`,
  );
  return html`<table class="modules">
    <thead><tr>${["module", "shapes", "parameters"].map((name) => html`<th>${say(`structure.${name}`)}</th>`)}</tr></thead>
    <tbody>${rows}</tbody>
  </table>`;
}

/** @param {{structure: ModelStructure, page: Page, caption: Caption, onLayer: (layer: number) => void}} props */
export function Parts({ structure, page, caption, onLayer }) {
  const { parts, design, tokens, layer } = structure;
  const index = parts[page.part ?? -1] ? Number(page.part) : parts.findIndex(({ role }) => role === "attention");
  const part = parts[index];
  const layers = range(design.layers).map((each) => [each, String(each)]);
  const last = say("structure.last", { word: isolated(present(tokens.at(-1))[0]) });
  return html`
    <div class="card figure-card">
      <${Diagram} caption=${[...caption, partName(part, design)]} class="drawn">
        <${Figure} layout=${stackLayout(structure)} lit=${[String(index)]} onPick=${(/** @type {string} */ id) => (page.part = Number(id))} />
      <//>
    </div>
    <div class="card block-panel">
      <p class="note">${say("structure.guide")}</p>
      <div class="heading">
        <h3 class="drawn">${partName(part, design)} <code class="shape">${shapeText(part.shape)}</code></h3>
        ${
          part.where === "layer" &&
          html`<${Captioned} caption=${say("layer")}><${Select} name=${say("layer")} value=${layer} options=${layers} onChange=${onLayer} /><//>`
        }
      </div>
      <p class="why drawn"><${Explained} text=${say(`part.${topicOf(part, design)}.about`, design)} /></p>
      <${Diagram} caption=${[partName(part, design), ...caption]} class="stop-picture drawn">
        ${part.role === "tokens" && html`<${Tokens} tokens=${tokens} />`}
        ${part.modules.length > 0 && html`<${Modules} modules=${part.modules} />`}
        ${part.vector && html`<${VectorRow} name=${last} values=${at(part.vector)} style="tall" />`}
      <//>
    </div>`;
}
