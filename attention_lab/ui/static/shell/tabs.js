/** The tabs that have been opened. They stay mounted, so that each keeps its state. */
/** @import { TabProps } from "../core/types.js" */
/** @import { FunctionComponent } from "../vendor/preact.js" */
/** @import { State } from "./address.js" */
import { reactive } from "../core/reactive.js";
import { say } from "../core/settings.js";
import { batch, html, signal } from "../vendor/preact.js";
import { Consent, lacking } from "../widgets/downloads.js";
import { clearReport, report } from "./status.js";

/** @type {State["tab"][]} */
export const TABS = ["explore", "anatomy", "positions", "masks", "train", "lessons"];

/** @typedef {{View: FunctionComponent<TabProps>, props: Pick<TabProps, "name" | "scene" | "page" | "link">}} LoadedTab */
/** The Lessons tab gets more than the others. @typedef {TabProps & {editLesson: () => void, loadTab: typeof loadTab}} ShellProps */

/** `downloads` has the models that a tab waits for the user to agree to. */
export const opened = signal(/** @type {Record<string, LoadedTab & {key: number, downloads: string[]}>} */ ({}));
export const current = signal(TABS[0]);
const opening = signal(false);
let openings = 0;

/** Returns a tab on a link's state, for the page or for a handout. @param {State} state @returns {Promise<LoadedTab>} */
export async function loadTab(state) {
  const { View } = await import(`../tabs/${state.tab}/${state.tab}.js`);
  const { scene = null, page = {} } = structuredClone(state);
  return { View, props: { name: state.tab, scene, page: reactive(page), link: signal(null) } };
}

/** Opens a tab anew on that state. It first tells of any download that it or the other `models` need. @param {State} state @param {string[]} models */
export async function show(state, models = []) {
  const key = ++openings;
  opening.value = true;
  const tab = await loadTab(state).catch(() => null);
  if (key !== openings) return;
  batch(() => {
    opening.value = false;
    if (!tab) return report(say("tab.not_loaded"));
    const downloads = lacking([String(state.scene?.model), ...models]);
    opened.value = { ...opened.value, [state.tab]: { ...tab, key, downloads } };
    current.value = state.tab;
  });
}

/** Turns to a tab as it was left. @param {State["tab"]} tab */
export function turnTo(tab) {
  clearReport();
  if (!opened.value[tab]) return show({ tab });
  openings++;
  batch(() => {
    opening.value = false;
    current.value = tab;
  });
}

/** Returns the tab on show as a link has it, or null while it is on its way. It reads signals only. @returns {State | null} */
export function viewNow() {
  const tab = opened.value[current.value];
  if (opening.value || !tab || lacking(tab.downloads).length) return null;
  const scene = tab.props.link.value?.();
  return scene === null
    ? null
    : structuredClone({ tab: current.value, scene: scene ?? null, page: { ...tab.props.page } });
}

/** @param {Pick<ShellProps, "startLesson" | "editLesson">} services */
export function Tabs(services) {
  const tabs = Object.values(opened.value).map(({ View, props, key, downloads }) => {
    const active = props.name === current.value;
    return html`
      <${Consent} key=${key} models=${downloads} hidden=${!active}>
        <${View} ...${props} ...${services} report=${report} loadTab=${loadTab} active=${active} />
      <//>`;
  });
  return html`<div aria-busy=${opening.value}>${tabs}</div>`;
}
