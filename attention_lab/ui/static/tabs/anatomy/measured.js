/** Two reasons that are measured on the host: why scores are divided by √d_k, and why length costs. */
/** @import { Page, Plot, Reply, TabProps } from "../../core/types.js" */
import { range } from "../../core/arrays.js";
import { useAnswer } from "../../core/asking.js";
import { grouping } from "../../core/format.js";
import { say } from "../../core/settings.js";
import { html } from "../../vendor/preact.js";
import { keeping } from "../../widgets/binding.js";
import { Slider } from "../../widgets/controls.js";
import { Diagram } from "../../widgets/diagram.js";
import { Part } from "../../widgets/part.js";
import { Chart } from "../../widgets/plot.js";
import { Explained } from "../../widgets/terms.js";
import { marked, WhyOld } from "../../widgets/why-old.js";

const LENGTHS = [2, 4, 8, 16, 32, 64, 128, 256, 512, 1024, 2048];
const MOST_DRAWN = 16;

/** @param {{topic: string, reply: Reply<object, {figures: Record<string, Plot>}>, about: string, noteOn: (name: string) => string}} props */
function Charts({ topic, reply, about, noteOn }) {
  const parts = Object.entries(reply.answer?.figures ?? {}).map(
    ([name, figure]) =>
      html`<${Part} name=${say(`${topic}.${name}`)} picture=${Chart} figure=${figure} details=${[about]} height=${325} note=${noteOn(name)} />`,
  );
  return html`
    <div ...${marked(reply, "card", `${topic}-charts`)}>
      <h2>${say(`${topic}.title`)}</h2>
      <p aria-live="polite"><${Explained} text=${about} /></p>
      <${WhyOld} reply=${reply} />
      <div class="parts">${parts}</div>
    </div>`;
}

export function Scaling() {
  const reply = useAnswer("scaling", {});
  const about = reply.answer ? say("scaling.about", reply.answer) : "";
  /** @param {string} name */
  const noteOn = (name) => say(`scaling.${name}.about`);
  return html`<${Charts} topic="scaling" ...${{ reply, about, noteOn }} />`;
}

/** The way from the first word to the last, in that many hops. @param {{words: number, hops: number}} props */
function Path({ words, hops }) {
  const rise = hops > 1 ? 14 : 36;
  return html`
    <svg class="path" viewBox="-8 ${-rise - 2} 316 ${rise + 10}" aria-hidden="true">
      <path d="M0 0${`a${150 / hops} ${rise} 0 0 1 ${300 / hops} 0`.repeat(hops)}" />
      ${range(words).map((index) => html`<circle cx=${(300 * index) / (words - 1)} r="5" />`)}
    </svg>`;
}

/** Why an RNN is no way out: how far one word is from another, and how many steps must wait. @param {{page: Page}} props */
function Recurrence({ page }) {
  const length = page.tokens ?? 8;
  const drawn = Math.min(length, MOST_DRAWN);
  const rows = Object.entries({ path: [length - 1, 1], steps: [length, 1], links: [length - 1, length * length] }).map(
    ([name, counts]) =>
      html`<tr><th scope="row">${say(`rnn.${name}`)}</th>${counts.map((count) => html`<td>${grouping(count)}</td>`)}</tr>`,
  );
  return html`
    <div class="card recurrence">
      <h2>${say("rnn.title")}</h2>
      <${Slider} name=${say("rnn.length")} stops=${LENGTHS} value=${length} onChange=${keeping(page, "tokens")} />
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
export function Cost({ page }) {
  const reply = useAnswer("cost", {});
  const about = reply.answer ? say("cost.about", reply.answer.sizes) : say("cost.measuring");
  /** @param {string} name */
  function noteOn(name) {
    const length = reply.answer?.takeovers[name];
    return length ? say(`cost.${name}.takeover`, { length }) : say("cost.no_takeover");
  }
  return html`<section class="cost"><${Charts} topic="cost" ...${{ reply, about, noteOn }} /><${Recurrence} page=${page} /></section>`;
}
