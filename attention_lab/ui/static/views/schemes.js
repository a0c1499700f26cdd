/** How each family tells positions apart, from its real weights. */
import { at, largest } from "../core/arrays.js";
import { alertLine, numbered, segments, captioned } from "../core/controls.js";
import { h } from "../core/dom.js";
import { chart } from "../core/plot.js";
import { channel } from "../core/server.js";
import { signedScale } from "../core/theme.js";
import { say } from "../core/words.js";
import { heatmap } from "./heatmap.js";

const SCHEMES = ["sinusoids", "bert", "gpt2", "vit", "t5", "rotary"];

/** A few large entries would leave the rest of a learned table pale. */
const usualSize = (values) => values.map(Math.abs).sort()[Math.floor(0.995 * (values.length - 1))] || 1;

function matrix(packed, rowTitle, columnTitle, name, limit = largest) {
  const values = at(packed);
  const [rows, columns] = packed.shape.map((count) => ({ count }));
  return { rows, columns, values, rowTitle, columnTitle, name, scale: signedScale(limit(values)) };
}

/** Each patch's row of similarities, folded back into the picture's shape, at that patch's own place. */
function folded({ shape: [count] }, cosines) {
  const side = Math.sqrt(count);
  const patch = (y, x) => y * side + x;
  return cosines.map((_, cell) => {
    const [y, x] = [Math.floor(cell / count), cell % count];
    return cosines[patch(Math.floor(y / side), Math.floor(x / side)) * count + patch(y % side, x % side)];
  });
}

export function schemes({ page }) {
  let shown;
  const [element, alert, about, source] = [h("section.card.schemes"), alertLine(), h("p.guide"), h("p.note")];
  const [table, effect, curve] = [heatmap({ name: say("schemes.table"), height: 380 }), heatmap({ name: say("schemes.effect"), height: 380 }), chart(say("schemes.table"), 380)];
  const titles = [h("h4"), h("h4")];
  const picker = segments(say("schemes.title"), SCHEMES.map((name) => [name, say(`schemes.${name}`)]), (scheme) => send({ scheme, head: 0 }));
  const heads = segments(say("head"), [], (head) => send({ scheme: shown, head }));
  const headField = Object.assign(captioned(say("head"), heads), { hidden: true });

  function draw(data, { scheme }) {
    shown = scheme;
    alert.set("");
    [about.textContent, source.textContent] = [say(`schemes.${scheme}.about`), say("schemes.source", data)];
    const kind = { t5: "bias", rotary: "rotary", vit: "patches" }[scheme] ?? "added";
    titles.forEach((title, index) => (title.textContent = say(`schemes.${kind}.${index ? "effect" : "table"}`)));
    heads.offer(numbered(data.heads));
    heads.set(data.head);
    [headField.hidden, table.hidden, curve.hidden] = [!data.heads, Boolean(data.figure), !data.figure];
    const position = say(scheme === "vit" ? "axis.patch" : "axis.position");
    const left = matrix(data.table, position, say(scheme === "rotary" ? "axis.pair" : "axis.dimension"), say(scheme === "rotary" ? "value.cosine" : "value.value"), usualSize);
    const right = data.heads
      ? matrix(data.effect, say("axis.query_position"), say("axis.key_position"), say(scheme === "t5" ? "value.bias" : "value.scores"))
      : matrix(data.effect, position, position, say("value.cosine"), () => 1);
    if (scheme === "vit") Object.assign(right, { values: folded(data.effect, right.values), rowTitle: say("axis.folded_row"), columnTitle: say("axis.folded_column") });
    return Promise.all([data.figure ? curve.show(data.figure) : table.show(left), effect.show({ ...right, square: true })]);
  }

  const send = channel("scheme", element, draw, (error) => (alert.set(error), picker.set(shown)));
  element.append(h(".heading", h("h2", say("schemes.title")), picker), alert, about, h(".parts", h(".part", titles[0], table, curve), h(".part", titles[1], effect)), h(".toolbar", headField, source));
  picker.set(page.scheme ?? "sinusoids");
  send({ scheme: page.scheme ?? "sinusoids", head: 0 });
  return Object.assign(element, { state: () => ({ page: { scheme: shown ?? page.scheme ?? null } }) });
}
