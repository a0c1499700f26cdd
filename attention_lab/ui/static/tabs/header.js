/** The name of the page, and the switch between light and dark. */
import { fill, h } from "../core/dom.js";
import { say } from "../core/server.js";

export function mount(root) {
  const icon = h("img", { src: new URL("../icon.svg", import.meta.url).href, alt: "" });
  const onclick = () => document.body.classList.toggle("dark");
  fill(root, h("h1", icon, say("title")), h("button.theme", { type: "button", ariaLabel: say("theme"), title: say("theme"), onclick }));
}
