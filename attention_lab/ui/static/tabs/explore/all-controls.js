/** Explore with everything on show: the answer, the grid, one head, the views beside it, and the drawers. */
/** @import { Kind } from "../../core/api.js" */
/** @import { Place } from "../../core/types.js" */
/** @import { AnswerProps, ViewProps } from "./types.js" */
import { same } from "../../core/arrays.js";
import { classes, useElement, useWindowEvent } from "../../core/hooks.js";
import { say, sayFor } from "../../core/settings.js";
import { html, useLayoutEffect, useMemo, useRef } from "../../vendor/preact.js";
import { Segments } from "../../widgets/controls.js";
import { Chips, Knobs, Modes } from "../../widgets/editing.js";
import { ModelAnswer, wantsGlosses } from "../../widgets/outcome.js";
import { Explained } from "../../widgets/terms.js";
import { Alignment } from "./alignment.js";
import { AllHeads } from "./all-heads.js";
import { HeadExamplesDrawer } from "./chat/head-examples.js";
import { SourcesDrawer } from "./chat/sources.js";
import { Compare } from "./compare.js";
import { textsOf } from "./explorer.js";
import { ExportMenu } from "./export-menu.js";
import { Hiding } from "./hiding.js";
import { Lens } from "./lens.js";
import { guideTo } from "./map-notes.js";
import { OneHead, useHead } from "./one-head.js";
import { Pruning } from "./pruning.js";
import { SentenceWords } from "./sentence-words.js";
import { SidePanel } from "./side-panel.js";
import { ViewOptions } from "./view-options.js";

/**
 * An edit may change the height of the answer. If it was made on the panels, the page scrolls by as much, so that they
 * stay under the finger.
 * @param {AnswerProps} props
 */
function usePanelsInPlace({ data, input }) {
  const panels = useElement();
  const pressed = useRef(false);
  const texts = useRef(textsOf(input));
  const top = () => panels.current?.querySelector(".one-head")?.getBoundingClientRect().top ?? 0;
  const before = useMemo(() => (pressed.current && same(texts.current, textsOf(input)) ? top() : Infinity), [data]);
  useLayoutEffect(() => {
    texts.current = textsOf(input);
    if (before < innerHeight) scrollBy(0, top() - before);
  }, [data]);
  /** @param {Event} event */
  const note = (event) => (pressed.current = event.composedPath().includes(panels.current));
  useWindowEvent("pointerdown", note);
  useWindowEvent("keydown", note);
  return panels;
}

/** @param {AnswerProps} props */
function Answer(props) {
  const { page, focus, pick, askWhy, outcome, traceable } = props;
  /** @param {number} step */
  function onStep(step) {
    Object.assign(page, { step, side: "steps" });
    askWhy({ step });
  }
  /** @param {Place} place */
  function onJump(place) {
    page.side = "change";
    pick(place);
  }
  return html`
    <div class="card sentence-card">
      <${SentenceWords} ...${props} />
      <${ModelAnswer} outcome=${outcome} page=${page} focus=${focus} traceable=${traceable} onStep=${onStep}
        onJump=${onJump} onLabel=${traceable && ((/** @type {string} */ answer) => askWhy({ answer }))} />
    </div>`;
}

/** @param {ViewProps} props */
export function AllControls(props) {
  const { scene, maps, title, details, ...answered } = props;
  const { store, page, pick, report, data, outcome, can } = answered;
  const { head, exact, waiting } = useHead(props);
  const panels = usePanelsInPlace(props);
  const kinds = Object.keys(data.kinds).map((name) => [name, sayFor(scene.model, `kind.${name}`)]);
  return html`
    <${Answer} ...${answered} />
    <div class="toolbar">
      <${Segments} name=${say("kind")} value=${scene.kind} options=${kinds} onChange=${(/** @type {Kind} */ kind) => pick({ kind })} />
      <${Modes} page=${page} />
      <${ViewOptions} ...${answered} kind=${scene.kind} />
      <${ExportMenu} handler="export" asked=${{ ...scene, glosses: wantsGlosses(page) }} caption=${[title, ...details]}
        words="export" report=${report} />
    </div>
    <p class="guide"><${Explained} text=${page.blocking ? say("guide.block") : guideTo(props)} names=${["token", "query", "key"]} /></p>
    <div ref=${panels} class=${classes("panels", waiting && "waiting")}>
      <div class="card left unprinted">
        <${AllHeads} ...${props} />
        <div class="editing">
          <${Knobs} store=${store} />
          <${Chips} store=${store} tokens=${outcome.tokens} hint=${say("edits.hint")} />
        </div>
      </div>
      <${OneHead} ...${props} head=${head} exact=${exact} waiting=${waiting} />
      <div class="card side">${head && html`<${SidePanel} ...${head} />`}</div>
    </div>
    ${can.sources && html`<${SourcesDrawer} ...${answered} />`}
    ${can.reads === "text" && html`<${HeadExamplesDrawer} ...${props} />`}
    ${can.logit_lens && html`<${Lens} ...${answered} />`}
    ${can.pruning && html`<${Pruning} ...${answered} />`}
    ${"cross" in data.kinds && !outcome.painting && html`<${Alignment} ...${answered} />`}
    ${can.hiding && html`<${Hiding} ...${props} />`}
    ${can.reads === "text" && head && html`<${Compare} ...${head} />`}
    <p class="note footnote unprinted">${say("explore.footnote")}</p>`;
}
