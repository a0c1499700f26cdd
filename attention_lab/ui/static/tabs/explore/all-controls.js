/** Explore with everything on show: the answer, the grid, one head, the views beside it, and the drawers. */
/** @import { Kind } from "../../core/api.js" */
/** @import { Place } from "../../core/types.js" */
/** @import { ViewProps } from "./types.js" */
import { same } from "../../core/arrays.js";
import { classes, useElement } from "../../core/hooks.js";
import { modelOf, say, sayFor } from "../../core/settings.js";
import { html, useLayoutEffect, useMemo, useRef } from "../../vendor/preact.js";
import { Segments } from "../../widgets/controls.js";
import { Chips, Knobs, Modes } from "../../widgets/editing.js";
import { ModelAnswer } from "../../widgets/outcome.js";
import { Explained } from "../../widgets/terms.js";
import { Alignment } from "./alignment.js";
import { AllHeads } from "./all-heads.js";
import { HeadExamplesDrawer } from "./chat/head-examples.js";
import { SourcesDrawer } from "./chat/sources.js";
import { Compare } from "./compare.js";
import { textsOf } from "./explorer.js";
import { ExportMenu } from "./export-menu.js";
import { guideTo } from "./guide.js";
import { Hiding } from "./hiding.js";
import { Lens } from "./lens.js";
import { OneHead, useHead } from "./one-head.js";
import { Pruning } from "./pruning.js";
import { SentenceWords } from "./sentence-words.js";
import { SidePanel, sideOf } from "./side-panel.js";
import { ViewOptions } from "./view-options.js";

/**
 * An edit may change the height of the answer. If it was made on the panels, the page scrolls by as much, so that they
 * stay under the finger.
 * @param {ViewProps["shown"]} shown
 */
function usePanelsInPlace({ data, scene }) {
  const [panels, pressed, texts] = [useElement(), useRef(false), useRef(textsOf(scene))];
  const top = () => panels.current?.querySelector(".one-head")?.getBoundingClientRect().top ?? 0;
  const before = useMemo(() => (pressed.current && same(texts.current, textsOf(scene)) ? top() : Infinity), [data]);
  useLayoutEffect(() => {
    texts.current = textsOf(scene);
    if (before < innerHeight) scrollBy(0, top() - before);
  }, [data]);
  useLayoutEffect(() => {
    const gone = new AbortController();
    /** @param {Event} event */
    const note = (event) => (pressed.current = event.composedPath().includes(panels.current));
    for (const type of ["pointerdown", "keydown"]) addEventListener(type, note, { capture: true, signal: gone.signal });
    return () => gone.abort();
  }, []);
  return panels;
}

/** @param {ViewProps} props */
function Answer({ explorer, shown }) {
  const [{ page, focus }, { attribution }] = [explorer, modelOf(shown.scene.model).can];
  /** @param {number} step */
  function onStep(step) {
    [page.step, page.side] = [step, "steps"];
    explorer.askWhy({ step });
  }
  /** @param {Place} place */
  function onJump(place) {
    page.side = "change";
    explorer.pick(place);
  }
  return html`
    <div class="card sentence-card">
      <${SentenceWords} explorer=${explorer} shown=${shown} />
      <${ModelAnswer} outcome=${shown.data.outcome} page=${page} focus=${focus} traceable=${attribution} onStep=${onStep}
        onJump=${onJump} onLabel=${attribution && ((/** @type {string} */ answer) => explorer.askWhy({ answer }))} />
    </div>`;
}

/** @param {ViewProps} props */
export function AllControls(props) {
  const [{ explorer, shown }, { store, page }] = [props, props.explorer];
  const [{ scene, data }, { can }] = [shown, modelOf(shown.scene.model)];
  const [{ head, exact, waiting }, panels] = [useHead(shown), usePanelsInPlace(shown)];
  const kinds = Object.keys(data.kinds).map((name) => [name, sayFor(scene.model, `kind.${name}`)]);
  // It does not depend on the head, and so is spared when only that changes.
  const answer = useMemo(() => html`<${Answer} ...${props} />`, [data]);
  return html`
    ${answer}
    <div class="toolbar">
      <${Segments} name=${say("kind")} value=${scene.kind} options=${kinds}
        onChange=${(/** @type {Kind} */ kind) => explorer.pick({ kind })} />
      <${Modes} page=${page} />
      <${ViewOptions} ...${props} />
      <${ExportMenu} ...${props} />
    </div>
    <p class="guide"><${Explained} text=${page.blocking ? say("guide.block") : guideTo(shown)} names=${["token", "query", "key"]} /></p>
    <div ref=${panels} class=${classes("panels", waiting && "waiting", head && sideOf(head, page) === "picture" && "pictured")}>
      <div class="card left unprinted">
        <${AllHeads} ...${props} />
        <div class="editing">
          <${Knobs} store=${store} />
          <${Chips} store=${store} tokens=${data.outcome.tokens} hint=${say("edits.hint")} />
        </div>
      </div>
      <${OneHead} ...${props} head=${head} exact=${exact} waiting=${waiting} />
      <div class="card side">${head && html`<${SidePanel} explorer=${explorer} shown=${head} />`}</div>
    </div>
    ${can.reads === "text" && !["nothing", "painting"].includes(can.answers) && html`<${SourcesDrawer} store=${store} question=${shown.question} page=${page} />`}
    ${can.reads === "text" && html`<${HeadExamplesDrawer} model=${scene.model} place=${scene} page=${page} />`}
    ${can.logit_lens && html`<${Lens} ...${props} />`}
    ${can.textbook && html`<${Pruning} ...${props} />`}
    ${"cross" in data.kinds && !data.outcome.painting && html`<${Alignment} ...${props} />`}
    ${["label", "number"].includes(can.answers) && can.reads === "text" && html`<${Hiding} ...${props} />`}
    ${can.reads === "text" && head && html`<${Compare} explorer=${explorer} shown=${head} />`}
    <p class="note footnote unprinted">${say("explore.footnote")}</p>`;
}
