/** The frame of the page: it lets the visitor in, and draws the header, the class, the lesson and the tabs. */
import { remember } from "../core/memory.js";
import { askSettings, pause } from "../core/server.js";
import { say, settings } from "../core/settings.js";
import { html, render } from "../vendor/preact.js";
import { takeKey } from "./address.js";
import { Header } from "./header.js";
import { keepHistory } from "./history.js";
import { closeLesson, startLesson } from "./lesson.js";
import { editLesson, LessonEditor } from "./lesson-editor.js";
import { LessonPanel } from "./lesson-panel.js";
import { joinRoom, RoomBar } from "./room.js";
import { Status } from "./status.js";
import { loadTab, opened, TABS, Tabs } from "./tabs.js";

/** @param {{wrong: boolean, onTyped: () => void}} props */
function Door({ wrong, onTyped }) {
  /** @param {Event & {currentTarget: [HTMLInputElement]}} event */
  function onSubmit(event) {
    const [input] = event.currentTarget;
    event.preventDefault();
    // After a wrong password the server takes its time.
    input.disabled = true;
    remember("password", input.value);
    onTyped();
  }
  return html`
    <main class="view card door">
      <h1>${say("title")}</h1>
      <p>${say("password.ask")}</p>
      <form class="text-box" onSubmit=${onSubmit}>
        <input type="password" aria-label=${say("password")} placeholder=${say("password")} />
        <button class="button primary">${say("password.enter")}</button>
      </form>
      ${wrong && html`<p class="alert" role="alert">${say("password.wrong")}</p>`}
    </main>`;
}

/** Resolves once the settings have come, which may take a password. @param {HTMLElement} root */
async function admitted(root) {
  for (let tries = 0; ; tries++) {
    const { data, locked, error } = await askSettings();
    if (!data && !locked) throw new Error(error);
    Object.assign(settings, data ?? locked);
    document.documentElement.lang = settings.language;
    if (data) return;
    await new Promise((done) => {
      render(html`<${Door} key=${tries} wrong=${tries > 0} onTyped=${done} />`, root);
      root.querySelector("input")?.focus();
    });
  }
}

/** head.html asks for the script. */
async function plotlyLoaded() {
  while (!globalThis.Plotly) {
    if (document.getElementById("plotly")?.dataset.failed) throw new Error("plotly.min.js");
    await pause(15);
  }
}

const Shell = () => html`
  <${Header} />
  <main>
    <${Status} /><${RoomBar} /><${LessonEditor} /><${LessonPanel} />
    <${Tabs} startLesson=${startLesson} editLesson=${editLesson} />
  </main>`;

/** Starts the page in `root`, with nothing open. @param {HTMLElement} root */
export async function start(root) {
  opened.value = {};
  closeLesson();
  takeKey();
  await Promise.all([admitted(root), plotlyLoaded(), loadTab({ tab: TABS[0] })]);
  render(html`<${Shell} />`, root);
  await keepHistory(root);
  joinRoom(root);
}
