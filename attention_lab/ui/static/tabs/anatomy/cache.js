/** The key-value cache: what each step of writing works out, and what that costs, with a cache and without. */
/** @import { WritingStep, WrittenTwice } from "../../core/api.js" */
import { sum } from "../../core/arrays.js";
import { useStore } from "../../core/asking.js";
import { fixed, grouping } from "../../core/format.js";
import { say } from "../../core/settings.js";
import { html } from "../../vendor/preact.js";
import { Bar, Toggle } from "../../widgets/controls.js";
import { Diagram } from "../../widgets/diagram.js";
import { afterConsent, captionOf, Experiment, experimentOn, memorySize } from "../../widgets/experiment.js";

const TEXT =
  "The old baker lived above his shop, at the end of a narrow street. Every morning he went down the stairs and";

/** @param {number} seconds */
const milliseconds = (seconds) => say("cache.time", { time: grouping(Math.round(1000 * seconds)) });

/** One way of writing: a row for each step, with its tokens and its time. @param {{found: WrittenTwice, way: "uncached" | "cached", caption: string[]}} props */
function Steps({ found, way, caption }) {
  const [steps, title] = [found[way], say(`cache.${way}`)];
  const longest = found.tokens + steps.length - 1;
  const slowest = Math.max(...[...found.uncached, ...found.cached].map(({ seconds }) => seconds));
  /** @param {WritingStep} step @param {number} index */
  function row({ label, computed, seconds }, index) {
    const reused = found.tokens + index - computed;
    const width = (/** @type {number} */ count) => ({ width: `${(100 * count) / longest}%` });
    return html`
      <span class="worked"><i class="reused" style=${width(reused)} /><i style=${width(computed)} /></span>
      <b>${computed}</b><bdi>${label}</bdi>
      <${Bar} share=${seconds / slowest} /><span>${milliseconds(seconds)}</span>`;
  }
  const kept = steps[steps.length - 1].kept_bytes;
  const totals = {
    count: sum(steps.map(({ computed }) => computed)),
    time: milliseconds(sum(steps.map(({ seconds }) => seconds))),
    memory: kept
      ? say("cache.kept", { size: memorySize(kept), count: longest, each: memorySize(kept / longest) })
      : say("cache.none"),
  };
  return html`
    <div class="card">
      <${Diagram} caption=${[title, ...caption]} class="drawn ${way}">
        <h3 class="unsaved">${title}</h3>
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
  const [slow, quick] = [uncached, cached].map((steps) => sum(steps.slice(1).map(({ seconds }) => seconds)));
  const alike = uncached.every(({ label }, index) => label === cached[index].label);
  const agreement = say(alike ? "cache.same" : "cache.differs", { difference: fixed(difference, 5) });
  return quick ? `${agreement} ${say("cache.ratio", { ratio: fixed(slow / quick, 1) })}` : agreement;
}

export const Cache = afterConsent("cache", (tab) => {
  const store = useStore(tab, "written_twice", () => experimentOn(TEXT));
  const [{ page }, { answer, question }] = [tab, store.reply];
  /** @param {"uncached" | "cached"} way */
  const steps = (way) => question && html`<${Steps} found=${answer} way=${way} caption=${captionOf(question)} />`;
  return html`
    <${Experiment} name="cache" store=${store} active=${tab.active}>
      <div class="toolbar">
        <${Toggle} name=${say("cache.keep")} on=${page.cached} onChange=${(/** @type {boolean} */ on) => (page.cached = on)} />
      </div>
      <div class="halves">${steps("uncached")}${page.cached && steps("cached")}</div>
      ${page.cached && answer && html`<p class="verdict drawn">${verdict(answer)}</p>`}
    <//>`;
});
