/** The frame of the page: it opens tabs, and keeps them in step with the address bar and the lesson. */
import { header } from "../views/header.js";
import { lessonPanel } from "../views/lesson-panel.js";
import { passwordForm } from "../views/password.js";
import { statusLine } from "../views/status.js";
import { isNewEntry, linkTo, readAddress, takeKey } from "./address.js";
import { fill, h } from "./dom.js";
import { lifetime } from "./lifetime.js";
import { plotlyLoaded } from "./plot.js";
import { askSettings, news } from "./server.js";
import { say, settings } from "./words.js";

export const TABS = ["explore", "anatomy", "positions", "masks", "train", "lessons"];

async function admitted(root) {
  for (let tries = 0; ; tries++) {
    const { data, locked } = await askSettings();
    Object.assign(settings, data ?? locked);
    document.documentElement.lang = settings.language;
    if (data) return;
    await passwordForm(root, tries > 0);
  }
}

export async function start(root) {
  takeKey();
  await Promise.all([admitted(root), plotlyLoaded(), import("../tabs/explore.js")]);
  /** By name: {panel, ending, state()}. */
  const tabs = {};
  let current;
  let openings = 0;
  /** Whether the state is on its way to one that the history already has. */
  let restoring = true;
  /** A sentence that is being typed is one entry of the history, not one for each letter. */
  let [typing, entryIsDraft, confirmed] = [false, false, false];
  const [status, body] = [statusLine(), h("div")];
  const lesson = lessonPanel({ onShow: (state) => open(state.tab, state), onClose: (list) => (list ? open("lessons") : note()), onError: status.say });
  const top = header({ tabs: TABS, onTab: (name) => open(name), onShare: share });

  /** With a `state`, the tab is built anew from it. */
  async function open(name, state) {
    const own = ++openings;
    body.ariaBusy = "true";
    const { mount } = await import(`../tabs/${name}.js`);
    if (own !== openings) return;
    body.ariaBusy = "false";
    if (state && tabs[name]) {
      tabs[name].ending.abort();
      tabs[name].panel.remove();
      delete tabs[name];
    }
    tabs[name] ??= { panel: body.appendChild(h(`.view.${name}`, { role: "tabpanel", ariaLabel: say(`tab.${name}`) })), ending: new AbortController() };
    for (const [each, { panel }] of Object.entries(tabs)) panel.hidden = each !== name;
    lifetime.signal = tabs[name].ending.signal;
    tabs[name].state ??= mount(tabs[name].panel, { scene: state?.scene, page: state?.page ?? {}, startLesson: lesson.start, report: status.say });
    top.select((current = name));
    note();
  }

  function stateNow() {
    const own = tabs[current].state();
    return own && { tab: current, ...own, lesson: lesson.place() };
  }

  let timer;
  /** The root has data-behind until the address bar has caught up. */
  function note() {
    clearTimeout(timer);
    root.dataset.behind = "";
    const own = (timer = setTimeout(() => record().finally(() => own === timer && delete root.dataset.behind), 60));
  }

  async function record() {
    const state = current && root.ariaBusy !== "true" && stateNow();
    if (!state) return;
    const { hash, leftOut } = await linkTo(state);
    if (JSON.stringify(state) !== JSON.stringify(stateNow())) return note();
    const before = history.state;
    if (JSON.stringify(before) !== JSON.stringify(state)) {
      const isNew = !restoring && before?.tab && isNewEntry(before, state) && !(typing && entryIsDraft);
      history[isNew ? "pushState" : "replaceState"](state, "", location.pathname + location.search + hash);
      entryIsDraft = typing;
    }
    if (confirmed) typing = entryIsDraft = confirmed = false;
    restoring = false;
    return leftOut;
  }

  async function share() {
    const leftOut = await record();
    // A page that is served over plain HTTP to a network has no clipboard.
    const address = top.shareable(location.href);
    const copied = await navigator.clipboard?.writeText(address).then(() => true, () => false);
    status.say([say(copied ? "link.copied" : "link.in_address"), leftOut && say(`link.without.${leftOut}`)].filter(Boolean).join(" "), copied ? null : address);
  }

  async function restore() {
    restoring = true;
    clearTimeout(timer);
    root.ariaBusy = "true";
    const { data, error } = await readAddress();
    status.say(error ?? (data?.without_picture ? say("link.had_picture") : ""));
    await lesson.resume(data?.lesson);
    await open(data?.tab ?? TABS[0], data ?? {});
    root.ariaBusy = "false";
  }

  fill(root, top, h("main", status, lesson, body));
  news.answered = note;
  for (const type of ["click", "change", "keyup", "toggle"]) root.addEventListener(type, note, true);
  root.addEventListener("input", ({ target }) => ([typing, confirmed] = [target.type === "text", false]), true);
  // Enter ends the draft, though its answer may be yet to come.
  root.addEventListener("submit", () => ((confirmed = true), note()), true);
  root.addEventListener("focusout", () => (confirmed = true), true);
  addEventListener("popstate", () => (takeKey() ? location.reload() : restore()));
  await restore();
}
