/** The key-value cache: what each step of writing works out, and what that costs, with a cache and without. */
/** @import { WritingStep, WrittenTwice } from "../../core/api.js" */
/** @import { Shown } from "../../widgets/scene-section.js" */
import { sum } from "../../core/arrays.js";
import { fixed, grouping, percent } from "../../core/format.js";
import { say } from "../../core/settings.js";
import { html } from "../../vendor/preact.js";
import { keeping } from "../../widgets/binding.js";
import { Bar, Toggle } from "../../widgets/controls.js";
import { Diagram } from "../../widgets/diagram.js";
import { experiment, memorySize } from "../../widgets/experiment.js";

const TEXT =
  "The old baker lived above his shop, at the end of a narrow street. Every morning he went down the stairs and";

/** @param {WritingStep[]} steps */
const secondsOf = (steps) => sum(steps.map(({ seconds }) => seconds));

/** @param {number} seconds */
const milliseconds = (seconds) => say("cache.time", { time: grouping(Math.round(1000 * seconds)) });

/** One way of writing: a row for each step, with its tokens and its time. @param {Shown<WrittenTwice> & {way: "uncached" | "cached"}} props */
function Steps({ answer, way, caption }) {
  const steps = answer[way];
  const longest = answer.tokens + steps.length - 1;
  const slowest = Math.max(...[...answer.uncached, ...answer.cached].map(({ seconds }) => seconds));
  /** @param {number} count */
  const width = (count) => ({ width: percent(count / longest, 3) });
  /** @param {WritingStep} step @param {number} index */
  const row = ({ label, computed, seconds }, index) => html`
    <span class="worked"><i class="reused" style=${width(answer.tokens + index - computed)} /><i style=${width(computed)} /></span>
    <b>${computed}</b><bdi>${label}</bdi>
    <${Bar} share=${seconds / slowest} /><span>${milliseconds(seconds)}</span>`;
  const kept = steps[steps.length - 1].kept_bytes;
  const sizes = { size: memorySize(kept), count: longest, each: memorySize(kept / longest) };
  const totals = {
    count: sum(steps.map(({ computed }) => computed)),
    time: milliseconds(secondsOf(steps)),
    memory: say(kept ? "cache.kept" : "cache.none", sizes),
  };
  return html`
    <div class="card">
      <${Diagram} caption=${[say(`cache.${way}`), ...caption]} class="drawn ${way}">
        <h3 class="unsaved">${say(`cache.${way}`)}</h3>
        <div class="writing-steps">
          <span class="note wide">${say("cache.tokens")}</span><span class="note">${say("cache.wrote")}</span>
          <span class="note wide">${say("cache.took")}</span>
          ${steps.map(row)}
        </div>
        <div class="row">
          <span class="legend"><i />${say("cache.computed")}</span>
          ${kept > 0 && html`<span class="legend"><i class="reused" />${say("cache.reused")}</span>`}
        </div>
        <p>${say("cache.totals", totals)}</p>
      <//>
    </div>`;
}

/** @param {WrittenTwice} found */
function verdict({ uncached, cached, difference }) {
  const [slow, quick] = [uncached, cached].map((steps) => secondsOf(steps.slice(1)));
  const alike = uncached.every(({ label }, index) => label === cached[index].label);
  const agreement = say(alike ? "cache.same" : "cache.differs", { difference: fixed(difference, 5) });
  const speed = say(slow > 1.05 * quick ? "cache.ratio" : "cache.no_gain", { ratio: fixed(slow / quick, 1) });
  return quick ? `${agreement} ${speed}` : agreement;
}

export const Cache = experiment("cache", "written_twice", { text: TEXT }, (shown) => {
  const { page, answer } = shown;
  return html`
    <div class="toolbar"><${Toggle} name=${say("cache.keep")} on=${page.cached} onChange=${keeping(page, "cached")} /></div>
    <div class="halves"><${Steps} ...${shown} way="uncached" />${page.cached && html`<${Steps} ...${shown} way="cached" />`}</div>
    ${page.cached && html`<p class="verdict drawn">${verdict(answer)}</p>`}`;
});
