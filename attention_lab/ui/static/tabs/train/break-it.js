/** The toy with a classic bug, beside the healthy one. */
/** @import { Bug, Kind, Moment, Toy } from "../../core/api.js" */
/** @import { Page, TabProps } from "../../core/types.js" */
/** @import { Watched } from "./watching.js" */
import { present } from "../../core/arrays.js";
import { fixed, percent } from "../../core/format.js";
import { say } from "../../core/settings.js";
import { batch, html } from "../../vendor/preact.js";
import { aroundLit, Code } from "../../widgets/code.js";
import { Button, named, Select } from "../../widgets/controls.js";
import { Heatmap } from "../../widgets/heatmap/heatmap.js";
import { Explained } from "../../widgets/terms.js";
import { marked, WhyOld } from "../../widgets/why-old.js";
import { frameMatrix, frameTitle, LAST_MOMENT, PlacePicker, placeWithin } from "./frames.js";
import { sourceOf, Timeline, ToyAnswer, ToyCurves, TrainButton, unpadded } from "./toy-parts.js";
import { useWatching } from "./watching.js";

/** Exact match on 200 sequences moves by about this much from one seed to the next. */
const NOISE = 0.03;
/** These can read padding, so their pictures have to show it. */
const READS_PADDING = ["mask_axis", "no_causal_mask"];
const NO_BUG = "pre_norm";

/** @param {Toy[]} runs @param {string} variant @param {boolean} mystery */
function verdictOn(runs, variant, mystery) {
  if (!runs[1].finished) return say("bug.underway");
  const [good, bad] = runs.map(({ frames }) => present(frames.at(-1)));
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

/** Each bug opens on the head that shows it, unless it is a mystery. @param {Page} page @param {Watched | null} watched @returns {Moment} */
const momentOf = (page, watched) =>
  page.broken ?? { ...LAST_MOMENT, ...(!page.mystery && watched?.about.bugs[watched.variant].place) };

/** @param {{watched: Watched, page: Page, onChange: (fields: Partial<Moment>) => void}} props */
function Comparison({ watched, page, onChange }) {
  const [{ about, runs, index, variant }, mystery] = [watched, Boolean(page.mystery)];
  const { step, weights } = runs[0].frames[index];
  const [place, name] = [placeWithin(momentOf(page, watched), weights), mystery ? "" : say(`bug.${variant}`)];
  const names = [say("bug.healthy"), say(variant === NO_BUG && !mystery ? "bug.variant" : "bug.broken")];
  const details = [[say("bug.title"), name, sourceOf(watched), say("toy.step", { step })].filter(Boolean).join(" · ")];
  const sides = runs.map((run, side) => {
    const frame = run.frames[index];
    const matrix = frameMatrix(
      frame.weights[place.kind],
      tokensOf(run, variant, place.kind),
      place,
      run.masks[place.kind],
    );
    return html`
      <div class="part">
        <h4>${names[side]}</h4>
        <${ToyAnswer} run=${run} frame=${frame} class="long" />
        <${Heatmap} name=${say("heatmap.name")} matrix=${matrix} kept=${[page, side ? "broken" : "healthy"]} height=${250}
          caption=${[`${frameTitle(place, frame)} (${names[side]})`, ...details]} />
      </div>`;
  });
  return html`
    ${!mystery && html`<p class="guide drawn"><b>${name}</b>. <${Explained} text=${say(`bug.${variant}.about`)} /></p>`}
    <p class="verdict drawn">${verdictOn(runs, variant, mystery)}</p>
    <div class="toolbar"><${Timeline} watched=${watched} /><${PlacePicker} place=${place} weights=${weights} onChange=${onChange} /></div>
    <div class="parts bug-panels"><${ToyCurves} watched=${watched} names=${names} details=${details} height=${280} />${sides}</div>
    ${!mystery && html`<${BothCodes} bug=${about.bugs[variant]} variant=${variant} />`}`;
}

/** @param {TabProps} tab */
export function BreakIt({ page }) {
  const variant = page.variant && page.variant !== "healthy" ? page.variant : "no_causal_mask";
  const { reply, watched } = useWatching({ task: "reverse", variant }, page.broken?.step ?? null, (step) =>
    change({ step }),
  );
  /** @param {Partial<Moment>} fields */
  function change(fields) {
    page.broken = { ...momentOf(page, watched), ...fields };
  }
  /** @param {Partial<Page>} fields */
  const showBug = (fields) => batch(() => Object.assign(page, fields, { broken: null }));
  const choice = page.mystery
    ? html`<${Button} class="accent" onClick=${() => showBug({ mystery: false })}>${say("bug.reveal")}<//>`
    : html`<${Select} name=${say("bug")} value=${variant} options=${named("bug", Object.keys(watched?.about.bugs ?? {}))}
        onChange=${(/** @type {string} */ next) => showBug({ variant: next })} />`;
  return html`
    <section ...${marked(reply, "card break-it")}>
      <div class="heading">
        <h2>${say("bug.title")}${watched && html`<span class="tag">${sourceOf(watched)}</span>`}</h2>
        ${watched && html`${choice}<${TrainButton} watched=${watched} label=${say("bug.train")} />`}
      </div>
      <${WhyOld} reply=${reply} />
      ${watched && html`<${Comparison} watched=${watched} page=${page} onChange=${change} />`}
    </section>`;
}
