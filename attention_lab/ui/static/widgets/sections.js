/** A tab's sections. Each is built when it is first opened. */
/** @import { Page, Reply, TabProps } from "../core/types.js" */
/** @import { ComponentChildren, FunctionComponent } from "../vendor/preact.js" */

import { keysOf } from "../core/arrays.js";
import { classes } from "../core/hooks.js";
import { say } from "../core/settings.js";
import { html, useMemo } from "../vendor/preact.js";
import { named, Segments } from "./controls.js";
import { marked } from "./why-old.js";

/** @typedef {NonNullable<Page["section"]>} Section */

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
  const { name, page } = tab;
  const names = keysOf(sections);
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
