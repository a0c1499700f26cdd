/** Words that explain themselves where they stand, to a mouse, a finger or the keyboard. */
/** @import { Child } from "../core/types.js" */
import { clamped } from "../core/arrays.js";
import { fill, h } from "../core/dom.js";
import { say } from "../core/settings.js";

/** The locales have, for each, its explanation and the forms that it takes in a text. */
const TERMS = ["head", "layer", "query", "key", "token", "encoder", "decoder", "cross"];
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

/** @param {string} word @param {string[]} names */
const nameOf = (word, names) =>
  MARKERS.get(word) ?? names.find((name) => say(`term.${name}.forms`).split(" ").includes(word.toLowerCase()));

/**
 * `text`, in which the first mention of each of those terms, and of each special token, explains itself.
 * @param {string} text @returns {Child}
 */
export function explained(text, names = TERMS) {
  const seen = new Set();
  return text.split(/(<\/?s>|\[CLS\]|\[SEP\]|\p{L}+)/u).map((part) => {
    const name = nameOf(part, names);
    if (!name || seen.has(name)) return part;
    seen.add(name);
    return term(name, part);
  });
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
