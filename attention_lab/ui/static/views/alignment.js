/** Which source word each word of the translation comes from. */
import { at } from "../core/arrays.js";
import { captioned, numbered, segments } from "../core/controls.js";
import { fill, h } from "../core/dom.js";
import { percent } from "../core/format.js";
import { say } from "../core/words.js";
import { UNIT } from "../core/theme.js";
import { drawer } from "./drawer.js";
import { lines } from "./lines.js";

export function alignment({ link }) {
  let found, chosen;
  const choose = (fields) => ((chosen = { ...chosen, ...fields }), draw());
  const layers = segments(say("layer"), [], (layer) => choose({ layer }));
  const steps = segments(say("align.step"), ["predicted", "read"].map((rows) => [rows, say(`align.${rows}`)]), (rows) => choose({ rows }));
  const [picture, pairs, method] = [lines({ link, height: 300, tokensOnly: true }), h(".pairs"), h("p.note")];

  function draw() {
    const { layer, rows } = chosen;
    const { target, source, weights, links, accuracy } = found.choices[layer][rows];
    layers.offer(numbered(found.choices.length));
    layers.set(layer);
    steps.set(rows);
    method.textContent = `${say(`align.method.${rows}`, { layer })} ${accuracy === null ? "" : say("align.accuracy", { share: percent(accuracy) })}`;
    fill(pairs, links.map(([t, s]) => h("span.pair", h("bdi", target.groups[t].label), " ← ", h("bdi", source.groups[s].label))));
    picture.show({ rows: target, columns: source, values: at(weights), scale: UNIT, rowTitle: say("align.target"), columnTitle: say("align.source") });
  }

  const controls = h(".row", captioned(say("layer"), layers), captioned(say("align.step"), steps));
  const element = drawer("align", "alignment", h(".beside", picture, h(".explain", controls, pairs, method)), (data, { model }) => {
    found = data;
    choose(chosen?.model === model ? {} : { model, ...data.best });
  });
  element.show = ({ model, text, target, intervention }) => element.request({ model, text, target, intervention });
  return element;
}
