/** Why not an RNN: how far one word is from another, and how many steps must wait for each other. */
import { slider } from "../core/controls.js";
import { fill, h, range } from "../core/dom.js";
import { say } from "../core/words.js";

const LENGTHS = [2, 4, 8, 16, 32, 64, 128, 256, 512, 1024, 2048];
const MOST_DRAWN = 16;

export function recurrence() {
  const body = h("div");

  function draw(length) {
    const drawn = Math.min(length, MOST_DRAWN);
    const hops = (count, style) => h(`.path.${style}`, { ariaHidden: "true" }, h(".hops", range(count).map(() => h("i"))), h(".dots", range(drawn).map(() => h("i"))));
    const count = (value) => h("td", value.toLocaleString("en"));
    const row = (name, rnn, attention) => h("tr", h("th", { scope: "row" }, say(`rnn.${name}`)), count(rnn), count(attention));
    fill(
      body,
      h("h4", say("rnn.rnn")),
      hops(drawn - 1, "short"),
      h("h4", say("rnn.attention")),
      hops(1, "long"),
      length > drawn && h("p.note", say("rnn.drawn", { drawn })),
      h(
        "table.numbers",
        h("thead", h("tr", h("td"), h("th", say("rnn.rnn")), h("th", say("rnn.attention")))),
        h("tbody", row("path", length - 1, 1), row("steps", length, 1), row("links", length - 1, length * length)),
      ),
    );
  }

  const length = slider(say("rnn.length"), LENGTHS, draw);
  length.set(8);
  draw(8);
  return h(".card.recurrence", h("h2", say("rnn.title")), length, body, h("p.note", say("rnn.about")));
}
