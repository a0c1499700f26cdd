/** One line for what concerns the whole page: a model that is loading, a link, the server. */
import { bar } from "../core/controls.js";
import { fill, h } from "../core/dom.js";
import { news } from "../core/server.js";
import { say } from "../core/words.js";

const megabytes = (bytes) => Math.round(bytes / 1e6);

export function statusLine() {
  const [message, loading] = [h(".message"), h(".loading")];
  const element = h(".status", { role: "status" }, message, loading);
  /** `address` is offered for copying by hand. */
  element.say = (text, address) => {
    const close = h("button", { type: "button", ariaLabel: say("close"), onclick: () => element.say("") }, "×");
    const field = address && h("input", { readOnly: true, value: address, ariaLabel: say("share"), onfocus: ({ target }) => target.select() });
    fill(message, text ? [h("span", text), field, close] : []);
  };
  news.connection = (state) => element.say(state ? say(`connection.${state}`) : "");
  news.loading = (progress) => {
    if (!progress) return fill(loading);
    const { model, done, total } = progress;
    const downloading = done < total;
    fill(loading, h("span", downloading ? say("loading.download", { model, done: megabytes(done), total: megabytes(total) }) : say("loading.model", { model })), downloading && bar(done / total));
  };
  return element;
}
