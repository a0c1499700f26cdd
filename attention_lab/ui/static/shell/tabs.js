/** Opens a tab on a link's state. The page and a handout both draw tabs in this way, and each has its own store. */
/** @import { TabProps } from "../core/types.js" */
/** @import { FunctionComponent } from "../vendor/preact.js" */
/** @import { State } from "./address.js" */
import { reactive } from "../core/reactive.js";
import { signal } from "../vendor/preact.js";

/** @type {State["tab"][]} */
export const TABS = ["explore", "anatomy", "positions", "masks", "train", "lessons"];

/** @typedef {Pick<TabProps, "report" | "startLesson"> & {editLesson: () => void}} Services */
/** @typedef {TabProps & Services & {openTab: (state: State, report: Services["report"]) => Promise<OpenTab>}} ShellProps */
/** @typedef {{View: FunctionComponent<TabProps>, props: Omit<ShellProps, "active">}} OpenTab */

/** @param {State["tab"]} name */
export const tabModule = (name) => import(`../tabs/${name}/${name}.js`);

/** Draw it as `<${View} ...${props} active />`. @param {State} state @param {Services} services @returns {Promise<OpenTab>} */
export async function openTab(state, services) {
  const [loaded, { scene = null, page = {} }] = [await tabModule(state.tab), structuredClone(state)];
  /** @type {ShellProps["openTab"]} */
  const another = (inner, report) => openTab(inner, { ...services, report });
  const props = { name: state.tab, scene, page: reactive(page), link: signal(null), ...services, openTab: another };
  return { View: loaded.View, props };
}
