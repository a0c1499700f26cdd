/** Tokens: a text starts as bytes, and the tokenizer's rules join them a pair at a time. */
/** @import { MergedText, Merges } from "../../core/api.js" */
/** @import { Shown } from "../../widgets/scene-section.js" */
import { range } from "../../core/arrays.js";
import { grouping, isolated } from "../../core/format.js";
import { classes } from "../../core/hooks.js";
import { say } from "../../core/settings.js";
import { html } from "../../vendor/preact.js";
import { typing } from "../../widgets/binding.js";
import { Button, Slider, TextBox } from "../../widgets/controls.js";
import { Diagram } from "../../widgets/diagram.js";
import { experiment } from "../../widgets/experiment.js";
import { usePlaying } from "../../widgets/playing.js";

const USUAL = { text: "My sister bought a red car yesterday.", other: "Моя сестра вчора купила червону машину." };
/** Milliseconds for which Play shows each merge. */
const STAY = 600;

/** Only a finished text shows which pieces are tokens. @param {MergedText & {done: number, finished: boolean}} props */
function Pieces({ characters, pieces, done, finished }) {
  const standing = pieces.filter(({ made, joined }) => made <= done && (joined === null || done < joined));
  const bytes = pieces.filter(({ made }) => made === 0).length;
  const chips = standing.map(
    ({ label, start, made, id }) => html`
      <li key=${start} class=${classes(made > 0 && "joined", made > 0 && made === done && !finished && "newest")}>
        <bdi>${label}</bdi>${finished && html`<small>${id}</small>`}
      </li>`,
  );
  return html`
    <p><b>${say(finished ? "tokens.count" : "tokens.pieces", { count: standing.length })}</b>${" "}
      <span class="note">· ${say("tokens.from", { characters, bytes })}</span></p>
    <ol class="pieces">${chips}</ol>`;
}

/** @param {Shown<Merges, typeof USUAL>} props */
function Merging({ answer: { texts, rules, all_rules }, caption, page, active }) {
  const done = Math.min(page.merges ?? rules.length, rules.length);
  const finished = done === rules.length;
  /** At the end the link holds no count, so that another text opens finished too. @param {number} count */
  const show = (count) => (page.merges = count < rules.length ? count : undefined);
  const { playing, toggle } = usePlaying(done, rules.length, STAY, show, active);
  const rule = rules[done - 1];
  const named = rule && { number: grouping(rule.number), left: isolated(rule.left), right: isolated(rule.right) };
  const stage = finished ? "end" : rule ? "rule" : "start";
  return html`
    <div class="card">
      <div class="toolbar">
        <${Button} onClick=${toggle}>${say(playing ? "journey.pause" : "journey.play")}<//>
        <${Slider} name=${say("tokens.merges")} stops=${range(rules.length + 1)} value=${done} onChange=${show} />
      </div>
      <${Diagram} caption=${[say("tokens.title"), ...caption]} class="merging drawn">
        <p class="verdict" aria-live="polite">${say(`tokens.${stage}`, { ...named, all: grouping(all_rules) })}</p>
        ${texts.map((text) => html`<${Pieces} ...${text} done=${done} finished=${finished} />`)}
      <//>
    </div>`;
}

/** @param {Shown<Merges, typeof USUAL>} props */
const SecondText = ({ store }) =>
  html`<${TextBox} name=${say("tokens.other")} value=${store.asked.other} submit=${say("compare.run")} onText=${typing(store, "other")} />`;

export const BytePairs = experiment("tokens", "byte_pairs", USUAL, Merging, SecondText);
