/** The name of the page, the tabs, and the tools beside them. */
/** @import { ComponentChildren } from "../vendor/preact.js" */

import { useElement } from "../core/hooks.js";
import { remember, remembered } from "../core/memory.js";
import { askSettings } from "../core/server.js";
import { describeModel, say, settings, setWords } from "../core/settings.js";
import { html, useLayoutEffect, useState } from "../vendor/preact.js";
import { Button, Select } from "../widgets/controls.js";
import { Glossary } from "../widgets/terms.js";
import { lessonPlace, resumeLesson } from "./lesson.js";
import { copyLink, JoinCode } from "./sharing.js";
import { current, TABS, turnTo } from "./tabs.js";

/** A button with the icon and the words of that name. Other properties go to the element. @param {{name: string}} props */
const Tool = ({ name, ...rest }) =>
  html`<${Button} class="icon ${name}" aria-label=${say(name)} title=${say(name)} ...${rest} />`;

/** A tool that opens a dialog. Its children are mounted only while it is open. @param {{name: string, children: ComponentChildren}} props */
function DialogTool({ name, children }) {
  const dialog = /** @type {{current: HTMLDialogElement}} */ (useElement());
  const [open, setOpen] = useState(false);
  useLayoutEffect(() => dialog.current[open ? "showModal" : "close"](), [open]);
  const close = () => setOpen(false);
  return html`
    <${Tool} name=${name} onClick=${() => setOpen(true)} />
    <dialog ref=${dialog} class="${name}-dialog" aria-label=${say(name)} onClose=${close}
      onClick=${(/** @type {Event} */ { target }) => target === dialog.current && close()}>
      <div>
        <div class="heading"><h2>${say(name)}</h2><${Button} onClick=${close}>${say("close")}<//></div>
        ${open && children}
      </div>
    </dialog>`;
}

function PresenterTool() {
  const [on, setOn] = useState(Boolean(remembered("presenter")));
  useLayoutEffect(() => {
    for (const each of [document.documentElement, document.body]) each.classList.toggle("presenting", on);
    remember("presenter", on ? "on" : "");
  }, [on]);
  return html`<${Tool} name="presenter" aria-pressed=${on} onClick=${() => setOn(!on)} />`;
}

/** Gradio follows the system, or ?__theme= in the address. A choice made here outweighs the first. */
function ThemeTool() {
  useLayoutEffect(() => {
    const chosen = remembered("theme");
    if (chosen && !location.search.includes("__theme=")) document.body.classList.toggle("dark", chosen === "dark");
  }, []);
  const onClick = () => remember("theme", document.body.classList.toggle("dark") ? "dark" : "light");
  return html`<${Tool} name="theme" onClick=${onClick} />`;
}

/** Changes every word in place, so that no tab loses anything. @param {string} code */
async function speak(code) {
  remember("language", code);
  const data = /** @type {typeof settings | undefined} */ ((await askSettings()).data);
  if (!data || code !== remembered("language")) return;
  setWords({ language: data.language, messages: data.messages });
  document.documentElement.lang = data.language;
  settings.lessons = data.lessons;
  for (const { id, name } of data.models) describeModel(id, { name });
  if (lessonPlace()) resumeLesson(lessonPlace(), true);
}

/** @param {KeyboardEvent & {currentTarget: HTMLElement}} event */
function moveFocus({ key, currentTarget }) {
  const step = { ArrowLeft: TABS.length - 1, ArrowRight: 1 }[key];
  const buttons = [...currentTarget.querySelectorAll("button")];
  if (step) buttons[(buttons.findIndex((each) => each.matches(":focus")) + step) % TABS.length].focus();
}

/** The language's code fits any screen. The list of names lies unseen over it. */
export function Header() {
  const tabs = TABS.map(
    (name) => html`
      <button type="button" role="tab" aria-selected=${name === current.value} tabindex=${name === current.value ? 0 : -1}
        onClick=${() => turnTo(name)}>${say(`tab.${name}`)}</button>`,
  );
  return html`
    <header>
      <h1><img src=${new URL("../icon.svg", import.meta.url).href} alt="" /><span>${say("title")}</span></h1>
      <div class="tab-list" role="tablist" onKeyDown=${moveFocus}>${tabs}</div>
      <div class="tools">
        <div class="language" title=${say("language")}>
          <span aria-hidden="true">${settings.language}</span>
          <${Select} name=${say("language")} value=${settings.language} options=${Object.entries(settings.languages)} onChange=${speak} />
        </div>
        <${DialogTool} name="glossary"><${Glossary} /><//>
        <${Tool} name="share" onClick=${copyLink} />
        <${DialogTool} name="join"><${JoinCode} /><//>
        <${PresenterTool} />
        <${ThemeTool} />
      </div>
    </header>`;
}
