/** Building elements. Text only ever enters the page as a text node, so users' text stays text. */
/** @import { Child, ElementOf, Properties, View } from "./types.js" */
import { html, useLayoutEffect, useRef } from "../vendor/preact.js";

/** @param {unknown} first @returns {first is Child} */
const isChild = (first) => first?.constructor !== Object || "element" in /** @type {object} */ (first);

/**
 * h("button.chip", {onclick, title}, "text", child). Properties are optional. A view stands for its element, and null
 * and false children are skipped.
 * @template {string} Selector
 * @param {Selector} selector @param {Properties<ElementOf<Selector>> | Child} [first] @param {Child[]} children
 */
export function h(selector, first, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = /** @type {ElementOf<Selector>} */ (document.createElement(tag || "div"));
  element.classList.add(...classes.filter(Boolean));
  if (isChild(first)) return fill(element, first, children);
  const { style = {}, dataset = {}, ...properties } = first;
  for (const [name, value] of Object.entries(style)) element.style.setProperty(name, String(value));
  Object.assign(element.dataset, dataset);
  return fill(Object.assign(element, properties), children);
}

/** @param {Child} child @returns {(Node | string)[]} */
function nodesOf(child) {
  if (Array.isArray(child)) return child.flatMap(nodesOf);
  if (!child) return [];
  return [typeof child === "string" || child instanceof Node ? child : child.element];
}

/** @template {Element} Parent @param {Parent} element @param {Child[]} children */
export function fill(element, ...children) {
  element.replaceChildren(...nodesOf(children));
  return element;
}

/**
 * `fill`, for a part that holds buttons: focus goes back to the one with the same `data-id`.
 * @param {HTMLElement} element @param {Child[]} children
 */
export function refill(element, ...children) {
  const focused = element.contains(document.activeElement) && document.activeElement?.getAttribute("data-id");
  fill(element, children);
  const again = focused && element.querySelector(`[data-id="${CSS.escape(focused)}"]`);
  if (again instanceof HTMLElement) again.focus({ preventScroll: true });
}

/** @param {boolean} visible @param {(HTMLElement | View)[]} parts */
export function showIf(visible, ...parts) {
  for (const part of parts) ("element" in part ? part.element : part).hidden = !visible;
}

/**
 * Calls `redraw` when the width changes, as it does when a hidden tab is shown.
 * @param {HTMLElement} element @param {() => void} redraw
 */
export function onResize(element, redraw) {
  let width = 0;
  new ResizeObserver(() => {
    if (element.clientWidth === width) return;
    width = element.clientWidth;
    if (width) requestAnimationFrame(redraw);
  }).observe(element);
}

/**
 * Scrolls by as much as `draw` moves `element`, so that it stays under the finger.
 * @param {HTMLElement} element @param {() => void} draw
 */
export function keepInPlace(element, draw) {
  const before = element.getBoundingClientRect().top;
  draw();
  if (before < innerHeight) scrollBy(0, element.getBoundingClientRect().top - before);
}

/** Stands in a component for an element that was built with `h`. @param {{of: View | HTMLElement}} props */
export function Old({ of }) {
  const marker = useRef(/** @type {HTMLElement | null} */ (null));
  useLayoutEffect(() => {
    const element = "element" in of ? of.element : of;
    marker.current?.before(element);
    return () => element.remove();
  }, [of]);
  return html`<template ref=${marker} />`;
}
