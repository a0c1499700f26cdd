/** The toy with a classic bug, beside the healthy one. */
/** @import { Bug, Kind, Moment, Toy } from "../../core/api.js" */
/** @import { Page, TabProps } from "../../core/types.js" */
/** @import { Watching } from "./watching.js" */
import { fixed, percent } from "../../core/format.js";
import { say } from "../../core/settings.js";
import { batch, html } from "../../vendor/preact.js";
import { aroundLit, Code } from "../../widgets/code.js";
import { Button, named, Select } from "../../widgets/controls.js";
import { Explained } from "../../widgets/terms.js";
import { marked, WhyOld } from "../../widgets/why-old.js";
import { FrameMap, FramePicker, frameIndex, LAST_MOMENT, placeWithin } from "./frames.js";
import { Timeline, ToyAnswer, ToyCurves, TrainButton, unpadded } from "./toy-parts.js";
import { useWatching } from "./watching.js";

/** Exact match on 200 sequences moves by about this much from one seed to the next. */
const NOISE = 0.03;
/** These can read padding, so their pictures have to show it. */
const READS_PADDING = ["mask_axis", "no_causal_mask"];
const NO_BUG = "pre_norm";

/** @param {Toy[]} runs @param {string} variant @param {boolean} mystery */
function verdictOn(runs, variant, mystery) {
  if (!runs[1].finished) return say("bug.underway");
  const [good, bad] = runs.map(({ frames }) => frames[frames.length - 1]);
  const result = say("bug.result", {
    good: percent(good.accuracy, 1),
    bad: percent(bad.accuracy, 1),
    good_loss: fixed(good.loss),
    bad_loss: fixed(bad.loss),
  });
  const harmful = bad.loss < 0.1 && bad.accuracy < 0.5 ? "hidden" : "hurts";
  const harmless = variant === NO_BUG ? "valid" : "mild";
  return mystery ? result : `${result} ${say(`bug.${good.accuracy - bad.accuracy > NOISE ? harmful : harmless}`)}`;
}

/** @param {Toy} run @param {string} variant @param {Kind} kind */
function tokensOf(run, variant, kind) {
  if (!READS_PADDING.includes(variant)) return unpadded(run);
  const read = [...run.target.map((label) => (label === "</s>" ? "<pad>" : label)), ""];
  return { source: run.source, target: kind === "decoder" ? read : unpadded(run).target };
}

/** @param {{bug: Bug, variant: string}} props */
const BothCodes = ({ bug, variant }) => html`
  <div class="halves bug-code drawn">
    <div class="right"><h4>${say("bug.right_code")}</h4><${Code} source=${aroundLit(bug.original)} /></div>
    <div class="wrong">
      <h4>${say(variant === NO_BUG ? "bug.other_code" : "bug.wrong_code")}</h4><${Code} source=${aroundLit(bug.changed)} />
    </div>
  </div>`;

/** @param {Watching & {moment: Moment, page: Page}} props */
function Comparison(props) {
  const { watched, index, onChange, moment, page } = props;
  const { bugs, runs, variant, source } = watched;
  const { step, weights } = runs[0].frames[index];
  const place = placeWithin(moment, weights);
  const name = !page.mystery && say(`bug.${variant}`);
  const names = [say("bug.healthy"), say(name && variant === NO_BUG ? "bug.variant" : "bug.broken")];
  const details = [say("bug.title"), name, source, say("toy.step", { step })].filter(Boolean).join(" · ");
  const sides = runs.map(
    (run, side) => html`
      <div class="part">
        <h4>${names[side]}</h4>
        <${ToyAnswer} run=${run} frame=${run.frames[index]} class="long" />
        <${FrameMap} weights=${run.frames[index].weights} masks=${run.masks} tokens=${tokensOf(run, variant, place.kind)} place=${place}
          details=${[names[side], details]} kept=${[page, side ? "broken" : "healthy"]} height=${250} />
      </div>`,
  );
  return html`
    ${name && html`<p class="guide drawn"><b>${name}</b>. <${Explained} text=${say(`bug.${variant}.about`)} /></p>`}
    <p class="verdict drawn">${verdictOn(runs, variant, !name)}</p>
    <div class="toolbar"><${Timeline} ...${props} /><${FramePicker} place=${place} weights=${weights} onChange=${onChange} /></div>
    <div class="parts bug-panels"><${ToyCurves} ...${props} names=${names} details=${[details]} height=${280} />${sides}</div>
    ${name && html`<${BothCodes} bug=${bugs[variant]} variant=${variant} />`}`;
}

/** @param {TabProps} tab */
export function BreakIt({ page }) {
  const variant = page.variant && page.variant !== "healthy" ? page.variant : "no_causal_mask";
  const { reply, watched } = useWatching({ task: "reverse", variant });
  // Each bug opens on the head that shows it, unless it is a mystery.
  const moment = page.broken ?? { ...LAST_MOMENT, ...(!page.mystery && watched?.bugs[watched.variant].place) };
  /** @param {Partial<Moment>} fields */
  const onChange = (fields) => (page.broken = { ...moment, ...fields });
  const props = watched && { watched, index: frameIndex(watched.runs[0].frames, moment.step), onChange };
  /** @param {Partial<Page>} fields */
  const showBug = (fields) => batch(() => Object.assign(page, fields, { broken: null }));
  const choice = page.mystery
    ? html`<${Button} class="accent" onClick=${() => showBug({ mystery: false })}>${say("bug.reveal")}<//>`
    : html`<${Select} name=${say("bug")} value=${variant} options=${named("bug", Object.keys(watched?.bugs ?? {}))}
        onChange=${(/** @type {string} */ next) => showBug({ variant: next })} />`;
  return html`
    <section ...${marked(reply, "card break-it")}>
      <div class="heading">
        <h2>${say("bug.title")}${watched && html`<span class="tag">${watched.source}</span>`}</h2>
        ${props && html`${choice}<${TrainButton} ...${props} label=${say("bug.train")} />`}
      </div>
      <${WhyOld} reply=${reply} />
      ${props && html`<${Comparison} ...${props} moment=${moment} page=${page} />`}
    </section>`;
}
