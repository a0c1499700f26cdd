/** The encoder-decoder as a picture made of buttons. Data flows from the top down. */
import { fill, h } from "../core/dom.js";
import { modelOf, say } from "../core/words.js";

const ATTENTION = [["project", "split", "scores", "mask"], ["softmax", "mix", "concat"]];

/** @param {(place: {kind: string, block: string}) => void} onPick */
export function diagram(onPick) {
  const element = h(".diagram", { role: "group", ariaLabel: say("anatomy.section.model") });
  let drawnFor;

  const block = (kind, name) =>
    h(`button.block.${name}`, { type: "button", dataset: { id: `${kind}-${name}` }, onclick: () => onPick({ kind, block: name }) }, say(`block.${name}`));
  const row = (kind, names) => h(".blocks", names.map((name) => block(kind, name)));
  /** The bracket at its side is the residual: the input going round the sublayer to the sum. */
  const sublayer = (kind, name, title, rows) =>
    h(".sublayer", h(`.inner.${name}`, title && h("span.name", title), rows.map((names) => row(kind, names))), row(kind, [`${name}_residual`, `${name}_norm`]));
  const attention = (kind) => sublayer(kind, "attention", say(`diagram.${kind}`), ATTENTION);
  const stack = (kind, layers, sublayers, end) =>
    h(
      `.stack.${kind}`,
      h("h3", say(`kind.${kind}`)),
      row(kind, ["tokens", "embedding", "positions"]),
      h(".repeated", h("span.times", say("diagram.layers", { count: layers })), sublayers, sublayer(kind, "feed", null, [["feed"]])),
      end,
    );

  element.show = ({ model, kind, block: name }) => {
    if (model !== drawnFor) {
      const { layers } = modelOf((drawnFor = model));
      fill(
        element,
        stack("encoder", layers.encoder, attention("encoder"), layers.decoder ? h("p.memory", say("diagram.memory")) : row("encoder", ["label"])),
        layers.decoder && stack("decoder", layers.decoder, [attention("decoder"), attention("cross")], row("decoder", ["next_token"])),
      );
    }
    for (const each of element.querySelectorAll(".block")) each.ariaPressed = String(each.dataset.id === `${kind}-${name}`);
  };
  return element;
}
