/** The output, one step at a time: what could have come next, and what was read. */
/** @import { Outcome } from "../../core/api.js" */
/** @import { Page } from "../../core/types.js" */
/** @import { HeadProps } from "./types.js" */
import { clamped } from "../../core/arrays.js";
import { groupOf, spotAt, touched, useResting } from "../../core/focus.js";
import { fixed, isolated, percent } from "../../core/format.js";
import { classes } from "../../core/hooks.js";
import { say } from "../../core/settings.js";
import { swatch } from "../../core/theme.js";
import { html } from "../../vendor/preact.js";
import { Bar, Button } from "../../widgets/controls.js";

const SO_FAR = 30;

/** Returns the step on show. A GPT opens on what it has just written. @param {Outcome} outcome @param {Page} page */
export function stepOf({ steps, prompt, marked }, page) {
  const chosen = marked.flatMap(({ step }) => step ?? []);
  if (chosen.length) return chosen.find((step) => step === page.step) ?? chosen[0];
  const last = Math.max(0, steps.length - 1);
  return clamped(page.step ?? (prompt ? last : 0), 0, last);
}

/** @param {HeadProps & {step: number}} props */
function Candidates({ askWhy, outcome: { steps, tokens }, traceable, forced, step }) {
  const { label, p, candidates } = steps[step];
  const chosen = candidates.findIndex(([text, share]) => text === label && share === p);
  /** @param {string} text @param {number} share @param {boolean} taken */
  function candidate(text, share, taken) {
    const onClick = () => askWhy({ step, rival: text === label ? null : text });
    const asking = traceable && { type: "button", title: say("push.hint.rival"), onClick };
    return html`
      <${asking ? "button" : "div"} class=${classes("candidate", taken && "chosen")} ...${asking}>
        <bdi>${text}</bdi><${Bar} share=${share} /><span>${percent(share, 1)}</span>
      <//>`;
  }
  const before = tokens.target.slice(0, step + 1).slice(-SO_FAR);
  return html`
    <p class="so-far">${step >= SO_FAR && "… "}${before.map((token) => html`<bdi>${token}</bdi>${" "}`)}<mark>${label}</mark></p>
    ${forced && html`<p class="note">${say("steps.edited")}</p>`}
    <h4>${say("steps.candidates")}</h4>
    ${candidates.map(([text, share], index) => candidate(text, share, index === chosen))}
    ${chosen < 0 && candidate(label, p, true)}`;
}

/** The heatmap's own row, so that the two cannot disagree. @param {HeadProps & {step: number}} props */
function WordsRead({ focus, scene, maps, matrix, title, step }) {
  const { rows, columns, values, mask, scale, approximate, underMask } = matrix;
  const row = groupOf(matrix.rows, step);
  if (scene.kind !== "cross" || row < 0)
    return html`<p class="note">${say(scene.kind === "cross" ? "steps.row_hidden" : "steps.choose_cross")}</p>`;
  const lit = touched(columns, focus.now.key);
  const { label: word, pieces } = rows.groups[row];
  const words = columns.groups.map(({ label }, column) => {
    const cell = row * columns.groups.length + column;
    const number = `${approximate ? "≈" : ""}${maps.measure === "weights" ? percent(values[cell]) : fixed(values[cell], 2)}`;
    return html`
      <span class=${classes("word", lit.includes(column) && "lit")} style=${swatch(scale, values[cell])}
        ...${focus.source({ key: spotAt(columns, column) })}>
        <bdi>${label}</bdi><small>${mask?.[cell] || underMask ? number : say("value.blocked")}</small>
      </span>`;
  });
  return html`
    <h4>${say("steps.reads", { place: title })}</h4>
    <div class="words">${words}</div>
    ${pieces.length > 1 && html`<p class="note">${say("steps.whole_word", { word: isolated(word) })}</p>`}`;
}

/** @param {HeadProps} props */
export function Steps(props) {
  const { page, focus, data, outcome } = props;
  const step = stepOf(outcome, page);
  const last = outcome.steps.length - 1;
  /** @param {number} [by] */
  const go = (by = 0) => (page.step = clamped(step + by, 0, last));
  useResting(focus, { query: { side: "target", rows: [step] } });
  return html`
    <div class="steps" onKeyDown=${(/** @type {KeyboardEvent} */ { key }) => go({ ArrowLeft: -1, ArrowRight: 1 }[key])}>
      <div class="stepper">
        <${Button} aria-label=${say("steps.back")} aria-disabled=${step === 0} onClick=${() => go(-1)}>←<//>
        <b aria-live="polite">${say("steps.counter", { step, last })}</b>
        <${Button} aria-label=${say("steps.next")} aria-disabled=${step === last} onClick=${() => go(1)}>→<//>
      </div>
      <div class="steps-body drawn">
        <${Candidates} ...${props} step=${step} />
        ${"cross" in data.kinds && html`<${WordsRead} ...${props} step=${step} />`}
      </div>
    </div>`;
}
