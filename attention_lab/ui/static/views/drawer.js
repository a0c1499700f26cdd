/** A section that asks Python for nothing until it is opened. */
import { alertLine } from "../core/controls.js";
import { h } from "../core/dom.js";
import { channel } from "../core/server.js";
import { say } from "../core/words.js";

/** `element.request(...)` is sent when the drawer is open, and only if it differs from the last one. */
export function drawer(name, handler, content, onData) {
  const alert = alertLine();
  const summary = h("summary", h("h3", say(`${name}.title`)), h("span", say(`${name}.teaser`)));
  const body = h(".drawer-body", content);
  const element = h(`details.card.drawer.${name}`, summary, alert, body);
  let wanted, sent, revealing;

  function refuse(error) {
    sent = null;
    body.classList.add("stale");
    alert.set(error);
  }

  async function take(data, request) {
    alert.set("");
    body.classList.remove("stale");
    await onData(data, request);
    if (revealing) element.scrollIntoView({ block: "end" });
    revealing = false;
  }

  const send = channel(handler, element, take, refuse);
  const refresh = () => {
    if (!element.open || element.hidden || !wanted || JSON.stringify(wanted) === sent) return;
    sent = JSON.stringify(wanted);
    send(wanted);
  };
  element.ontoggle = refresh;
  return Object.assign(element, { refuse, request: (next) => ((wanted = next), refresh()), revealWhenDrawn: () => (revealing = true) });
}
