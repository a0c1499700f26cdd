/** Words that explain themselves where they stand, to a mouse, a finger or the keyboard. */
/** @import { ComponentChildren } from "../vendor/preact.js" */
import { clamped } from "../core/arrays.js";
import { useElement } from "../core/hooks.js";
import { say, settings } from "../core/settings.js";
import { html, render, useMemo } from "../vendor/preact.js";

/** @type {Map<string, string>} */
const MARKERS = new Map(Object.entries({ "<s>": "start", "</s>": "end", "[CLS]": "class", "[SEP]": "separator" }));
const GAP = 8;

const bubble = Object.assign(document.createElement("div"), { className: "term-bubble", role: "status" });
/** What is being explained, and whether by a press, which outlasts the mouse. @type {{at: Element, held: boolean} | null} */
let open = null;

function close() {
  if (!open) return;
  if (open.at.ariaExpanded) open.at.ariaExpanded = "false";
  open = null;
  render(null, bubble);
}

/** @param {{name: string}} props */
const Definition = ({ name }) => html`<b class="as-${name}">${say(`term.${name}.title`)}</b> ${say(`term.${name}`)}`;

/** @param {string} name @param {Element} at */
function explain(name, at, held = true) {
  close();
  open = { at, held };
  if (at.ariaExpanded) at.ariaExpanded = "true";
  if (!bubble.isConnected) document.getElementById("lab")?.append(bubble);
  render(html`<${Definition} name=${name} />`, bubble);
  const word = at.getBoundingClientRect();
  const { width, height } = bubble.getBoundingClientRect();
  const left = clamped((word.left + word.right - width) / 2, GAP, document.documentElement.clientWidth - width - GAP);
  const top = word.bottom + height + 2 * GAP > innerHeight ? word.top - height - GAP : word.bottom + GAP;
  Object.assign(bubble.style, { left: `${left}px`, top: `${top}px` });
}

document.addEventListener("pointerdown", (event) => open && !event.composedPath().includes(open.at) && close());
document.addEventListener("keydown", ({ key }) => key === "Escape" && close());
document.addEventListener("scroll", close, true);

/** A span, since a button can neither wrap nor, in older browsers, stand upright. @param {{name: string, children: ComponentChildren}} props */
export function Term({ name, children }) {
  const element = useElement();
  const isOpen = () => open?.at === element.current;
  /** @param {Event} event */
  function press(event) {
    // A term may stand inside a label or a summary, which must not act too.
    event.preventDefault();
    event.stopPropagation();
    if (isOpen() && open?.held) close();
    else explain(name, element.current);
  }
  /** @param {PointerEvent} event */
  const hover = ({ pointerType }) => pointerType === "mouse" && !open && explain(name, element.current, false);
  return html`
    <span ref=${element} class="term as-${name}" data-id=${name} role="button" tabindex="0" aria-expanded="false"
      onClick=${press} onKeyDown=${(/** @type {KeyboardEvent} */ event) => ["Enter", " "].includes(event.key) && press(event)}
      onBlur=${() => isOpen() && close()} onPointerEnter=${hover} onPointerLeave=${() => isOpen() && !open?.held && close()}>
      ${children}
    </span>`;
}

const termNames = () => Object.keys(settings.messages).flatMap((key) => key.match(/^term\.(\w+)\.title$/)?.[1] ?? []);

/** By language and terms. @type {Map<string, RegExp>} */
const patterns = new Map();

/**
 * Finds terms in a text, each as a group of its own name. The locales list a term's forms with "|" between them, and
 * "*" for any ending. Longer forms are tried first, so "key-value cache" is not taken for "key".
 * @param {string[]} names
 */
function patternFor(names) {
  const forms = names.flatMap(
    (name) => settings.messages[`term.${name}.forms`]?.split("|").map((form) => [name, form]) ?? [],
  );
  forms.sort((first, second) => second[1].length - first[1].length);
  const words = forms.map(([name, form], at) => `(?<${name}$${at}>${form.replaceAll("*", "\\p{L}*")})(?!\\p{L})`);
  // The last choice steps over any other word, so that no term is found inside one.
  return new RegExp([...words, "</?s>|\\[CLS\\]|\\[SEP\\]|\\p{L}+|[^]"].join("|"), "giu");
}

/**
 * Cuts a text at the first mention of each term.
 * @param {string} text @param {string[]} [names] @returns {{words: string, name?: string}[]}
 */
function stretchesOf(text, names) {
  const id = `${settings.language} ${names}`;
  const pattern = patterns.get(id) ?? patternFor(names ?? termNames());
  patterns.set(id, pattern);
  /** @type {ReturnType<typeof stretchesOf>} */
  const stretches = [];
  let done = 0;
  for (const { 0: words, index, groups = {} } of text.matchAll(pattern)) {
    const group = Object.keys(groups).find((each) => groups[each]);
    const name = MARKERS.get(words) ?? group?.split("$")[0];
    if (!name || stretches.some((each) => each.name === name)) continue;
    stretches.push({ words: text.slice(done, index) }, { words, name });
    done = index + words.length;
  }
  return [...stretches, { words: text.slice(done) }];
}

/**
 * `text`, in which the first mention of each term and of each special token explains itself.
 * @param {{text: string, names?: string[]}} props `names` narrows the terms to those
 */
export const Explained = ({ text, names }) =>
  useMemo(() => stretchesOf(text, names), [text, String(names)]).map(({ words, name }) =>
    name ? html`<${Term} key=${name} name=${name}>${words}<//>` : words,
  );

/** Every term, in the order of the alphabet. */
export function Glossary() {
  /** @param {string} name */
  const title = (name) => say(`term.${name}.title`);
  const names = termNames().toSorted((first, second) => title(first).localeCompare(title(second), settings.language));
  return html`<ul class="glossary-list">${names.map((name) => html`<li><${Definition} name=${name} /></li>`)}</ul>`;
}

/**
 * Explains a special token's label that is drawn elsewhere. Returns false if the label is no such token's.
 * @param {string} label @param {Element} at
 */
export function explainMarker(label, at) {
  const name = MARKERS.get(label);
  if (name) explain(name, at);
  return name !== undefined;
}
