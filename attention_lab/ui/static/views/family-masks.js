/** The masks that BERT, GPT and T5 really apply to one sentence. */
import { at } from "../core/arrays.js";
import { h } from "../core/dom.js";
import { maskOf, titles } from "../core/matrices.js";
import { channel } from "../core/server.js";
import { say } from "../core/words.js";
import { drawer } from "./drawer.js";
import { heatmap } from "./heatmap.js";

const FAMILIES = [
  ["bert", "bert-base-uncased", ["encoder"]],
  ["gpt", "distilgpt2", ["decoder"]],
  ["t5", "t5-small", ["encoder", "decoder", "cross"]],
];

export function familyMasks() {
  const rows = FAMILIES.map(([family, model, kinds]) => {
    const maps = kinds.map((kind) => heatmap({ name: `${model}: ${say(`kind.${kind}`)}`, height: 280 }));
    const parts = kinds.map((kind, index) => h(".part", h("h4", `${model}: ${say(`kind.${kind}`)}`), maps[index], h("p.note", say(`families.${family}.${kind}`))));
    const draw = (data) =>
      Promise.all(
        kinds.map((kind, index) => {
          const { queries, keys, mask } = data[kind];
          return maps[index].show(maskOf({ rows: queries, columns: keys, mask: at(mask), ...titles(queries, keys) }));
        }),
      );
    return { model, parts, draw };
  });
  const [first, ...others] = rows;
  const content = h(".family-masks", rows.map(({ parts }) => parts));
  // One after another, so that there is one download to follow at a time.
  const element = drawer("families", "family_masks", content, (data, { text }) => (first.draw(data), next(0, text)));
  const senders = others.map(({ draw }, index) => channel("family_masks", content, (data, { text }) => (draw(data), next(index + 1, text)), element.refuse));
  const next = (index, text) => senders[index]?.({ model: others[index].model, text });
  return Object.assign(element, { show: ({ text }) => element.request({ model: first.model, text }) });
}
