/** The views beside the heatmap: Lines or Picture, Steps, Inside and Change. One shows at a time. */
/** @import { Page } from "../../core/types.js" */
/** @import { ShownHead, ViewProps } from "./types.js" */
import { largest, present } from "../../core/arrays.js";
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

/** @param {ViewProps<ShownHead>} props */
function Change({ explorer: { focus, page }, shown: { scene, data, change, title, details } }) {
  const followsOld =
    scene.kind !== "encoder" && !scene.target && !data.outcome.follows_new && data.outcome.steps.length > 0;
  const about = say(largest(present(change).values) < 5e-5 ? "change.none" : "change.about");
  return html`
    <div class="change">
      <${Heatmap} name=${say("side.change")} matrix=${change} focus=${focus} kept=${[page, "change"]} height=${296}
        caption=${[`${title}: ${say("value.change")}`, say("change.about"), ...details]} />
      <p class="note">${about}${followsOld && ` ${say("change.rows")}`}</p>
    </div>`;
}

/** @type {Record<Side, (props: ViewProps<ShownHead>) => unknown>} */
export const SIDES = {
  lines: ({ explorer, shown: { matrix, title, details } }) =>
    html`<${Lines} matrix=${matrix} caption=${[title, ...details]} focus=${explorer.focus} />`,
  picture: ({ explorer: { focus, page, hide }, shown: { data, matrix, title, details } }) => html`
    <${Picture} picture=${data.picture} matrix=${matrix} caption=${[title, ...details]} focus=${focus} page=${page}
      onHide=${(page.blocking || page.calm) && ((/** @type {number[]} */ tokens) => hide("encoder", tokens))} />`,
  painting: ({ explorer: { focus, page, pick }, shown: { scene, data, title, details } }) => html`
    <${Painting} outcome=${data.outcome} place=${scene} caption=${[title, ...details.slice(1)]} focus=${focus} page=${page} onPick=${pick} />`,
  steps: Steps,
  inside: Inside,
  change: Change,
};

/** The first is the one that suits the head best. @param {ShownHead} shown @returns {Side[]} */
export function sidesFor({ scene, data, change }) {
  const painted = data.outcome.painting && scene.kind === "cross";
  /** @type {(Side | false)[]} */
  const names = [
    data.picture && scene.kind === "encoder" ? "picture" : painted ? "painting" : "lines",
    data.outcome.steps.length > 0 && "steps",
    "inside",
    change !== null && "change",
  ];
  return names.filter((name) => name !== false);
}

/** @param {ShownHead} shown @param {Page} page */
export const sideOf = (shown, page) => sidesFor(shown).find((name) => name === page.side) ?? sidesFor(shown)[0];

/** @param {ViewProps<ShownHead>} props */
export function SidePanel(props) {
  const [{ page }, side] = [props.explorer, sideOf(props.shown, props.explorer.page)];
  return html`
    <${Segments} name=${say("side")} value=${side} options=${named("side", sidesFor(props.shown))}
      onChange=${(/** @type {Side} */ name) => (page.side = name)} />
    <div class="side-body ${side === "lines" ? "unprinted" : ""}" tabindex="0" role="group" aria-label=${say("side")}><${SIDES[side]} ...${props} /></div>`;
}
