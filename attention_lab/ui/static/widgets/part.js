/** One of several pictures in a card, under its name and over a note. */
/** @import { Caption } from "../core/types.js" */
/** @import { ComponentChildren, FunctionComponent } from "../vendor/preact.js" */
import { classes } from "../core/hooks.js";
import { html } from "../vendor/preact.js";
import { Explained } from "./terms.js";

/**
 * Other properties go to the `picture`, a Chart or a Heatmap. A saved file of it says `details` under the name.
 * @param {{name: string, picture: FunctionComponent<any>, details: Caption, note?: string, class?: string,
 *   children?: ComponentChildren}} props
 */
export const Part = ({ name, picture, details, note, class: style, children, ...rest }) => html`
  <div class=${classes("part", style)}>
    <h4><${Explained} text=${name} /></h4>
    <${picture} name=${name} details=${details} caption=${[name, ...details]} ...${rest} />
    ${children}
    ${note && html`<p class="note"><${Explained} text=${note} /></p>`}
  </div>`;
