/** What changed since 2017: a later model beside the paper's figure 1, choice by choice. */
/** @import { Design, ModelStructure } from "../../core/api.js" */
/** @import { Page, Result, TabProps } from "../../core/types.js" */
/** @import { Shown } from "../../widgets/scene-section.js" */
/** @import { Layout } from "./figure.js" */
import { keysOf } from "../../core/arrays.js";
import { useStore } from "../../core/asking.js";
import { percent } from "../../core/format.js";
import { classes } from "../../core/hooks.js";
import { ask } from "../../core/server.js";
import { modelOf, say, settings } from "../../core/settings.js";
import { html } from "../../vendor/preact.js";
import { Button } from "../../widgets/controls.js";
import { Diagram } from "../../widgets/diagram.js";
import { needsOf } from "../../widgets/downloads.js";
import { SceneSection } from "../../widgets/scene-section.js";
import { opening } from "../../widgets/sentence-bar.js";
import { Explained } from "../../widgets/terms.js";
import { Figure } from "./figure.js";
import { paperLayout } from "./paper.js";
import { canBeDrawn, partsLayout } from "./parts.js";

/** The base model of the paper's table 3. @type {Design} */
const PAPER = {
  stacks: "both",
  pre_norm: false,
  norm: "layer_norm",
  gated: false,
  activation: "ReLU",
  positions: "waves",
  layers: 6,
  heads: 8,
  key_heads: 8,
  d_model: 512,
  d_k: 64,
  d_ff: 2048,
  parameters: 65e6,
};
const SUGGESTED = ["SmolLM2-135M-Instruct", "gpt2", "bert-base-uncased"];

/** Returns the way that a design takes at each choice. @param {Design} design */
const waysOf = ({ stacks, pre_norm, norm, gated, positions, heads, key_heads }) => ({
  stacks,
  order: pre_norm ? "pre" : "post",
  norm,
  feed: gated ? "gated" : "plain",
  positions,
  keys: key_heads < heads ? "grouped" : "own",
});

/** Which boxes show each choice, by their hue. @type {Record<string, RegExp>} */
const SHOWN_IN = { order: /norm|add/, norm: /norm/, feed: /feed$/, positions: /positions/, keys: /attention$/ };
/** Which of the paper's boxes are gone, by their id, when one stack is left. @type {Record<string, RegExp>} */
const GONE = { decoder: /^(encoder|cross)/, encoder: /^(decoder|cross)|memory/ };

/** `gone` matches the ids of the boxes to strike out. @param {{name: string, design: Design, layout: Layout, choice: string, gone?: RegExp}} props */
function Drawn({ name, design, layout, choice, gone }) {
  // A rotary model has no box for positions: it turns the queries and keys inside attention.
  const hues = choice === "positions" && design.positions === "rotary" ? /attention/ : SHOWN_IN[choice];
  const lit = layout.boxes.filter(({ id, hue }) => hues?.test(hue) || gone?.test(id)).map(({ id }) => id);
  return html`
    <div class=${classes("part", gone && "gone")}>
      <h3>${name}</h3>
      <${Figure} layout=${layout} lit=${lit} />
      <p class="note">${say("changed.size", { ...design, millions: Number((design.parameters / 1e6).toPrecision(3)) })}</p>
    </div>`;
}

/** @param {{design: Design, page: Page}} props */
function Choices({ design, page }) {
  const [then, now] = [PAPER, design].map(waysOf);
  const differing = keysOf(now).filter((choice) => then[choice] !== now[choice]);
  const rows = keysOf(now).map((choice) => {
    const picked = choice === (page.change ?? "stacks");
    const [before, after] = [then, now].map((ways) => say(`changed.${choice}.${ways[choice]}`));
    const why = say(`changed.${choice}.${now[choice]}.why`, {
      ...design,
      share: percent(design.key_heads / design.heads),
    });
    return html`
      <li class=${classes(differing.includes(choice) && "differs", picked && "picked")}>
        <button type="button" aria-expanded=${picked} data-id=${choice} onClick=${() => (page.change = choice)}>
          <small>${say(`changed.${choice}`)}</small>
          ${differing.includes(choice) ? html`${before} → <b>${after}</b>` : `${after}, ${say("changed.same")}`}
        </button>
        ${picked && html`<p><${Explained} text=${why} /></p>`}
      </li>`;
  });
  return html`<p class="note">${say("changed.count", { count: differing.length, total: rows.length })}</p><ul class="changes">${rows}</ul>`;
}

/** @param {Shown<ModelStructure | null>} props */
function Comparison({ answer, question, store, page, caption }) {
  const choice = answer ? (page.change ?? "stacks") : "";
  const offered = SUGGESTED.filter((id) => settings.models.some((model) => model.id === id));
  const suggestions = html`
    <p class="why">${say("changed.choose")}</p>
    ${offered.map((model) => html`<${Button} onClick=${() => store.ask({ model })}>${modelOf(model).name}<//>`)}
    <p class="note">${needsOf(offered)?.text}</p>`;
  return html`
    <div class="card changed">
      <${Diagram} caption=${[say("anatomy.section.changed"), ...(choice ? [say(`changed.${choice}`), ...caption] : [])]} class="figures drawn">
        <${Drawn} name=${say("changed.paper")} design=${PAPER} layout=${paperLayout({ encoder: PAPER.layers, decoder: PAPER.layers })}
          choice=${choice} gone=${answer && choice === "stacks" ? GONE[answer.design.stacks] : undefined} />
        ${answer && html`<${Drawn} name=${modelOf(question.model).name} design=${answer.design} layout=${partsLayout(answer)} choice=${choice} />`}
      <//>
      <div class="choosing drawn">${answer ? html`<${Choices} design=${answer.design} page=${page} />` : suggestions}</div>
    </div>`;
}

/** The lab's own models are the paper's, so there is nothing to ask about them. @param {{model: string, text: string}} scene @param {AbortSignal} signal @returns {Promise<Result<ModelStructure | null>>} */
const send = async ({ model, text }, signal) =>
  modelOf(model).can.textbook ? { data: null } : ask("structure", { model, text }, signal);

/** @param {TabProps} tab */
export function Changed(tab) {
  const store = useStore(tab, send, () => opening(canBeDrawn));
  return html`<${SceneSection} tab=${tab} store=${store} offers=${canBeDrawn} results=${Comparison} />`;
}
