/** A section that asks Python for nothing until it is opened. */
/** @import { Page, Reply } from "../core/types.js" */
/** @import { ComponentChildren } from "../vendor/preact.js" */
import { useElement } from "../core/hooks.js";
import { say } from "../core/settings.js";
import { html, useLayoutEffect, useRef } from "../vendor/preact.js";
import { marked, WhyOld } from "./why-old.js";

/** @typedef {NonNullable<Page["drawers"]>[number]} DrawerName */

/** @param {Page} page @param {DrawerName} name */
export const isOpen = (page, name) => Boolean(page.drawers?.includes(name));

/** @param {{name: DrawerName, page: Page, reply: Reply, children: ComponentChildren}} props */
export function Drawer({ name, page, reply, children }) {
  const element = useElement();
  const open = isOpen(page, name);
  const subject = name === "hide" ? "hiding" : name;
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
    revealing.current = !open;
    page.drawers = open ? others : [...others, name];
  }
  return html`
    <details ref=${element} open=${open} ...${marked(reply, "card drawer", subject)}>
      <summary onClick=${toggle}><h3>${say(`${subject}.title`)}</h3><span>${say(`${subject}.teaser`)}</span></summary>
      <div class="drawer-body"><${WhyOld} reply=${reply} />${open && children}</div>
    </details>`;
}
