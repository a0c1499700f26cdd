/** The name of the page, the tabs, and the tools for a room. */
import { select } from "../core/controls.js";
import { fill, h } from "../core/dom.js";
import { remember, remembered } from "../core/memory.js";
import { ask } from "../core/server.js";
import { say, settings } from "../core/words.js";

const isLocal = () => ["127.0.0.1", "localhost", "[::1]", "0.0.0.0"].includes(location.hostname);

/** Where others can reach this page, or null if it is served to this machine alone. */
const joinAddress = () => (isLocal() ? settings.join_address : location.origin + location.pathname);

const tool = (name, onclick) => h(`button.button.icon.${name}`, { type: "button", ariaLabel: say(name), title: say(name), onclick });

function joinDialog() {
  const element = h("dialog.join-dialog", { ariaLabel: say("join"), onclick: ({ target }) => target === element && element.close() });
  element.present = async () => {
    const address = joinAddress();
    const { data, error } = address ? await ask("qr_code", { address }) : { error: say("join.local") };
    const close = h("button.button", { type: "button", onclick: () => element.close() }, say("close"));
    fill(element, h("div", h("h2", say("join")), data ? [h("img", { src: data.url, alt: say("join.code") }), h("p.address", address)] : h("p", error), close));
    element.showModal();
  };
  return element;
}

export function header({ tabs, onTab, onShare }) {
  const buttons = tabs.map((name) => h("button", { type: "button", role: "tab", onclick: () => onTab(name) }, say(`tab.${name}`)));
  const onkeydown = ({ key, target }) => {
    const step = { ArrowLeft: tabs.length - 1, ArrowRight: 1 }[key];
    if (step) buttons[(buttons.indexOf(target) + step) % tabs.length].focus();
  };
  const language = select(say("language"), Object.entries(settings.languages), (code) => (remember("language", code), location.reload()));
  language.set(settings.language);
  const present = (on) => {
    document.documentElement.classList.toggle("presenting", on);
    document.body.classList.toggle("presenting", on);
    remember("presenter", on ? "on" : "");
    presenter.ariaPressed = String(on);
  };
  const presenter = tool("presenter", () => present(presenter.ariaPressed !== "true"));
  present(Boolean(remembered("presenter")));
  const join = joinDialog();
  const element = h(
    "header",
    h("h1", h("img", { src: new URL("../icon.svg", import.meta.url).href, alt: "" }), h("span", say("title"))),
    h(".tab-list", { role: "tablist", onkeydown }, buttons),
    h(".tools", language, tool("share", onShare), tool("join", join.present), presenter, tool("theme", () => document.body.classList.toggle("dark"))),
    join,
  );
  element.select = (name) =>
    buttons.forEach((each, index) => Object.assign(each, { ariaSelected: String(tabs[index] === name), tabIndex: tabs[index] === name ? 0 : -1 }));
  /** The host's own address would lead others to their own machines. */
  element.shareable = (href) => (isLocal() && settings.join_address ? settings.join_address + new URL(href).hash : href);
  return element;
}
