/** Choosing words of a shaded text by mouse, touch or keyboard. */
/** @import { Span, Word } from "./words.js" */
import { clamped } from "../../core/arrays.js";
import { useRef, useState } from "../../vendor/preact.js";

/** @param {EventTarget | null} target */
export function wordAt(target) {
  const word = target instanceof HTMLElement ? target.dataset.word : undefined;
  return word === undefined ? null : Number(word);
}

/** The word above or below. @param {HTMLElement[]} elements @param {number} from @param {1 | -1} step */
function onNextLine(elements, from, step) {
  const start = elements[from].getBoundingClientRect();
  let at = from;
  while (elements[at + step] && Math.abs(elements[at].getBoundingClientRect().top - start.top) < start.height / 2)
    at += step;
  const { top } = elements[at].getBoundingClientRect();
  for (; elements[at + step]; at += step) {
    const [here, next] = [elements[at], elements[at + step]].map((each) => each.getBoundingClientRect());
    const reached = step > 0 ? here.right > start.left : here.left <= start.left;
    if (reached || Math.abs(next.top - top) > start.height / 2) break;
  }
  return at;
}

/**
 * Returns the span that is being dragged over, if any, and the properties for the element around the words.
 * A finger's drag scrolls, so with `extending` a tap does what Shift and a click do.
 * @param {object} options
 * @param {Word[]} options.words
 * @param {() => HTMLElement[]} options.elements
 * @param {Span | null} options.span
 * @param {boolean} options.extending
 * @param {number} options.least the first word that can be chosen
 * @param {(span: Span | null) => void} options.onSpan
 */
export function useChoosing({ words, elements, span, extending, least, onSpan }) {
  const [dragged, setDragged] = useState(/** @type {Span | null} */ (null));
  const ends = /** @type {{current: number[]}} */ (useRef([]));
  /** @returns {Span} */
  const between = () => [words[Math.min(...ends.current)].first, words[Math.max(...ends.current)].end];

  /** The word that stays and the word that moves. A span that was chosen elsewhere moves at its end. */
  function endsNow() {
    const own =
      span && ends.current.length && ends.current.every((at) => words[at]) && String(between()) === String(span);
    const found = span?.map((token, last) => words.findLastIndex(({ first }) => first <= token - last));
    return own ? ends.current : found;
  }

  /** @param {number} word @param {boolean} extend */
  function moveTo(word, extend) {
    const to = clamped(word, least, words.length - 1);
    ends.current = [(extend ? endsNow()?.[0] : undefined) ?? to, to];
  }

  /** @param {PointerEvent} event */
  function onPointerDown({ target, pointerType, button, shiftKey }) {
    const word = wordAt(target);
    if (word === null || word < least || pointerType !== "mouse" || button !== 0) return;
    moveTo(word, shiftKey || extending);
    setDragged(between());
    function release() {
      setDragged(null);
      onSpan(between());
    }
    addEventListener("pointerup", release, { once: true });
  }

  /** @param {PointerEvent} event */
  function onPointerMove({ target }) {
    const word = wordAt(target);
    if (!dragged || word === null || word === ends.current[1]) return;
    ends.current = [ends.current[0], Math.max(word, least)];
    setDragged(between());
  }

  /** A tap. A finger that scrolls is cancelled, and never comes up. @param {PointerEvent} event */
  function onPointerUp({ target, pointerType }) {
    const word = wordAt(target);
    if (word === null || word < least || pointerType === "mouse") return;
    moveTo(word, extending);
    onSpan(between());
  }

  /** @param {KeyboardEvent} event */
  function onKeyDown(event) {
    const from = endsNow()?.[1];
    /** @type {Record<string, (from: number) => number>} */
    const moves = {
      ArrowLeft: (at) => at - 1,
      ArrowRight: (at) => at + 1,
      ArrowUp: (at) => onNextLine(elements(), at, -1),
      ArrowDown: (at) => onNextLine(elements(), at, 1),
      Home: () => 0,
      End: () => words.length,
    };
    if (event.key === "Escape") return onSpan(null);
    if (!(event.key in moves) || event.altKey || event.metaKey) return;
    event.preventDefault();
    moveTo(
      from === undefined ? words.findIndex(({ part }) => part === "reply") : moves[event.key](from),
      event.shiftKey,
    );
    elements()[ends.current[1]].scrollIntoView({ block: "nearest" });
    onSpan(between());
  }

  return { dragged, listeners: { onPointerDown, onPointerMove, onPointerUp, onKeyDown } };
}
