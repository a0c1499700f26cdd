/** Why this word: what each head and each other part adds to its lead over a rival. */
/** @import { Pushes } from "../../core/api.js" */
/** @import { Ranking, ViewProps } from "./types.js" */
import { sum } from "../../core/arrays.js";
import { useAnswer } from "../../core/asking.js";
import { isolated, signed } from "../../core/format.js";
import { say } from "../../core/settings.js";
import { html } from "../../vendor/preact.js";
import { Select, TextBox } from "../../widgets/controls.js";
import { contender, Strongest, scaleFor } from "./ranking.js";
import { stepOf } from "./steps.js";

/** Returns the parts of the sum by name, and then the `total`. @param {Pushes} found @param {string} total @returns {[string, number][]} */
const termsOf = ({ heads, feed_forward, embedding, biases, difference }, total) => [
  ...Object.entries(heads).map(
    ([kind, values]) => /** @type {[string, number]} */ ([say(`push.heads.${kind}`), sum(values.flat())]),
  ),
  [say("push.feed"), sum(feed_forward)],
  [say("push.embedding"), embedding],
  [say("push.biases"), biases],
  [total, difference],
];

/**
 * Returns what is said of the pushes. A number has no rival, and a tag belongs to one word of many.
 * @param {Pick<ViewProps, "can" | "outcome">} shown @param {Pushes} found
 */
function wordsFor({ can, outcome }, { answer, rival, step }) {
  const word = can.answers !== "span" && outcome.marked.find((part) => part.step === step)?.text;
  const names = {
    answer: contender(outcome, answer),
    rival: contender(outcome, rival),
    step,
    word: isolated(word || ""),
  };
  if (outcome.numbers.length) {
    const asked = say("push.question.number", names);
    return { asked, title: asked, key: say("push.about.number"), total: say("push.sum") };
  }
  return {
    asked: say(word ? "push.question.tag" : "push.question", names),
    title: say(word ? "push.caption.tag" : outcome.steps.length ? "push.caption.step" : "push.caption", names),
    key: say("push.about", names),
    total: say("push.lead"),
  };
}

/** @param {ViewProps} props @param {boolean} wanted @returns {Ranking} */
export function usePushRanking({ page, pick, question, can, outcome, scene }, wanted) {
  const step = wanted ? stepOf(outcome, page) : 0;
  // A rival belongs to the step at which it was chosen.
  const { answer = null, rival = null } = page.contenders?.step === step ? page.contenders : {};
  const reply = useAnswer("pushes", wanted && question, { contenders: { step, answer, rival } });
  /** @param {string | null} next */
  const onRival = (next) => (page.contenders = { step, answer, rival: next });
  const found = reply.answer;
  /** For a rival that is not among the likeliest. @param {string} text @param {boolean} submitted */
  const onText = (text, submitted) => submitted && onRival(text.trim() || null);
  const box = html`<${TextBox} key="typed" name=${say("push.typed")} onText=${onText} submit=${say("target.use")} button="small" />`;
  const typed = (outcome.steps.length > 0 || outcome.labels.length > 2) && box;
  if (!found) return { reply, account: reply.failure && html`<div class="question">${typed}</div>` };

  const { asked, title, key, total } = wordsFor({ can, outcome }, found);
  const rivals = new Set([...found.likeliest.filter((each) => each !== found.answer), found.rival]);
  const terms = termsOf(found, total);
  const scores = found.heads[scene.kind];
  const about = scores ? key : say("push.indirect");
  const choice = html`
    <${Select} name=${say("push.rival")} value=${reply.failure ? null : found.rival} onChange=${onRival}
      options=${[...rivals].map((each) => [each, contender(outcome, each)])} />`;
  const account = html`
    <div class="question">
      <b class="drawn">${asked}</b>${!outcome.numbers.length && choice}${typed}
    </div>
    <div class="drawn">
      <p class="terms">${terms.map(([term, value]) => html`<span>${term} <b>${signed(value, 2)}</b></span>`)}</p>
      <p class="note">${about}</p>
      <${Strongest} heads=${found.heads} onPick=${pick} />
    </div>`;
  const caption = [`${title} ${about}`, terms.map(([term, value]) => `${term} ${signed(value, 2)}`).join(", ")];
  // The scale is the heads' own: a feed-forward network often outweighs every head, and would leave them all pale.
  const colouring = scores && { scores, scale: scaleFor(found.heads), feed: found.feed_forward, caption };
  return { reply, account, colouring };
}
