/** A tab's sections. Each is built when it is first opened, and may have a `state()` for the link. */
import { segments } from "../core/controls.js";
import { fill, h } from "../core/dom.js";
import { say } from "../core/words.js";

/** @param {Record<string, (given: object) => HTMLElement>} makers @returns the tab's `state` function */
export function sections(root, tab, makers, given) {
  const [built, body, names] = [{}, h("div"), Object.keys(makers)];
  const first = names.includes(given.page.section) ? given.page.section : names[0];
  let current;
  const open = (name) => {
    built[(current = name)] ??= body.appendChild(makers[name](name === first ? given : { ...given, scene: null, page: {} }));
    for (const [each, section] of Object.entries(built)) section.hidden = each !== name;
  };
  const picker = segments(say(`tab.${tab}`), names.map((name) => [name, say(`${tab}.section.${name}`)]), open);
  picker.set(first);
  fill(root, h(".toolbar.sections", picker), body);
  open(first);
  return () => {
    const own = built[current].state ? built[current].state() : {};
    return own && { ...own, page: { ...own.page, section: current } };
  };
}
