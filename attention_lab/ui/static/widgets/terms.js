/** Words that explain themselves where they stand, to a mouse, a finger or the keyboard. */
/** @import { Child } from "../core/types.js" */
import { clamped } from "../core/arrays.js";
import { fill, h } from "../core/dom.js";
import { say, settings } from "../core/settings.js";

/** @type {Map<string, string>} */
const MARKERS = new Map(Object.entries({ "<s>": "start", "</s>": "end", "[CLS]": "class", "[SEP]": "separator" }));
const GAP = 8;

const bubble = h(".term-bubble", { role: "status" });
/** What is being explained, and whether by a press, which outlasts the mouse. @type {{at: Element, held: boolean} | null} */
let open = null;

function close() {
  if (open?.at.ariaExpanded) open.at.ariaExpanded = "false";
  open = null;
  fill(bubble);
}

/** @param {string} name @param {Element} at */
function explain(name, at, held = true) {
  close();
  open = { at, held };
  if (at.ariaExpanded) at.ariaExpanded = "true";
  if (!bubble.isConnected) document.getElementById("lab")?.append(bubble);
  fill(bubble, h("b", say(`term.${name}.title`)), " ", say(`term.${name}`));
  const [word, { width, height }] = [at.getBoundingClientRect(), bubble.getBoundingClientRect()];
  const left = clamped((word.left + word.right - width) / 2, GAP, document.documentElement.clientWidth - width - GAP);
  const top = word.bottom + height + 2 * GAP > innerHeight ? word.top - height - GAP : word.bottom + GAP;
  Object.assign(bubble.style, { left: `${left}px`, top: `${top}px` });
}

document.addEventListener("pointerdown", (event) => open && !event.composedPath().includes(open.at) && close());
document.addEventListener("keydown", ({ key }) => key === "Escape" && close());
document.addEventListener("scroll", close, true);

/** A span, since a button can neither wrap nor, in older browsers, stand upright. @param {string} name @param {string} text */
export function term(name, text) {
  const element = h(
    `span.term.as-${name}`,
    { role: "button", tabIndex: 0, ariaExpanded: "false", dataset: { id: name } },
    text,
  );
  const press = () => (open?.at === element && open.held ? close() : explain(name, element));
  element.onclick = press;
  element.onblur = () => open?.at === element && close();
  element.onpointerenter = ({ pointerType }) => pointerType === "mouse" && !open && explain(name, element, false);
  element.onpointerleave = () => open?.at === element && !open.held && close();
  element.onkeydown = (event) => {
    if (event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    event.stopPropagation();
    press();
  };
  return element;
}

/** Every term of the glossary. */
export const termNames = () =>
  Object.keys(settings.messages).flatMap((key) => key.match(/^term\.(\w+)\.title$/)?.[1] ?? []);

/** @type {Map<string, RegExp>} */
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
 * `text`, in which the first mention of each of those terms, and of each special token, explains itself.
 * @param {string} text @returns {Child}
 */
export function explained(text, names = termNames()) {
  const pattern = patterns.get(names.join()) ?? patternFor(names);
  patterns.set(names.join(), pattern);
  const seen = new Set();
  const parts = [];
  let done = 0;
  for (const { 0: word, index, groups = {} } of text.matchAll(pattern)) {
    const name =
      MARKERS.get(word) ??
      Object.keys(groups)
        .find((group) => groups[group])
        ?.split("$")[0];
    if (!name || seen.has(name)) continue;
    seen.add(name);
    parts.push(text.slice(done, index), term(name, word));
    done = index + word.length;
  }
  return [...parts, text.slice(done)];
}

/**
 * For a special token's label that is drawn elsewhere. False if the label is no such token's.
 * @param {string} label @param {Element} at
 */
export function explainMarker(label, at) {
  const name = MARKERS.get(label);
  if (name) explain(name, at);
  return name !== undefined;
}
