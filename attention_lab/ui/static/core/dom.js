/** Building elements. Text only ever enters the page as a text node, so users' text stays text. */

/**
 * h("button.chip", {onclick, title}, "text", child). Properties are optional; null and false children are skipped.
 * @returns {HTMLElement}
 */
export function h(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag || "div");
  element.classList.add(...classes.filter(Boolean));
  const properties = rest[0]?.constructor === Object ? rest.shift() : {};
  for (const [name, value] of Object.entries(properties)) {
    if (value === undefined) continue;
    if (name === "style") Object.entries(value).forEach(([key, setting]) => element.style.setProperty(key, setting));
    else if (name === "dataset") Object.assign(element.dataset, value);
    else element[name] = value;
  }
  return fill(element, rest);
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child != null && child !== false));
  return element;
}

/** `fill`, for a part that holds buttons: focus goes back to the one with the same `data-id`. */
export function refill(element, ...children) {
  const focused = element.contains(document.activeElement) ? document.activeElement.dataset.id : undefined;
  fill(element, children);
  if (focused) element.querySelector(`[data-id="${CSS.escape(focused)}"]`)?.focus({ preventScroll: true });
}

export const range = (count) => Array.from({ length: count }, (_, index) => index);

/** Calls `redraw` when the width changes, as it does when a hidden tab is shown. */
export function onResize(element, redraw) {
  let width = 0;
  new ResizeObserver(() => {
    if (element.clientWidth === width) return;
    width = element.clientWidth;
    if (width) requestAnimationFrame(redraw);
  }).observe(element);
}
