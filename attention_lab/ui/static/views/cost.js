/** Why length costs, measured on the host. */
import { alertLine, button } from "../core/controls.js";
import { h } from "../core/dom.js";
import { chart } from "../core/plot.js";
import { channel } from "../core/server.js";
import { say } from "../core/words.js";
import { recurrence } from "./recurrence.js";

export function cost() {
  const parts = ["seconds", "peak_bytes"].map((name) => {
    const [figure, verdict] = [chart(say(`cost.${name}`), 320), h("p.note")];
    return Object.assign(h(".part", h("h4", say(`cost.${name}`)), figure, verdict), { name, figure, verdict });
  });
  const [alert, about] = [alertLine(), h("p", { ariaLive: "polite" })];
  const measure = () => (alert.set(""), (again.hidden = true), (about.textContent = say("cost.measuring")), send({}));
  const again = button(say("cost.again"), measure, "small");
  const card = h(".card", h("h2", say("cost.title")), about, alert, again, h(".parts", parts));
  const draw = ({ figures, takeovers, sizes }) => {
    about.textContent = say("cost.about", sizes);
    return Promise.all(
      parts.map(({ name, figure, verdict }) => {
        verdict.textContent = takeovers[name] ? say(`cost.${name}.takeover`, { length: takeovers[name] }) : say("cost.no_takeover");
        return figure.show(figures[name]);
      }),
    );
  };
  const send = channel("cost", card, draw, (error) => (alert.set(error), (again.hidden = false), (about.textContent = "")));
  measure();
  return h("section.cost", card, recurrence());
}
