/** Why this word: what each head and each other part adds to its lead over a rival. */
/** @import { Pushes } from "../../core/api.js" */
/** @import { Ranking, ViewProps } from "./types.js" */
import { sum } from "../../core/arrays.js";
import { useAnswer } from "../../core/asking.js";
import { signed } from "../../core/format.js";
import { say } from "../../core/settings.js";
import { html } from "../../vendor/preact.js";
import { Select, TextBox } from "../../widgets/controls.js";
import { contender, Strongest, scaleFor } from "./ranking.js";
import { stepOf } from "./steps.js";

/** Returns the parts of the sum by name, and then the sum. @param {Pushes} found @returns {[string, number][]} */
const termsOf = ({ heads, feed_forward, embedding, biases, difference }) => [
  ...Object.entries(heads).map(
    ([kind, values]) => /** @type {[string, number]} */ ([say(`push.heads.${kind}`), sum(values.flat())]),
  ),
  [say("push.feed"), sum(feed_forward)],
  [say("push.embedding"), embedding],
  [say("push.biases"), biases],
  [say("push.lead"), difference],
];

/** @param {ViewProps} props @param {boolean} wanted @returns {Ranking} */
export function usePushRanking({ page, pick, question, outcome, scene }, wanted) {
  const step = wanted ? stepOf(outcome, page) : 0;
  // A rival belongs to the step at which it was chosen.
  const { answer = null, rival = null } = page.contenders?.step === step ? page.contenders : {};
  const reply = useAnswer("pushes", wanted && question, { contenders: { step, answer, rival } });
  /** @param {string | null} next */
  const onRival = (next) => (page.contenders = { step, answer, rival: next });
  const found = reply.answer;
  const stepped = outcome.steps.length > 0;
  /** For a rival that is not among the likeliest. @param {string} text @param {boolean} submitted */
  const onText = (text, submitted) => submitted && onRival(text.trim() || null);
  const box = html`<${TextBox} key="typed" name=${say("push.typed")} onText=${onText} submit=${say("target.use")} button="small" />`;
  const typed = (stepped || outcome.labels.length > 2) && box;
  if (!found) return { reply, account: reply.failure && html`<div class="question">${typed}</div>` };

  const names = { answer: contender(outcome, found.answer), rival: contender(outcome, found.rival), step: found.step };
  const rivals = new Set([...found.likeliest.filter((each) => each !== found.answer), found.rival]);
  const terms = termsOf(found);
  const scores = found.heads[scene.kind];
  const about = say(scores ? "push.about" : "push.indirect", names);
  const account = html`
    <div class="question">
      <b class="drawn">${say("push.question", names)}</b>
      <${Select} name=${say("push.rival")} value=${reply.failure ? null : found.rival} onChange=${onRival}
        options=${[...rivals].map((each) => [each, contender(outcome, each)])} />
      ${typed}
    </div>
    <div class="drawn">
      <p class="terms">${terms.map(([term, value]) => html`<span>${term} <b>${signed(value, 2)}</b></span>`)}</p>
      <p class="note">${about}</p>
      <${Strongest} heads=${found.heads} onPick=${pick} />
    </div>`;
  const caption = [
    `${say(stepped ? "push.caption.step" : "push.caption", names)} ${about}`,
    terms.map(([term, value]) => `${term} ${signed(value, 2)}`).join(", "),
  ];
  // The scale is the heads' own: a feed-forward network often outweighs every head, and would leave them all pale.
  const colouring = scores && { scores, scale: scaleFor(found.heads), feed: found.feed_forward, caption };
  return { reply, account, colouring };
}
