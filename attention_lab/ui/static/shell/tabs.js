/** Opens a tab on a link's state. The page and a handout both draw tabs in this way, and each has its own store. */
/** @import { Given, Tab, TabProps } from "../core/types.js" */
/** @import { FunctionComponent } from "../vendor/preact.js" */
/** @import { State } from "./address.js" */
import { Old } from "../core/dom.js";
import { reactive } from "../core/reactive.js";
import { say } from "../core/settings.js";
import { html, signal, useLayoutEffect, useMemo, useRef } from "../vendor/preact.js";

/** @type {State["tab"][]} */
export const TABS = ["explore", "anatomy", "positions", "masks", "train", "lessons"];

/** @typedef {Pick<TabProps, "report" | "startLesson"> & {editLesson: () => void}} Services */
/** @typedef {TabProps & Services & {openTab: (state: State, report: Services["report"]) => Promise<OpenTab>}} ShellProps */
/** @typedef {{View: FunctionComponent<TabProps>, props: Omit<ShellProps, "active" | "printLesson">}} OpenTab */

/** @param {State["tab"]} name */
export const tabModule = (name) => import(`../tabs/${name}/${name}.js`);

/** @param {(given: Given) => Tab} mount @returns {FunctionComponent<TabProps>} */
const oldTab = (mount) => (props) => {
  const [{ name, active, link }, first] = [props, useRef(true)];
  const tab = useMemo(() => mount(props), []);
  useLayoutEffect(() => {
    tab.element.classList.add("view", name);
    Object.assign(tab.element, { role: "tabpanel", ariaLabel: say(`tab.${name}`), hidden: !active });
    link.value = () => /** @type {object | null} */ (tab.scene?.());
    if (active && !first.current) tab.resume?.();
    first.current = false;
  }, [active]);
  return html`<${Old} of=${tab} />`;
};

/** Draw it as `<${View} ...${props} active />`. @param {State} state @param {Services} services @returns {Promise<OpenTab>} */
export async function openTab(state, services) {
  const [loaded, { scene = null, page = {} }] = [await tabModule(state.tab), structuredClone(state)];
  /** @type {ShellProps["openTab"]} */
  const another = (inner, report) => openTab(inner, { ...services, report });
  const props = { name: state.tab, scene, page: reactive(page), link: signal(null), ...services, openTab: another };
  return { View: loaded.View ?? oldTab(loaded.mount), props };
}
