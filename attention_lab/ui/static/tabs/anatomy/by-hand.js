/** By hand: the choice between arrows to drag and tables to type in. */
/** @import { TabProps } from "../../core/types.js" */
import { say } from "../../core/settings.js";
import { html, useState } from "../../vendor/preact.js";
import { named, Segments } from "../../widgets/controls.js";
import { Arrows, UNMOVED } from "./arrows.js";
import { Tables } from "./tables.js";

/** @param {TabProps} tab */
export function ByHand({ page }) {
  const [setAside, putAside] = useState(page.arrows);
  /** @param {string} choice */
  function show(choice) {
    putAside(page.arrows);
    page.arrows = choice === "arrows" ? (setAside ?? UNMOVED) : undefined;
  }
  return html`
    <section class="tab-section by-hand">
      <div class="toolbar">
        <${Segments} name=${say("hand.show")} value=${page.arrows ? "arrows" : "hand"}
          options=${named("hand.show", ["arrows", "hand"])} onChange=${show} />
      </div>
      <${page.arrows ? Arrows : Tables} page=${page} />
    </section>`;
}
