/** The name of the page, the tabs, and the tools beside them. */
/** @import { ComponentChildren } from "../vendor/preact.js" */

import { useElement } from "../core/hooks.js";
import { remember, remembered } from "../core/memory.js";
import { say, settings } from "../core/settings.js";
import { html, useLayoutEffect, useState } from "../vendor/preact.js";
import { Button, Select } from "../widgets/controls.js";
import { Glossary } from "../widgets/terms.js";
import { JoinCode } from "./room-join.js";

/** A button with the icon and the words of that name. Other properties go to the element. @param {{name: string}} props */
const Tool = ({ name, ...rest }) =>
  html`<${Button} class="icon ${name}" aria-label=${say(name)} title=${say(name)} ...${rest} />`;

/** A tool that opens a dialog. Its children are mounted only while it is open. @param {{name: string, children: ComponentChildren}} props */
function DialogTool({ name, children }) {
  const [dialog, [open, setOpen]] = [/** @type {{current: HTMLDialogElement}} */ (useElement()), useState(false)];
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

/** It shows the language's code, which fits any screen. The list of names lies unseen over it. */
function LanguagePicker() {
  /** @param {string} code */
  function choose(code) {
    remember("language", code);
    location.reload();
  }
  return html`
    <div class="language" title=${say("language")}>
      <span aria-hidden="true">${settings.language}</span>
      <${Select} name=${say("language")} value=${settings.language} options=${Object.entries(settings.languages)} onChange=${choose} />
    </div>`;
}

/** @template {string} Name @param {{tabs: Name[], current: Name, onTab: (name: Name) => void, onShare: () => void}} props */
export function Header({ tabs, current, onTab, onShare }) {
  /** @param {KeyboardEvent & {currentTarget: HTMLElement}} event */
  function moveFocus({ key, currentTarget }) {
    const step = { ArrowLeft: tabs.length - 1, ArrowRight: 1 }[key];
    const buttons = [...currentTarget.querySelectorAll("button")];
    if (step) buttons[(buttons.findIndex((each) => each.matches(":focus")) + step) % tabs.length].focus();
  }
  /** @param {Name} name */
  const tab = (name) => html`
    <button type="button" role="tab" aria-selected=${name === current} tabindex=${name === current ? 0 : -1}
      onClick=${() => onTab(name)}>${say(`tab.${name}`)}</button>`;
  return html`
    <header>
      <h1><img src=${new URL("../icon.svg", import.meta.url).href} alt="" /><span>${say("title")}</span></h1>
      <div class="tab-list" role="tablist" onKeyDown=${moveFocus}>${tabs.map(tab)}</div>
      <div class="tools">
        <${LanguagePicker} />
        <${DialogTool} name="glossary"><${Glossary} /><//>
        <${Tool} name="share" onClick=${onShare} />
        <${DialogTool} name="join"><${JoinCode} /><//>
        <${PresenterTool} />
        <${ThemeTool} />
      </div>
    </header>`;
}
