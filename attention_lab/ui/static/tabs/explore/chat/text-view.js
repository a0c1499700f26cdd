/** Explore for a conversation or a long text: the text itself, shaded, and one further view beside it. */
/** @import { TextRun } from "../../../core/api.js" */
/** @import { Reply } from "../../../core/types.js" */
/** @import { Explorer, Input, TextChoice, TextProps } from "../types.js" */
import { at } from "../../../core/arrays.js";
import { useAnswer } from "../../../core/asking.js";
import { sceneLines } from "../../../core/captions.js";
import { grouping, isolated, percent } from "../../../core/format.js";
import { useChange } from "../../../core/hooks.js";
import { isOff } from "../../../core/matrices.js";
import { say } from "../../../core/settings.js";
import { html, useMemo, useState } from "../../../vendor/preact.js";
import { Button, named, Segments } from "../../../widgets/controls.js";
import { Chips, Knobs } from "../../../widgets/editing.js";
import { Legend, ShadedText } from "../../../widgets/text/shaded-text.js";
import { headsName, quoted, shadesOf, spanOr, tokensIn } from "../../../widgets/text/words.js";
import { marked, WhyOld } from "../../../widgets/why-old.js";
import { ExportMenu } from "../export-menu.js";
import { NextMessage } from "./conversation.js";
import { HeadExamples, useHeadExamples } from "./head-examples.js";
import { HeadGrid, HeadSelects } from "./head-grid.js";
import { Removed } from "./removing.js";
import { Sources } from "./sources.js";
import { forOneHead, TextCell } from "./text-cell.js";
import { TextMap } from "./text-map.js";
import { BeingWritten, isWriting } from "./writing.js";

/** @type {TextChoice} */
const OPENING = { layer: null, head: null, span: null, source: null, side: "heads", zoom: null };
const RIVALS = 3;

/** A link may name a head that the model lacks. @param {Explorer["page"]} page @param {TextRun} run @returns {TextChoice} */
function choiceOn(page, { on }) {
  const choice = { ...OPENING, ...page.text };
  const exists = choice.layer !== null && on[choice.layer]?.[choice.head ?? 0] !== undefined;
  return exists ? choice : { ...choice, layer: null, head: null };
}

/** Places in one text mean nothing in the next. Those in the text outlive a new reply. @param {TextProps} props */
function useFreshPlaces({ page, run, choice, choose }) {
  const [text, reply] = useMemo(() => [run.tokens.slice(0, run.written).join(""), run.reply], [run]);
  useChange([text, reply], ([textBefore]) => {
    const sameText = text === textBefore;
    const span = sameText && choice.span && choice.span[1] <= run.written ? choice.span : null;
    choose({ span, source: sameText ? choice.source : null, zoom: null });
    page.cell = null;
  });
}

/** @param {TextProps} props */
function Heads({ switchHeads, run, choice, choose, shares }) {
  const { layer, head, source } = choice;
  const about = source ? say("text.grid.source", { source: isolated(quoted(run, source)) }) : say("text.grid");
  const power =
    layer !== null &&
    html`<${Button} class="small accent" onClick=${() => switchHeads(run, { kind: "decoder", layer, head })}>
      ${say(isOff(run, { layer, head }) ? "text.switch_on" : "text.switch_off", { heads: headsName(choice) })}
    <//>`;
  return html`
    <p class="note">
      ${about} ${source && html`<${Button} class="textual" onClick=${() => choose({ source: null })}>${say("text.grid.whole")}<//>`}
    </p>
    ${shares && html`<${HeadGrid} on=${run.on} heads=${choice} shares=${shares} onPick=${choose} />`}
    ${power && html`<div class="row">${power}</div>`}`;
}

/** A view with a bar of progress needs to be told only of a failure. @param {Reply} reply @param {string} name @param {unknown} view */
const streamed = (reply, name, view) =>
  html`<div ...${marked(reply, name)}>${reply.failure && html`<${WhyOld} reply=${reply} />`}${view}</div>`;

/** @param {TextProps} props */
function SourcesSide({ store, question, choice, choose }) {
  const reply = useAnswer("ranked_sources", question);
  const onShow = (/** @type {TextChoice["source"]} */ source) => choose({ source });
  return streamed(
    reply,
    "sources",
    html`<${Sources} store=${store} reply=${reply} shown=${choice.source} onShow=${onShow} />`,
  );
}

/** @param {TextProps} props */
function ExamplesSide({ question, choice: { layer, head } }) {
  const reply = useHeadExamples(question.model, layer !== null && { kind: "decoder", layer, head });
  return streamed(reply, "strongest", html`<${HeadExamples} reply=${reply} />`);
}

const SIDES = {
  heads: Heads,
  sources: SourcesSide,
  map: TextMap,
  inside: forOneHead(TextCell),
  examples: forOneHead(ExamplesSide),
};

/** What can be done with the chosen words. @param {TextProps & {extending: boolean, onExtend: (on: boolean) => void}} props */
function Chosen({ hide, question, run, choice, choose, extending, onExtend }) {
  if (!choice.span) return html`<p class="note chosen-words unprinted">${say("text.hint")}</p>`;
  const span = spanOr(run, choice.span);
  const hidden = new Set(question.intervention.hidden.map(({ position }) => position));
  const tokens = tokensIn(span);
  const hiding = html`
    <${Button} class="small accent" onClick=${() => hide("decoder", tokens)}>
      ${say(tokens.every((token) => hidden.has(token)) ? "text.unhide" : "text.hide")}
    <//>`;
  const rivals = run.steps[span[0] - run.written]?.candidates.slice(0, RIVALS);
  return html`
    <div class="row chosen-words unprinted">
      ${span[1] <= run.written && hiding}
      <${Button} class="small" aria-expanded=${extending} onClick=${() => onExtend(!extending)}>${say(extending ? "text.extending" : "text.extend")}<//>
      <${Button} class="small" onClick=${() => choose({ span: null })}>${say("text.whole_reply")}<//>
      ${rivals && html`<span class="note">${say("text.likeliest")} ${rivals.map(([label, p]) => `${isolated(label)} ${percent(p)}`).join(" · ")}</span>`}
    </div>`;
}

