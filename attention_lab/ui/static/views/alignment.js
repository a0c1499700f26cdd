/** Which source word each word of the translation comes from. */
import { at } from "../core/arrays.js";
import { captioned, numbered, segments } from "../core/controls.js";
import { fill, h } from "../core/dom.js";
import { say } from "../core/server.js";
import { UNIT } from "../core/theme.js";
import { drawer } from "./drawer.js";
import { lines } from "./lines.js";

export function alignment({ link }) {
  let found;
  let chosen = null;
  const picker = segments(say("layer"), [], (layer) => ((chosen = layer), draw()));
  const [picture, pairs, method] = [lines({ link, height: 300 }), h(".pairs"), h("p.note")];

  function draw() {
    const layer = chosen !== null && chosen < found.layers.length ? chosen : found.usual;
    const { target, source } = found;
    const { weights, links } = found.layers[layer];
    picker.offer(numbered(found.layers.length));
    picker.set(layer);
    method.textContent = say("align.method", { layer });
    fill(pairs, links.map(([t, s]) => h("span.pair", h("bdi", target.groups[t].label), " ← ", h("bdi", source.groups[s].label))));
    picture.show({ rows: target, columns: source, values: at(weights), scale: UNIT, rowTitle: say("align.target"), columnTitle: say("align.source") });
  }

  const content = h(".beside", picture, h(".prose", captioned(say("layer"), picker), pairs, method));
  const element = drawer("align", "alignment", content, (data) => ((found = data), draw()));
  element.show = ({ model, text, target, intervention }) => element.request({ model, text, target, intervention });
  return element;
}
