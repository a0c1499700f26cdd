/** A GPT's text with its line breaks, and its reply under it, shaded by what the chosen words read. */
/** @import { TextRun } from "../../core/api.js" */
/** @import { ComponentChildren } from "../../vendor/preact.js" */
/** @import { Heads, Shades, Span, Word } from "./words.js" */
import { range } from "../../core/arrays.js";
import { isolated, weightText } from "../../core/format.js";
import { classes, useElement } from "../../core/hooks.js";
import { UNIT } from "../../core/matrices.js";
import { say } from "../../core/settings.js";
import { swatch, theme } from "../../core/theme.js";
import { html, useLayoutEffect, useMemo } from "../../vendor/preact.js";
import { Explained } from "../terms.js";
import { useChoosing, wordAt } from "./choosing.js";
import { headsName, isIn, PARTS, quoted, wordsOf } from "./words.js";

const LEVELS = 16;
const MOST_READ = 4;

/** The reply reads itself so strongly that it would be one block of colour. @param {Word} word @param {Shades} shades */
const isShaded = ({ part }, { wholeReply }) => part !== "sink" && !(wholeReply && part === "reply");

/** The space before a word is not shaded. @param {Word} word @param {number} index @param {Word[]} words */
function wordOf({ text, special, part }, index, words) {
  const [, space, shown, after] = /** @type {string[]} */ (text.match(/^( *)(.*?)(\n[\n ]*)?$/s));
  const content = shown + (after?.replaceAll(/\n */g, "↵") ?? "") || "␣";
  const blank = text === "\n" && words[index - 1]?.text.endsWith("\n");
  const style = classes(special && "template", part === "sink" && "sink", !shown && "break", blank && "blank");
  return [shown && space, html`<span data-word=${index} class=${style}>${content}</span>`, !blank && after];
}

/** Scrolls the text, and not the page, until that token is in sight. @param {HTMLElement} root @param {TextRun} run @param {number} token */
export function reveal(root, run, token) {
  const word = root.querySelector(`[data-word="${run.words.findLastIndex((first) => first <= token)}"]`);
  const pane = word?.closest(".pane");
  if (!word || !pane) return;
  const inner = word.getBoundingClientRect();
  const outer = pane.getBoundingClientRect();
  if (inner.top < outer.top || inner.bottom > outer.bottom) pane.scrollTop += inner.top - outer.top - outer.height / 2;
}

/**
 * Thousands of words are drawn once, and a click then changes only those whose shade or mark differs.
 * @param {object} props
 * @param {TextRun} props.run
 * @param {Shades | null} props.shades
 * @param {Span | null} props.span the tokens that are chosen
 * @param {(span: Span | null) => void} props.onSpan
 * @param {Span | null} [props.source] tokens to underline
 * @param {number[]} [props.hidden] tokens that the model cannot read
 * @param {boolean} [props.extending] whether the next word that is tapped extends the span
 * @param {boolean} [props.replyOnly] whether only words of the reply can be chosen
 * @param {ComponentChildren} [props.children] what stands in for the reply
 */
export function ShadedText({ run, shades, span, onSpan, source = null, hidden = [], extending, replyOnly, children }) {
  const root = useElement();
  const words = wordsOf(run);
  const replied = run.words.indexOf(run.written);
  const drawn = useMemo(() => {
    const all = words.map(wordOf);
    const [text, reply] = [all.slice(0, replied), all.slice(replied)].map(
      (some) => html`<p key=${{}} dir="auto">${some}</p>`,
    );
    return { text, reply, looks: /** @type {string[]} */ ([]) };
  }, [run]);
  const elements = () => /** @type {HTMLElement[]} */ ([...root.current.querySelectorAll("[data-word]")]);
  const least = replyOnly ? replied : 0;
  const { dragged, listeners } = useChoosing({ words, elements, span, extending: Boolean(extending), least, onSpan });
  const colours = useMemo(() => range(LEVELS + 1).map((level) => level && swatch(UNIT, level / LEVELS)), [theme()]);

  useLayoutEffect(() => {
    const unread = new Set(hidden);
    for (const [index, element] of elements().entries()) {
      const word = words[index];
      const share = shades && isShaded(word, shades) ? Math.min(1, shades.values[index] / shades.high) : 0;
      const colour = colours[Math.round(LEVELS * share)] || { background: "", color: "" };
      const marks = classes(
        isIn(word, dragged ?? span) && "chosen",
        isIn(word, source) && "source",
        (unread.has(word.first) || unread.has(word.end - 1)) && "unread",
      );
      if (drawn.looks[index] === colour.background + marks) continue;
      drawn.looks[index] = colour.background + marks;
      Object.assign(element.style, colour);
      element.dataset.marks = marks;
    }
  }, [drawn, shades, colours, String(dragged ?? span), String(source), String(hidden)]);
  useLayoutEffect(() => {
    const most = shades && words[shades.ranked[0]];
    if (most && !source && (!span || span[0] >= run.written)) reveal(root.current, run, most.first);
  }, [shades]);
  useLayoutEffect(() => void (source && reveal(root.current, run, source[0])), [String(source)]);

  /** @param {PointerEvent & {target: HTMLElement}} event */
  function tellWeight({ target }) {
    const word = wordAt(target);
    if (word !== null) target.title = shades ? say("text.weight", { weight: weightText(shades.values[word]) }) : "";
  }
  return html`
    <div ref=${root} class="shaded-text">
      <div class="panes" tabindex="0" role="group" aria-label=${say("text.keys")} onPointerOver=${tellWeight} ...${listeners}>
        <div class="pane given drawn">${drawn.text}</div>
        <div class="pane reply drawn" hidden=${Boolean(children)}><h3>${say("text.reply")}</h3>${drawn.reply}</div>
      </div>
      ${children}
    </div>`;
}

/**
 * What the shading is of, the words that get most, its scale, and where the rest of the weight went.
 * @param {{run: TextRun, shades: Shades, span: Span, heads: Heads}} props
 */
export function Legend({ run, shades: { ranked, values, shares, high, wholeReply }, span, heads }) {
  const element = useElement();
  const words = wordsOf(run);
  const reader = wholeReply ? "reply" : span[0] >= run.written ? "written" : "given";
  /** @param {number} index */
  function mostRead(index) {
    const { first, end } = words[index];
    const show = () => reveal(element.current.parentElement ?? element.current, run, first);
    return html`<button type="button" onClick=${show}><bdi>${quoted(run, [first, end])}</bdi> ${weightText(values[index])}</button>`;
  }
  const sinks = [...new Set(run.sinks.map((token) => isolated(quoted(run, [token, token + 1]))))].join(", ");
  /** @param {string} part @param {number} index */
  const share = (part, index) =>
    shares[index] > 0 &&
    html`<li data-part=${part}><${Explained} text=${say(`text.part.${part === "reply" && wholeReply ? "whole" : part}`, { sinks })} /> <b>${weightText(shares[index])}</b></li>`;
  return html`
    <div ref=${element} class="text-legend drawn">
      <p class="most-read" aria-live="polite">
        <span>${say(`text.reads.${reader}`, { words: isolated(quoted(run, span)), heads: headsName(heads) })}</span>
        ${ranked.length ? ranked.slice(0, MOST_READ).map(mostRead) : say("text.reads.nothing")}
      </p>
      <ul class="parts-read note">${PARTS.map(share)}</ul>
      <p class="scale note" title=${say("text.scale")}>
        0<i style=${{ background: `linear-gradient(to right, ${theme().sequential})` }} />≥ ${weightText(high)}
      </p>
    </div>`;
}
