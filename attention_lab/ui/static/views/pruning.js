/** How many heads the output can spare. */
import { button } from "../core/controls.js";
import { h } from "../core/dom.js";
import { chart } from "../core/plot.js";
import { say } from "../core/words.js";
import { drawer } from "./drawer.js";

export function pruning(store) {
  let found;
  let seed = 0;
  const [figure, verdict] = [chart(say("prune.title"), 300), h("p.verdict")];
  const apply = button("", () => {
    store.edit((edits) => ({ ...edits, heads_off: found.order.slice(0, found.breaks.ranked) }));
    scrollTo({ top: 0 });
  });
  const shuffle = button(say("prune.shuffle"), () => ((seed = (seed + 1) % 10000), element.show(store.shown)));
  const content = h(".beside", figure, h(".explain", verdict, h("p.note", say("prune.method")), h(".row", apply, shuffle)));
  const element = drawer("prune", "pruning", content, (data) => {
    found = data;
    const { ranked, random } = data.breaks;
    const when = (count) => (count === null ? say("prune.never") : say("prune.at", { count, total: data.order.length }));
    verdict.textContent = ranked === 0 ? say("prune.already") : say("prune.verdict", { ranked: when(ranked), random: when(random) });
    Object.assign(apply, { hidden: !ranked, textContent: say("prune.apply", { count: ranked }) });
    return figure.show(data.figure);
  });
  // The curve starts from every head on, whichever are off at the moment.
  element.show = ({ model, text, target, intervention }) =>
    element.request({ model, text, target, intervention: { ...intervention, heads_off: [] }, seed });
  return element;
}
