/** The door, when the host has set a password. */
import { textBox } from "../core/controls.js";
import { fill, h } from "../core/dom.js";
import { remember } from "../core/memory.js";
import { say } from "../core/words.js";

/** Resolves once one has been typed. */
export function passwordForm(root, wrong) {
  return new Promise((done) => {
    const box = textBox(say("password"), (typed) => done(remember("password", typed)), { submit: say("password.enter"), style: "primary" });
    box.input.type = "password";
    fill(root, h("main.view.card.door", h("h1", say("title")), h("p", say("password.ask")), box, wrong && h("p.alert", { role: "alert" }, say("password.wrong"))));
    box.input.focus();
  });
}
