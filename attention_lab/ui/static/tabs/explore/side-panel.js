/** The views beside the heatmap: Lines or Picture, Steps, Inside and Change. One shows at a time. */
/** @import { Page } from "../../core/types.js" */
/** @import { HeadProps } from "./types.js" */
import { largest, present } from "../../core/arrays.js";
import { classes } from "../../core/hooks.js";
import { say } from "../../core/settings.js";
import { html } from "../../vendor/preact.js";
import { named, Segments } from "../../widgets/controls.js";
import { Heatmap } from "../../widgets/heatmap/heatmap.js";
import { Lines } from "../../widgets/lines.js";
import { Painting } from "../../widgets/painting.js";
import { Picture } from "../../widgets/picture.js";
import { Inside } from "./inside.js";
import { Steps } from "./steps.js";

/** @typedef {NonNullable<Page["side"]>} Side */

/** @param {HeadProps} props */
function Change({ focus, page, forced, scene, change, title, details }) {
  const about = say(largest(present(change).values) < 5e-5 ? "change.none" : "change.about");
  return html`
    <div class="change">
      <${Heatmap} name=${say("side.change")} matrix=${change} focus=${focus} kept=${[page, "change"]} height=${296}
        caption=${[`${title}: ${say("value.change")}`, say("change.about"), ...details]} />
      <p class="note">${about}${forced && scene.kind !== "encoder" && ` ${say("change.rows")}`}</p>
    </div>`;
}

/** @type {Record<Side, (props: HeadProps) => unknown>} */
export const SIDES = {
  lines: ({ focus, matrix, title, details }) =>
    html`<${Lines} matrix=${matrix} caption=${[title, ...details]} focus=${focus} />`,
  picture: ({ focus, page, hide, data, matrix, title, details }) => html`
    <${Picture} picture=${data.picture} matrix=${matrix} caption=${[title, ...details]} focus=${focus} page=${page}
      onHide=${(page.blocking || page.calm) && ((/** @type {number[]} */ tokens) => hide("encoder", tokens))} />`,
  painting: ({ focus, page, pick, outcome, scene, title, about }) => html`
    <${Painting} outcome=${outcome} place=${scene} caption=${[title, ...about]} focus=${focus} page=${page} onPick=${pick} />`,
  steps: Steps,
  inside: Inside,
  change: Change,
};

/** Returns the views on offer, the best for this head first. @param {HeadProps} head @returns {Side[]} */
export function sidesFor({ scene, data, outcome, change }) {
  const painted = outcome.painting && scene.kind === "cross";
  /** @type {(Side | false)[]} */
  const names = [
    data.picture && scene.kind === "encoder" ? "picture" : painted ? "painting" : "lines",
    outcome.steps.length > 0 && "steps",
    "inside",
    change !== null && "change",
  ];
  return names.filter((name) => name !== false);
}

/** @param {HeadProps} props */
export function SidePanel(props) {
  const sides = sidesFor(props);
  const side = sides.find((name) => name === props.page.side) ?? sides[0];
  return html`
    <${Segments} name=${say("side")} value=${side} options=${named("side", sides)}
      onChange=${(/** @type {Side} */ name) => (props.page.side = name)} />
    <div class=${classes("side-body", side === "lines" && "unprinted", side === "change" && "whole")} tabindex="0" role="group" aria-label=${say("side")}><${SIDES[side]} ...${props} /></div>`;
}
