/** A tab's sections. Each is built when it is first opened. */
/** @import { Given, Page, Tab } from "../core/types.js" */
/** @import { Reply, TabProps } from "../core/types.js" */
/** @import { ComponentChildren, FunctionComponent } from "../vendor/preact.js" */

import { keysOf, present } from "../core/arrays.js";
import { h, showIf } from "../core/dom.js";
import { classes } from "../core/hooks.js";
import { say } from "../core/settings.js";
import { html, useMemo } from "../vendor/preact.js";
import { named, Segments, segments } from "./controls.js";
import { marked } from "./why-old.js";

/** @typedef {NonNullable<Page["section"]>} Section */

/**
 * @param {string} tab
 * @param {Partial<Record<Section, (given: Given) => Tab>>} makers
 * @param {Given} given
 * @returns {Tab}
 */
export function sections(tab, makers, given) {
  const [{ page }, names] = [given, keysOf(makers)];
  const first = page.section && names.includes(page.section) ? page.section : names[0];
  /** @type {Map<Section, Tab>} */
  const built = new Map();
  const picker = segments(say(`tab.${tab}`), open);
  const body = h("div");

  /** @param {Section} name */
  function open(name) {
    const known = built.get(name);
    const section = known ?? present(makers[name])(name === first ? given : { ...given, scene: null });
    page.section = name;
    built.set(name, section);
    if (!known) body.append(section.element);
    for (const each of built.values()) showIf(each === section, each);
    known?.resume?.();
  }

  const current = () => built.get(page.section ?? first);
  picker.set(first, named(`${tab}.section`, names));
  open(first);
  return {
    element: h("div", h(".toolbar.sections", picker), body),
    get scene() {
      return current()?.scene;
    },
    resume: () => current()?.resume?.(),
  };
}

// COMPONENTS

/**
 * The root of every tab. With a `reply`, all that is drawn in it fades while that is old.
 * @param {{tab: TabProps, reply?: Reply, class?: string, children: ComponentChildren}} props
 */
export function TabPanel({ tab: { name, active }, reply, class: style, ...rest }) {
  const marks = reply ? marked(reply, "view", name, style) : { class: classes("view", name, style) };
  return html`<div role="tabpanel" aria-label=${say(`tab.${name}`)} hidden=${!active} ...${marks} ...${rest} />`;
}

/**
 * A whole tab that is a choice of sections. Each is mounted when it is first opened, and gets the tab's props.
 * @param {{tab: TabProps, sections: Partial<Record<Section, FunctionComponent<TabProps>>>}} props
 */
export function Sections({ tab, sections }) {
  const [{ name, page }, names] = [tab, keysOf(sections)];
  const current = page.section && names.includes(page.section) ? page.section : names[0];
  const opened = useMemo(() => new Set([current]), []).add(current);
  const views = [...opened].map(
    (each, index) => html`
      <div key=${each} hidden=${each !== current}>
        <${sections[each]} ...${tab} scene=${index ? null : tab.scene} active=${tab.active && each === current} />
      </div>`,
  );
  useMemo(() => (page.section = current), []);
  return html`
    <${TabPanel} tab=${tab}>
      <div class="toolbar sections">
        <${Segments} name=${say(`tab.${name}`)} value=${current} options=${named(`${name}.section`, names)}
          onChange=${(/** @type {Section} */ next) => (page.section = next)} />
      </div>
      ${views}
    <//>`;
}
