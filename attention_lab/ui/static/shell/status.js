/** One line for what concerns the whole page: a model that is loading, a link, the server. */
/** @import { Download } from "../core/api.js" */
import { news } from "../core/server.js";
import { say } from "../core/settings.js";
import { html, signal } from "../vendor/preact.js";
import { Bar } from "../widgets/controls.js";
import { agreeTo } from "../widgets/downloads.js";

const message = signal({ text: "", address: "" });
const loading = signal(/** @type {Download | null} */ (null));

/** Shows a message, or with no text takes it away. @param {string} text @param {string} [address] is offered for copying by hand */
export function report(text, address = "") {
  message.value = { text, address };
}

/** Takes away a message about the view that is being left. A server that is lost stays so. */
export const clearReport = () => message.value.text === say("connection.lost") || report("");

news.connection = (state) => report(state ? say(`connection.${state}`) : "");
news.loading = (progress) => {
  loading.value = progress;
  if (progress) agreeTo([progress.model]);
};

/** @param {Download} progress */
function Loading({ model, done, total }) {
  if (done >= total) return html`<span>${say("loading.model", { model })}</span>`;
  const megabytes = { done: Math.round(done / 1e6), total: Math.round(total / 1e6) };
  return html`<span>${say("loading.download", { model, ...megabytes })}</span><${Bar} share=${done / total} />`;
}

export function Status() {
  const { text, address } = message.value;
  /** @param {{currentTarget: HTMLInputElement}} event */
  const selectAll = ({ currentTarget }) => currentTarget.select();
  const told = html`
    <span>${text}</span>
    ${address && html`<input readonly value=${address} aria-label=${say("share")} onFocus=${selectAll} />`}
    <button type="button" aria-label=${say("close")} onClick=${() => report("")}>×</button>`;
  return html`
    <div class="status" role="status">
      <div class="message">${text ? told : null}</div>
      <div class="loading">${loading.value && html`<${Loading} ...${loading.value} />`}</div>
    </div>`;
}
