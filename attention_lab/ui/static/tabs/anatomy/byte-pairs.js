/** Tokens: a text starts as bytes, and the tokenizer's rules join them a pair at a time. */
/** @import { MergedText, Merges } from "../../core/api.js" */
/** @import { TabProps } from "../../core/types.js" */
import { range } from "../../core/arrays.js";
import { useStore } from "../../core/asking.js";
import { grouping, isolated } from "../../core/format.js";
import { classes } from "../../core/hooks.js";
import { say } from "../../core/settings.js";
import { html, useEffect, useState } from "../../vendor/preact.js";
import { Button, Slider, TextBox } from "../../widgets/controls.js";
import { Diagram } from "../../widgets/diagram.js";
import { afterConsent, captionOf, Experiment, experimentOn } from "../../widgets/experiment.js";
import { typeInto } from "../../widgets/sentence-bar.js";

const [ENGLISH, UKRAINIAN] = ["My sister bought a red car yesterday.", "Моя сестра вчора купила червону машину."];
const PACE = 600;

/** Only a finished text shows which pieces are tokens. @param {{text: MergedText, done: number, finished: boolean}} props */
function Pieces({ text: { characters, pieces }, done, finished }) {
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
      <span class="note">${say("tokens.from", { characters, bytes })}</span></p>
    <ol class="pieces">${chips}</ol>`;
}

/** @param {{merges: Merges, caption: string[], tab: TabProps}} props */
function Merging({ merges: { texts, rules, all_rules }, caption, tab: { page, active } }) {
  const [playing, setPlaying] = useState(false);
  const done = Math.min(page.merges ?? rules.length, rules.length);
  const [finished, rule] = [done === rules.length, rules[done - 1]];
  /** At the end the link holds no count, so that another text opens finished too. @param {number} count */
  const show = (count) => (page.merges = count < rules.length ? count : undefined);
  useEffect(() => {
    if (!playing || finished || !active) return setPlaying(false);
    const timer = setTimeout(show, PACE, done + 1);
    return () => clearTimeout(timer);
  }, [playing, done, active, rules]);

  function play() {
    if (finished) show(0);
    setPlaying(!playing);
  }

  const named = rule && { number: grouping(rule.number), left: isolated(rule.left), right: isolated(rule.right) };
  const told = say(finished ? "tokens.end" : rule ? "tokens.rule" : "tokens.start", {
    ...named,
    all: grouping(all_rules),
  });
  return html`
    <div class="card">
      <div class="toolbar">
        <${Button} onClick=${play}>${say(playing ? "tokens.pause" : "tokens.play")}<//>
        <${Slider} name=${say("tokens.merges")} stops=${range(rules.length + 1)} value=${done} onChange=${show} />
      </div>
      <${Diagram} caption=${[say("tokens.title"), ...caption]} class="merging drawn">
        <p class="verdict" aria-live="polite">${told}</p>
        ${texts.map((text) => html`<${Pieces} text=${text} done=${done} finished=${finished} />`)}
      <//>
    </div>`;
}

export const BytePairs = afterConsent("tokens", (tab) => {
  const store = useStore(tab, "byte_pairs", () => ({ ...experimentOn(ENGLISH), other: UKRAINIAN }));
  const { answer, question } = store.reply;
  const other = html`
    <${TextBox} name=${say("tokens.other")} value=${store.asked.other} submit=${say("compare.run")}
      onText=${(/** @type {string} */ other, /** @type {boolean} */ submitted) => typeInto(store, { other }, submitted)} />`;
  return html`
    <${Experiment} name="tokens" store=${store} active=${tab.active} bar=${other}>
      ${question && html`<${Merging} merges=${answer} caption=${captionOf(question)} tab=${tab} />`}
    <//>`;
});
