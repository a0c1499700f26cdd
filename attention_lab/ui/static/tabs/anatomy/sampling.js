/** Sampling: the next token's probabilities, as temperature, top-k and top-p reshape them. */
/** @import { NextToken, Odds } from "../../core/api.js" */
import { range } from "../../core/arrays.js";
import { useStore } from "../../core/asking.js";
import { grouping, percent } from "../../core/format.js";
import { say } from "../../core/settings.js";
import { html } from "../../vendor/preact.js";
import { Bar, Button, Slider } from "../../widgets/controls.js";
import { Diagram } from "../../widgets/diagram.js";
import { afterConsent, captionOf, Experiment, experimentOn } from "../../widgets/experiment.js";

const STOPS = {
  temperature: range(21).map((tenths) => tenths / 10),
  top_k: [1, 2, 3, 5, 10, 20, 50, 100, 1000],
  top_p: [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 1],
};
const WRITING = { new_tokens: 1, temperature: 1, top_k: 1000, top_p: 1, seed: 0 };

/** @param {number} share */
const chanceText = (share) => (share > 0 && share < 0.001 ? `<${percent(0.001, 1)}` : percent(share, 1));

/** @param {{odds: Odds, caption: string[]}} props */
function Chances({ odds: { likeliest, possible, vocabulary }, caption }) {
  const rest = (/** @type {"own" | "chance"} */ part) => likeliest.reduce((left, token) => left - token[part], 1);
  const others = {
    label: say("sampling.others"),
    own: rest("own"),
    chance: possible > likeliest.length ? rest("chance") : 0,
  };
  const rows = [...likeliest, others];
  const top = Math.max(...rows.flatMap(({ own, chance }) => [own, chance]));
  const row = (/** @type {typeof others} */ { label, own, chance }) => html`
    <div class=${chance ? "odds-row" : "odds-row cut"}>
      <bdi>${label}</bdi>
      <span><${Bar} share=${own / top} class="own" /><${Bar} share=${chance / top} /></span>
      <span class="note">${chanceText(own)}</span>
      <b>${chance ? chanceText(chance) : say("sampling.cut")}</b>
    </div>`;
  return html`
    <${Diagram} caption=${[say("sampling.title"), ...caption]} class="drawn">
      <p class="verdict">${say("sampling.possible", { count: grouping(possible), all: grouping(vocabulary) })}</p>
      <div class="odds">
        <div class="odds-row"><span /><span /><span class="note">${say("sampling.own")}</span><b>${say("sampling.chance")}</b></div>
        ${rows.map(row)}
      </div>
    <//>`;
}

export const Sampling = afterConsent("sampling", (tab) => {
  const store = useStore(tab, "next_token_odds", () => ({
    ...experimentOn("My favourite animal is the"),
    writing: WRITING,
  }));
  const [{ writing }, { answer, question }] = [store.asked, store.reply];
  /** @param {Partial<typeof WRITING>} fields */
  const change = (fields) => store.ask({ writing: { ...writing, ...fields } });
  /** @param {keyof typeof STOPS} name */
  const slider = (name) => html`
    <${Slider} name=${say(`sampling.${name}`)} stops=${STOPS[name]} value=${writing[name]}
      onChange=${(/** @type {number} */ value) => change({ [name]: value })} />`;
  /** @param {NextToken} token */
  const drawn = ({ label, text }) => html`
    <${Button} class="small" onClick=${() => question && store.reply.current && store.ask({ text: question.text + text })}>
      <bdi>${label}</bdi>
    <//>`;
  return html`
    <${Experiment} name="sampling" store=${store} active=${tab.active}>
      <div class="beside">
        <div class="card">
          ${question && html`<${Chances} odds=${answer} caption=${[...captionOf(question), say("sampling.caption", question.writing)]} />`}
        </div>
        <div class="card">
          ${slider("temperature")}${slider("top_k")}${slider("top_p")}
          <div class="heading">
            <h3>${say("sampling.draws")}</h3>
            <${Button} class="small" onClick=${() => change({ seed: writing.seed + 1 })}>${say("sampling.again")}<//>
          </div>
          <div class="row draws drawn">${answer?.draws.map(drawn)}</div>
          <p class="note">${say("sampling.tap")}</p>
        </div>
      </div>
    <//>`;
});
