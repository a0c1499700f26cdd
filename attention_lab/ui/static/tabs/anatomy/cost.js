/** Why length costs, measured on the host, and why an RNN is no way out. */
/** @import { TabProps } from "../../core/types.js" */
import { range } from "../../core/arrays.js";
import { useAnswer } from "../../core/asking.js";
import { grouping } from "../../core/format.js";
import { say } from "../../core/settings.js";
import { html } from "../../vendor/preact.js";
import { Slider } from "../../widgets/controls.js";
import { Diagram } from "../../widgets/diagram.js";
import { Chart } from "../../widgets/plot.js";
import { marked, WhyOld } from "../../widgets/why-old.js";

const LENGTHS = [2, 4, 8, 16, 32, 64, 128, 256, 512, 1024, 2048];
const MOST_DRAWN = 16;

function Measured() {
  const reply = useAnswer("cost", {});
  const about = reply.answer ? say("cost.about", reply.answer.sizes) : say("cost.measuring");
  const parts = Object.entries(reply.answer?.figures ?? {}).map(([name, figure]) => {
    const length = reply.answer?.takeovers[name];
    return html`<div class="part">
      <h4>${say(`cost.${name}`)}</h4>
      <${Chart} name=${say(`cost.${name}`)} figure=${figure} details=${[about]} height=${320} />
      <p class="note">${length ? say(`cost.${name}.takeover`, { length }) : say("cost.no_takeover")}</p>
    </div>`;
  });
  return html`<div ...${marked(reply, "card")}>
    <h2>${say("cost.title")}</h2>
    <p aria-live="polite">${about}</p>
    <${WhyOld} reply=${reply} floating />
    <div class="parts">${parts}</div>
  </div>`;
}

/** The way from the first word to the last, in that many hops. @param {{words: number, hops: number}} props */
function Path({ words, hops }) {
  const [across, rise] = [300 / hops, hops > 1 ? 14 : 36];
  return html`<svg class="path" viewBox="-8 ${-rise - 2} 316 ${rise + 10}" aria-hidden="true">
    <path d="M0 0${`a${across / 2} ${rise} 0 0 1 ${across} 0`.repeat(hops)}" />
    ${range(words).map((index) => html`<circle cx=${(300 * index) / (words - 1)} r="5" />`)}
  </svg>`;
}

/** How far one word is from another, and how many steps must wait for each other. @param {TabProps} props */
function Recurrence({ page }) {
  const length = page.tokens ?? 8;
  const drawn = Math.min(length, MOST_DRAWN);
  const rows = Object.entries({ path: [length - 1, 1], steps: [length, 1], links: [length - 1, length * length] }).map(
    ([name, counts]) =>
      html`<tr><th scope="row">${say(`rnn.${name}`)}</th>${counts.map((count) => html`<td>${grouping(count)}</td>`)}</tr>`,
  );
  return html`<div class="card recurrence">
    <h2>${say("rnn.title")}</h2>
    <${Slider} name=${say("rnn.length")} stops=${LENGTHS} value=${length} onChange=${(/** @type {number} */ next) => (page.tokens = next)} />
    <${Diagram} caption=${[say("rnn.title"), `${say("rnn.length")}: ${grouping(length)}`]}>
      <h4>${say("rnn.rnn")}</h4><${Path} words=${drawn} hops=${drawn - 1} />
      <h4>${say("rnn.attention")}</h4><${Path} words=${drawn} hops=${1} />
      ${length > drawn && html`<p class="note">${say("rnn.drawn", { drawn })}</p>`}
      <table class="numbers">
        <thead><tr><td /><th>${say("rnn.rnn")}</th><th>${say("rnn.attention")}</th></tr></thead>
        <tbody>${rows}</tbody>
      </table>
    <//>
    <p class="note">${say("rnn.about")}</p>
  </div>`;
}

/** @param {TabProps} tab */
export const Cost = (tab) => html`<section class="cost"><${Measured} /><${Recurrence} ...${tab} /></section>`;
