/** The door, for a visitor who needs the password. */
import { remember } from "../core/memory.js";
import { say } from "../core/settings.js";
import { html, render } from "../vendor/preact.js";

/** Resolves once a password has been typed. @param {HTMLElement} root @param {boolean} wrong @returns {Promise<void>} */
export function passwordForm(root, wrong) {
  const door = document.createElement("div");
  root.replaceChildren(door);
  return new Promise((done) => {
    /** @param {Event} event */
    function onSubmit(event) {
      event.preventDefault();
      // After a wrong one the server takes its time.
      input.disabled = true;
      remember("password", input.value);
      done();
    }
    const form = html`
      <main class="view card door">
        <h1>${say("title")}</h1>
        <p>${say("password.ask")}</p>
        <form class="text-box" onSubmit=${onSubmit}>
          <input type="password" aria-label=${say("password")} placeholder=${say("password")} />
          <button class="button primary">${say("password.enter")}</button>
        </form>
        ${wrong && html`<p class="alert" role="alert">${say("password.wrong")}</p>`}
      </main>`;
    render(form, door);
    const input = /** @type {HTMLInputElement} */ (door.querySelector("input"));
    input.focus();
  });
}
