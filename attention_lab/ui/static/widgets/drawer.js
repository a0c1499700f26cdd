/** A section that asks Python for nothing until it is opened. */
/** @import { Inquiry } from "../core/inquiry.js" */
/** @import { Child, Page } from "../core/types.js" */
/** @import { Reply } from "../core/types.js" */
/** @import { ComponentChildren } from "../vendor/preact.js" */

import { h, showIf } from "../core/dom.js";
import { useElement } from "../core/hooks.js";
import { say } from "../core/settings.js";
import { html, useLayoutEffect, useRef } from "../vendor/preact.js";
import { marked, WhyOld, whyOld } from "./why-old.js";

/**
 * @template {object} Asked @template Data
 * @param {NonNullable<Page["drawers"]>[number]} name @param {Page} page @param {Inquiry<Asked, Data>} inquiry
 * @param {Child} content
 */
export function drawer(name, page, inquiry, content) {
  const subject = name === "hide" ? "hiding" : name;
  const summary = h("summary", h("h3", say(`${subject}.title`)), h("span", say(`${subject}.teaser`)));
  const element = h(`details.card.drawer.${subject}`, { hidden: true, open: Boolean(page.drawers?.includes(name)) });
  element.append(summary, h(".drawer-body", whyOld(element, inquiry), content));
  /** One that has just been opened may be below the fold. */
  let revealing = page.drawers?.[0] === name;

  /**
   * Sets what it asks while it is open. Null hides it, for a model that it does not apply to.
   * @param {Partial<Asked> | null} fields
   */
  function update(fields) {
    showIf(fields !== null, element);
    if (fields && element.open) return inquiry.ask(fields);
    if (fields) inquiry.draft(fields);
    inquiry.withdraw();
  }

  summary.addEventListener("click", () => {
    const others = (page.drawers ?? []).filter((each) => each !== name);
    revealing = !element.open;
    page.drawers = revealing ? [...others, name] : others;
  });
  element.addEventListener("toggle", () => element.hidden || update({}));
  inquiry.watch(() => {
    if (!revealing || inquiry.state !== "current" || !element.open) return;
    revealing = false;
    element.scrollIntoView({ block: "nearest" });
  });
  return { element, update };
}

// COMPONENTS

/** @typedef {NonNullable<Page["drawers"]>[number]} DrawerName */

/** @param {Page} page @param {DrawerName} name */
export const isOpen = (page, name) => Boolean(page.drawers?.includes(name));

/** @param {{name: DrawerName, page: Page, reply: Reply, children: ComponentChildren}} props */
export function Drawer({ name, page, reply, children }) {
  const [element, open, subject] = [useElement(), isOpen(page, name), name === "hide" ? "hiding" : name];
  /** One that has just been opened may be below the fold. */
  const revealing = useRef(page.drawers?.[0] === name);
  useLayoutEffect(() => {
    if (!revealing.current || !reply.current) return;
    revealing.current = false;
    // Its figures take their size once they know their width.
    requestAnimationFrame(() => element.current?.scrollIntoView({ block: "nearest" }));
  });
  /** @param {Event} event */
  function toggle(event) {
    event.preventDefault();
    const others = (page.drawers ?? []).filter((each) => each !== name);
    [revealing.current, page.drawers] = [!open, open ? others : [...others, name]];
  }
  return html`
    <details ref=${element} open=${open} ...${marked(reply, "card drawer", subject)}>
      <summary onClick=${toggle}><h3>${say(`${subject}.title`)}</h3><span>${say(`${subject}.teaser`)}</span></summary>
      <div class="drawer-body"><${WhyOld} reply=${reply} />${open && children}</div>
    </details>`;
}
