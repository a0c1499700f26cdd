/** Sampling: the next token's probabilities, as temperature, top-k and top-p reshape them. */
/** @import { NextToken, Odds } from "../../core/api.js" */
/** @import { Shown } from "../../widgets/scene-section.js" */
import { keysOf, range } from "../../core/arrays.js";
import { grouping, percent } from "../../core/format.js";
import { say } from "../../core/settings.js";
import { html } from "../../vendor/preact.js";
import { Bar, Button, Slider } from "../../widgets/controls.js";
import { Diagram } from "../../widgets/diagram.js";
import { experiment } from "../../widgets/experiment.js";

const STOPS = {
  temperature: range(21).map((tenths) => tenths / 10),
  top_k: [1, 2, 3, 5, 10, 20, 50, 100, 1000],
  top_p: [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 1],
};
const WRITING = { new_tokens: 1, temperature: 1, top_k: 1000, top_p: 1, seed: 0 };
const USUAL = { text: "My favourite animal is the", writing: WRITING };

/** @param {number} share */
const chanceText = (share) => (share > 0 && share < 0.001 ? `<${percent(0.001, 1)}` : percent(share, 1));

/** @param {Shown<Odds, typeof USUAL>} props */
function Chances({ answer: { likeliest, possible, vocabulary }, question, caption }) {
  /** @param {"own" | "chance"} part */
  const rest = (part) => likeliest.reduce((left, token) => left - token[part], 1);
  const chance = possible > likeliest.length ? rest("chance") : 0;
  const rows = [...likeliest, { label: say("sampling.others"), own: rest("own"), chance }];
  const top = Math.max(...rows.flatMap(({ own, chance }) => [own, chance]));
  /** @param {(typeof rows)[number]} token */
  const row = ({ label, own, chance }) => html`
    <div class=${chance ? "odds-row" : "odds-row cut"}>
      <bdi>${label}</bdi>
      <span><${Bar} share=${own / top} class="own" /><${Bar} share=${chance / top} /></span>
      <span class="note">${chanceText(own)}</span>
      <b>${chance ? chanceText(chance) : say("sampling.cut")}</b>
    </div>`;
  return html`
    <${Diagram} caption=${[say("sampling.title"), ...caption, say("sampling.caption", question.writing)]} class="drawn">
      <p class="verdict">${say("sampling.possible", { count: grouping(possible), all: grouping(vocabulary) })}</p>
      <div class="odds">
        <div class="odds-row"><span /><span /><span class="note">${say("sampling.own")}</span><b>${say("sampling.chance")}</b></div>
        ${rows.map(row)}
      </div>
    <//>`;
}

export const Sampling = experiment("sampling", "next_token_odds", USUAL, (shown) => {
  const { store, question, answer } = shown;
  const { writing } = store.asked;
  /** @param {string} field @param {number} value */
  const change = (field, value) => store.ask({ writing: { ...writing, [field]: value } });
  /** @param {keyof typeof STOPS} field */
  const slider = (field) => html`
    <${Slider} name=${say(`sampling.${field}`)} stops=${STOPS[field]} value=${writing[field]} onChange=${change.bind(null, field)} />`;
  /** @param {NextToken} token */
  const drawn = ({ label, text }) => html`
    <${Button} class="small" onClick=${() => store.reply.current && store.ask({ text: question.text + text })}><bdi>${label}</bdi><//>`;
  return html`
    <div class="beside">
      <div class="card"><${Chances} ...${shown} /></div>
      <div class="card">
        ${keysOf(STOPS).map(slider)}
        <div class="heading">
          <h3>${say("sampling.draws")}</h3>
          <${Button} class="small" onClick=${() => change("seed", writing.seed + 1)}>${say("sampling.again")}<//>
        </div>
        <div class="row draws drawn">${answer.draws.map(drawn)}</div>
        <p class="note">${say("sampling.tap")}</p>
      </div>
    </div>`;
});
