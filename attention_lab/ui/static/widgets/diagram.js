/** Any picture made of HTML and SVG, with the arrow that saves it as a file for a slide. */
/** @import { Caption } from "../core/types.js" */
/** @import { ComponentChildren } from "../vendor/preact.js" */
import { useElement } from "../core/hooks.js";
import { html } from "../vendor/preact.js";
import { outlineOf } from "./outline.js";
import { FigureMenu } from "./saving.js";

/**
 * The file has `caption` above what is on the screen. A class goes on the element around the children.
 * @param {{caption: Caption, class?: string, children: ComponentChildren}} props
 */
export function Diagram({ caption, class: style, children }) {
  const element = useElement();
  return html`<div class="figure">
    <div ref=${element} class=${style}>${children}</div>
    <${FigureMenu} caption=${caption} draw=${() => outlineOf(element.current)} />
  </div>`;
}
