/** What changed since 2017: a later model beside the paper's figure 1, choice by choice. */
/** @import { Design, ModelStructure, OfferedModel } from "../../core/api.js" */
/** @import { Page, Result, TabProps } from "../../core/types.js" */
import { keysOf } from "../../core/arrays.js";
import { useStore } from "../../core/asking.js";
import { percent } from "../../core/format.js";
import { classes } from "../../core/hooks.js";
import { ask } from "../../core/server.js";
import { modelOf, say, settings } from "../../core/settings.js";
import { html } from "../../vendor/preact.js";
import { Button } from "../../widgets/controls.js";
import { Diagram } from "../../widgets/diagram.js";
import { needsOf } from "../../widgets/lesson-needs.js";
import { opening, SentenceBar } from "../../widgets/sentence-bar.js";
import { Explained } from "../../widgets/terms.js";
import { marked, WhyOld } from "../../widgets/why-old.js";
import { Figure } from "./figure.js";
import { paperLayout } from "./paper.js";
import { hasOneStack, stackLayout } from "./stack.js";

/** The base model of the paper's table 3. @type {Design} */
const PAPER = {
  ...{ stacks: "both", pre_norm: false, norm: "layer_norm", gated: false, activation: "ReLU", positions: "waves" },
  ...{ layers: 6, heads: 8, key_heads: 8, d_model: 512, d_k: 64, d_ff: 2048, parameters: 65e6 },
};
const SUGGESTED = ["SmolLM2-135M-Instruct", "gpt2", "bert-base-uncased"];

/**
 * For each choice: which way a design takes, and which boxes show that in the paper's figure and among a model's parts.
 * @type {Record<NonNullable<Page["change"]>, {way: (design: Design) => string, boxes: RegExp, roles: RegExp}>}
 */
const CHOICES = {
  stacks: { way: ({ stacks }) => stacks, boxes: /^$/, roles: /^$/ },
  order: { way: ({ pre_norm }) => (pre_norm ? "pre" : "post"), boxes: /norm/, roles: /norm|add/ },
  norm: { way: ({ norm }) => norm, boxes: /norm/, roles: /norm/ },
  feed: { way: ({ gated }) => (gated ? "gated" : "plain"), boxes: /feed$/, roles: /feed/ },
  positions: { way: ({ positions }) => positions, boxes: /positions/, roles: /positions/ },
  keys: {
    way: ({ heads, key_heads }) => (key_heads < heads ? "grouped" : "own"),
    boxes: /attention$/,
    roles: /attention/,
  },
};

/** @param {OfferedModel} model */
const offers = (model) => model.can.textbook || hasOneStack(model);

/** @param {Design} design */
const sizeOf = (design) => say("changed.size", { ...design, millions: Math.round(design.parameters / 1e6) });

/** Returns the ids of the boxes that show a choice, in the paper's figure and in the model's. @param {ModelStructure} structure @param {keyof typeof CHOICES} choice */
function litFor({ parts, design }, choice) {
  const gone = design.stacks === "decoder" ? /^(encoder|cross)/ : /^(decoder|cross)|memory/;
  const boxes = choice === "stacks" ? gone : CHOICES[choice].boxes;
  const roles = choice === "positions" && design.positions === "rotary" ? /attention/ : CHOICES[choice].roles;
  return {
    paper: paperFigure().boxes.flatMap(({ id }) => (boxes.test(id) ? [id] : [])),
    model: parts.flatMap(({ role }, index) => (roles.test(role) ? [String(index)] : [])),
  };
}

const paperFigure = () => paperLayout({ encoder: PAPER.layers, decoder: PAPER.layers });

/** @param {{design: Design, picked: string, onPick: (choice: keyof typeof CHOICES) => void}} props */
function Choices({ design, picked, onPick }) {
  const rows = keysOf(CHOICES).map((choice) => {
    const [then, now] = [PAPER, design].map(CHOICES[choice].way);
    const why = say(`changed.${choice}.${now}.why`, { ...design, share: percent(design.key_heads / design.heads) });
    const element = html`<li class=${classes(then !== now && "differs", choice === picked && "picked")}>
      <button type="button" aria-expanded=${choice === picked} data-id=${choice} onClick=${() => onPick(choice)}>
        <small>${say(`changed.${choice}`)}</small>
        ${then === now ? html`${say(`changed.${choice}.${now}`)}, ${say("changed.same")}` : html`${say(`changed.${choice}.${then}`)} → <b>${say(`changed.${choice}.${now}`)}</b>`}
      </button>
      ${choice === picked && html`<p><${Explained} text=${why} /></p>`}
    </li>`;
    return { differs: then !== now, element };
  });
  return html`
    <p class="note">${say("changed.count", { count: rows.filter(({ differs }) => differs).length, total: rows.length })}</p>
    <ul class="changes">${rows.map(({ element }) => element)}</ul>`;
}

/** @param {{name: string, design: Design, children: unknown}} props */
const Named = ({ name, design, children }) =>
  html`<div class="part"><h3>${name}</h3>${children}<p class="note">${sizeOf(design)}</p></div>`;

/** The lab's own models are the paper's, so there is nothing to ask about them. @param {{model: string, text: string}} scene @param {AbortSignal} signal @returns {Promise<Result<ModelStructure | null>>} */
const send = async ({ model, text }, signal) =>
  modelOf(model).can.textbook ? { data: null } : ask("structure", { model, text }, signal);

/** @param {TabProps} tab */
export function Changed(tab) {
  const store = useStore(tab, send, () => opening(offers));
  const [{ reply }, { page }] = [store, tab];
  const [structure, picked] = [reply.answer, page.change ?? "stacks"];
  const [lit, name] = [
    structure && litFor(structure, picked),
    reply.question ? modelOf(reply.question.model).name : "",
  ];
  const offered = SUGGESTED.flatMap((name) => settings.models.filter(({ id }) => id === name));
  const suggested = offered.map(
    ({ id, name }) => html`<${Button} onClick=${() => store.ask({ model: id })}>${name}<//>`,
  );
  return html`<section ...${marked(reply, "anatomy-section")}>
    <${SentenceBar} store=${store} active=${tab.active} offers=${offers} />
    <${WhyOld} reply=${reply} floating />
    <div class="card changed">
      <${Diagram} caption=${[say("anatomy.section.changed"), structure ? `${say(`changed.${picked}`)} · “${reply.question?.text}”` : ""]} class=${classes("figures drawn", picked === "stacks" && "gone")}>
        <${Named} name=${say("changed.paper")} design=${PAPER}><${Figure} layout=${paperFigure()} lit=${lit?.paper ?? []} /><//>
        ${structure && html`<${Named} name=${name} design=${structure.design}><${Figure} layout=${stackLayout(structure)} lit=${lit?.model} /><//>`}
      <//>
      <div class="choosing drawn">
        ${
          structure
            ? html`<${Choices} design=${structure.design} picked=${picked} onPick=${(/** @type {keyof typeof CHOICES} */ choice) => (page.change = choice)} />`
            : html`<p class="why">${say("changed.choose")}</p>${suggested}<p class="note">${needsOf(offered.map(({ id }) => id))?.text}</p>`
        }
      </div>
    </div>
  </section>`;
}
