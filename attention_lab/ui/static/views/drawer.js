/** A section that asks Python for nothing until it is opened. */
import { alertLine } from "../core/controls.js";
import { h } from "../core/dom.js";
import { channel, say } from "../core/server.js";

/** `element.request(...)` is sent when the drawer is open, and only if it differs from the last one. */
export function drawer(name, handler, content, onData) {
  const alert = alertLine();
  const summary = h("summary", h("h3", say(`${name}.title`)), h("span", say(`${name}.teaser`)));
  const body = h(".drawer-body", content);
  const element = h(`details.card.drawer.${name}`, summary, alert, body);
  let wanted, sent;
  const send = channel(
    handler,
    element,
    (data, request) => (alert.set(""), body.classList.remove("stale"), onData(data, request)),
    (error) => ((sent = null), body.classList.add("stale"), alert.set(error)),
  );
  const refresh = () => {
    if (!element.open || element.hidden || !wanted || JSON.stringify(wanted) === sent) return;
    sent = JSON.stringify(wanted);
    send(wanted);
  };
  element.ontoggle = refresh;
  return Object.assign(element, { request: (next) => ((wanted = next), refresh()) });
}
