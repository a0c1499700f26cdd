/** Explore's drawers, each offered for the models that it applies to. */
import { modelOf, takesPicture } from "../core/words.js";
import { alignment } from "./alignment.js";
import { compare } from "./compare.js";
import { hiding } from "./hiding.js";
import { pruning } from "./pruning.js";

const APPLIES = {
  // It runs the model twice for each of its heads, which takes a large one many seconds.
  prune: ({ own }) => own,
  align: ({ layers }) => "cross" in layers,
  hide: ({ task }) => task === "classifier",
  compare: ({ id }) => !takesPicture(id),
};

export function exploreDrawers({ store, link, page }) {
  const drawers = { prune: pruning(store), align: alignment({ link }), hide: hiding({ link }), compare: compare({ link, typed: page.compared }) };
  const { compare: pair, ...others } = drawers;
  for (const [name, drawer] of Object.entries(drawers)) drawer.open = Boolean(page.drawers?.includes(name));
  /** One that a link or a lesson has opened is below the fold. */
  let toReveal = drawers[page.drawers?.[0]];
  return {
    elements: Object.values(drawers),
    show(scene) {
      for (const [name, drawer] of Object.entries(drawers)) drawer.hidden = !APPLIES[name](modelOf(scene.model));
      for (const drawer of Object.values(others)) drawer.hidden || drawer.show(scene);
      toReveal?.revealWhenDrawn();
      toReveal = null;
    },
    compare: (...shown) => pair.hidden || pair.show(...shown),
    state: () => ({ drawers: Object.keys(drawers).filter((name) => drawers[name].open && !drawers[name].hidden), compared: pair.typed() }),
  };
}
