/** The frame of the page: it opens tabs, and keeps them in step with the address bar and the lesson. */
/** @import { OpenTab } from "./tabs.js" */
/** @import { State } from "./address.js" */
import { askSettings, pause, whenBack } from "../core/server.js";
import { say, settings } from "../core/settings.js";
import { batch, effect, html, render, signal } from "../vendor/preact.js";
import { readAddress, takeKey } from "./address.js";
import { Header } from "./header.js";
import { recorder } from "./history.js";
import { Lesson } from "./lesson.js";
import { Draft } from "./lesson-draft.js";
import { LessonEditor } from "./lesson-editor.js";
import { LessonPanel } from "./lesson-panel.js";
import { passwordForm } from "./password.js";
import { joinRoom, RoomBar } from "./room.js";
import { shareable } from "./room-join.js";
import { report, Status } from "./status.js";
import { openTab, TABS, tabModule } from "./tabs.js";

/** @param {HTMLElement} root */
async function admitted(root) {
  for (let tries = 0; ; tries++) {
    const { data, locked, error } = await askSettings();
    if (!data && !locked) throw new Error(error);
    Object.assign(settings, data ?? locked);
    document.documentElement.lang = settings.language;
    if (data) return;
    await passwordForm(root, tries > 0);
  }
}

/** head.html asks for the script. */
async function plotlyLoaded() {
  while (!globalThis.Plotly) {
    if (document.getElementById("plotly")?.dataset.failed) throw new Error("plotly.min.js");
    await pause(15);
  }
}

/**
 * WebKit lets a page copy only while the click lasts, so the clipboard is handed a promise. A page that is served over
 * plain HTTP to a network has no clipboard.
 * @param {Promise<string>} text
 */
async function copied(text) {
  try {
    await navigator.clipboard.write([
      new ClipboardItem({ "text/plain": text.then((each) => new Blob([each], { type: "text/plain" })) }),
    ]);
    return true;
  } catch {
    return false;
  }
}

/** @param {HTMLElement} root */
export async function start(root) {
  takeKey();
  await Promise.all([admitted(root), plotlyLoaded(), tabModule(TABS[0])]);
  /** The tabs that have been opened. They stay mounted, so that each keeps its state. */
  const opened = signal(/** @type {Record<string, OpenTab & {key: number}>} */ ({}));
  const [current, opening, restoring] = [signal(TABS[0]), signal(false), signal(true)];
  let openings = 0;
  const address = recorder(root, stateNow);
  const [lesson, draft] = [new Lesson((state) => open(state.tab, state), report), new Draft()];

  const services = { report, startLesson: lesson.start, editLesson };

  function editLesson() {
    lesson.close();
    draft.set({ open: true });
    open(TABS[0]);
  }

  /** With a `state`, the tab is opened anew on it. @param {State["tab"]} name @param {State} [state] */
  async function open(name, state) {
    const [key, known] = [++openings, !state && opened.value[name]];
    opening.value = true;
    const tab = known || (await openTab(state ?? { tab: name }, services).catch(() => null));
    if (key !== openings) return;
    batch(() => {
      opening.value = false;
      if (!tab) return report(say("tab.not_loaded"));
      [opened.value, current.value] = [{ ...opened.value, [name]: { key, ...tab } }, name];
    });
  }

  /** A view with its place in a lesson. @param {State} state */
  async function enter(state) {
    await lesson.resume(state.lesson ?? null);
    await open(state.tab, state);
  }

  /** The view as a link has it, or null while it is on its way. It reads signals only. @returns {State | null} */
  function stateNow() {
    const tab = opening.value || restoring.value ? undefined : opened.value[current.value];
    const scene = tab?.props.link.value?.();
    if (!tab || scene === null) return null;
    const page = { ...tab.props.page };
    return structuredClone({ tab: current.value, scene: scene ?? null, page, lesson: lesson.place() });
  }

  async function share() {
    const recorded = address.record();
    const link = recorded.then(() => shareable(location.href));
    const [done, leftOut] = [await copied(link), await recorded];
    const words = [say(done ? "link.copied" : "link.in_address"), leftOut && say(`link.without.${leftOut}`)];
    report(words.filter(Boolean).join(" "), done ? "" : await link);
  }

  /** @returns {Promise<void>} */
  async function restore() {
    address.beginRestoring();
    restoring.value = true;
    const read = await readAddress();
    if ("error" in read && read.lost) return whenBack().then(restore);
    const state = ("data" in read && read.data) || { tab: TABS[0] };
    report("error" in read ? read.error : state.without_picture ? say("link.had_picture") : "");
    await enter(state);
    restoring.value = false;
  }

  function Shell() {
    const tabs = Object.values(opened.value).map(
      ({ View, props, key }) => html`<${View} key=${key} ...${props} active=${props.name === current.value} />`,
    );
    return html`
      <${Header} tabs=${TABS} current=${current.value} onTab=${open} onShare=${share} />
      <main>
        <${Status} />
        <${RoomBar} />
        <${LessonEditor} draft=${draft} lesson=${lesson} viewNow=${stateNow} />
        <${LessonPanel} lesson=${lesson} onList=${() => open("lessons", { tab: "lessons" })} />
        <div aria-busy=${opening.value}>${tabs}</div>
      </main>`;
  }

  root.replaceChildren();
  render(html`<${Shell} />`, root);
  effect(() => {
    root.ariaBusy = String(restoring.value);
    stateNow();
    address.note();
  });
  window.onpopstate = () => (takeKey() ? location.reload() : restore());
  await restore();
  joinRoom(root, stateNow, enter);
}
