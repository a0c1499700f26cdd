/** Small hooks that many components need, and the joining of class names. */
/** @import { RefObject } from "../vendor/preact.js" */
import { useLayoutEffect, useRef, useState } from "../vendor/preact.js";
import { same } from "./arrays.js";

/** classes("tile", off && "off") @param {unknown[]} names */
export const classes = (...names) => names.filter(Boolean).join(" ");

/** A ref for an element. @template {Element} [Target=HTMLElement] @returns {RefObject<Target>} */
export const useElement = () => /** @type {RefObject<any>} */ (useRef(null));

/** A ref that always holds the last `value`, for listeners that are added once. @template Value @param {Value} value */
export function useLatest(value) {
  const latest = useRef(value);
  latest.current = value;
  return /** @type {{current: Value}} */ (latest);
}

/**
 * The earlier value for as long as the new one equals it, so that what depends on it is not worked out again.
 * @template Value @param {Value} value @param {(first: Value, second: Value) => boolean} [equal]
 */
export function useStable(value, equal = same) {
  const kept = /** @type {{current: Value}} */ (useRef(value));
  if (!equal(kept.current, value)) kept.current = value;
  return kept.current;
}

/**
 * Calls `act` once the page is drawn, if `value` differs from that of the last drawing. It is not called for the first.
 * @template Value @param {Value} value @param {(before: Value) => void} act
 */
export function useChange(value, act) {
  const before = /** @type {{current: Value}} */ (useRef(value));
  useLayoutEffect(() => {
    const was = before.current;
    before.current = value;
    if (!same(was, value)) act(was);
  });
}

/** The width of an element in pixels. While it is hidden, the last that it had, or 0. @param {RefObject<Element>} element */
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
