/** Small hooks that many components need, and the joining of class names. */
/** @import { RefObject } from "../vendor/preact.js" */
import { useLayoutEffect, useRef, useState } from "../vendor/preact.js";
import { same } from "./arrays.js";

/** classes("tile", off && "off") @param {unknown[]} names */
export const classes = (...names) => names.filter(Boolean).join(" ");

/** Returns a ref for an element. @template {Element} [Target=HTMLElement] @returns {RefObject<Target>} */
export const useElement = () => /** @type {RefObject<any>} */ (useRef(null));

/** Returns a ref that always holds the last `value`, for listeners that are added once. @template Value @param {Value} value */
export function useLatest(value) {
  const latest = useRef(value);
  latest.current = value;
  return latest;
}

/** Returns `value` if it is `fit`, and otherwise the last one that was. @template Value @param {Value} value @param {unknown} fit */
export function useLastFit(value, fit) {
  const kept = useRef(value);
  if (fit) kept.current = value;
  return kept.current;
}

/**
 * Returns the earlier value for as long as the new one equals it, so that what depends on it is not worked out again.
 * @template Value @param {Value} value @param {(first: Value, second: Value) => boolean} [equal]
 */
export function useStable(value, equal = same) {
  const kept = useRef(value);
  if (!equal(kept.current, value)) kept.current = value;
  return kept.current;
}

/**
 * Calls `act` once the page is drawn, if `value` differs from that of the last drawing. It is not called for the first.
 * @template Value @param {Value} value @param {(before: Value) => void} act
 */
export function useChange(value, act) {
  const before = useRef(value);
  useLayoutEffect(() => {
    const was = before.current;
    before.current = value;
    if (!same(was, value)) act(was);
  });
}

/** Listens to the whole window for as long as the component lasts. @param {string} type @param {(event: any) => void} listener */
export function useWindowEvent(type, listener) {
  const latest = useLatest(listener);
  useLayoutEffect(() => {
    const gone = new AbortController();
    addEventListener(type, (event) => latest.current(event), { capture: true, signal: gone.signal });
    return () => gone.abort();
  }, []);
}

/** Returns the width of an element in pixels. While it is hidden, the last that it had, or 0. @param {RefObject<Element>} element */
export function useWidth(element) {
  const [width, setWidth] = useState(0);
  useLayoutEffect(() => {
    const measure = () => element.current?.clientWidth && setWidth(element.current.clientWidth);
    // Drawing inside the observer's own call would change sizes that it has just reported.
    const observer = new ResizeObserver(() => requestAnimationFrame(measure));
    observer.observe(element.current);
    measure();
    return () => observer.disconnect();
  }, []);
  return width;
}