/** @param {Explorer & {question: Input, run: TextRun}} given */
export function TextView(given) {
  const { store, page, report, changeView, question, run } = given;
  const [extending, setExtending] = useState(false);
  const choice = choiceOn(page, run);
  const tokens = { source: run.labels, target: run.labels };
  /** @param {Partial<TextChoice>} fields */
  const choose = (fields) => (page.text = { ...choiceOn(page, run), ...fields });
  const details = sceneLines(question, tokens);
  const props = { ...given, choice, choose, details };
  useFreshPlaces(props);

  const heads = { layer: choice.layer, head: choice.head };
  const reply = useAnswer("shading", question, { heads, span: choice.span, towards: choice.source });
  // The shading of another text, or of this one before an edit, must not be laid over these words.
  const fits =
    reply.question && Object.entries(question).every(([name, value]) => Reflect.get(reply.question, name) === value);
  const shaded = fits ? reply : null;
  const span = spanOr(run, shaded?.question.span ?? null);
  const shades = useMemo(() => shaded && shadesOf(run, at(shaded.answer.weights), span), [run, shaded?.answer]);

  /** @param {TextChoice["span"]} chosen */
  function onSpan(chosen) {
    setExtending(false);
    page.cell = null;
    choose({ span: chosen });
  }
  const writing = isWriting(store) && html`<${BeingWritten} store=${store} />`;
  const count = say("text.count", { text: grouping(run.written), reply: run.tokens.length - run.written });
  const cut = question.chat && !run.ended && say("text.cut");
  return html`
    <div class="text-panels">
      <div ...${marked(reply, "card text-card")}>
        <div class="heading">
          <span class="note drawn">${count} ${cut}</span>
          <${HeadSelects} on=${run.on} heads=${heads} onPick=${choose} />
          ${run.has_maps && html`<${Button} class="small" onClick=${() => changeView({ as_text: false })}>${say("text.as_maps")}<//>`}
          <${ExportMenu} handler="export_text" asked=${{ ...question, heads }} caption=${[headsName(heads), ...details]} words="text.export" report=${report} />
        </div>
        <${ShadedText} run=${run} shades=${shades} span=${choice.span} onSpan=${onSpan} source=${choice.source}
          hidden=${question.intervention.hidden.map(({ position }) => position)} extending=${extending}>${writing}<//>
        ${run.before !== null && html`<p class="before-edits drawn">${run.before === run.reply ? say("text.same") : html`${say("text.before")} <del>${run.before}</del>`}</p>`}
        <${Removed} store=${store} />
        ${reply.failure && html`<${WhyOld} reply=${reply} />`}
        ${shaded && html`<${Legend} run=${run} shades=${shades} span=${span} heads=${shaded.question.heads} />`}
        <${Chosen} ...${props} extending=${extending} onExtend=${setExtending} />
        ${run.notices.map((notice) => html`<p class="notice">${notice}</p>`)}
        ${question.chat && html`<${NextMessage} store=${store} question=${question} run=${run} />`}
      </div>
      <div class="card text-side">
        <${Segments} name=${say("side")} value=${choice.side} options=${named("text.side", Object.keys(SIDES))}
          onChange=${(/** @type {TextChoice["side"]} */ side) => choose({ side })} />
        <div class="side-view"><${SIDES[choice.side]} ...${props} shares=${shaded?.answer.heads} /></div>
      </div>
    </div>
    <div class="card text-edits unprinted">
      <${Chips} store=${store} tokens=${tokens} hint=${say("text.edits_hint")} />${!page.calm && html`<${Knobs} store=${store} />`}
    </div>
    ${!page.calm && html`<p class="note footnote unprinted">${say(run.has_maps ? "text.others" : "text.no_others")}</p>`}`;
}
