/** Turns a part of the page into plain SVG shapes and text, which slide programs can open and edit. */
/** @import { Drawing } from "../core/types.js" */
import { present } from "../core/arrays.js";
import { s } from "./saving.js";

const MARGIN = 12;
const COPIED = ["stroke-width", "stroke-dasharray", "stroke-linecap", "stroke-linejoin", "opacity"];
const FONT = ["font-size", "font-weight", "font-style"];
const SIDES = /** @type {const} */ (["Top", "Right", "Bottom", "Left"]);

/** The file's top left corner, in the window. @typedef {{x: number, y: number}} Origin */

/** Slide programs know neither color-mix() nor color(), so a canvas works each colour out. */
const pixel = present(document.createElement("canvas").getContext("2d", { willReadFrequently: true }));

/** @param {"fill" | "stroke"} name @param {string} colour any CSS colour @param {number} strength */
function paint(name, colour, strength = 1) {
  if (colour === "none") return { [name]: "none" };
  pixel.clearRect(0, 0, 1, 1);
  pixel.fillStyle = colour;
  pixel.fillRect(0, 0, 1, 1);
  const [red, green, blue, alpha] = pixel.getImageData(0, 0, 1, 1).data;
  if (!alpha) return { [name]: "none" };
  return { [name]: `rgb(${red},${green},${blue})`, [`${name}-opacity`]: ((strength * alpha) / 255).toFixed(2) };
}

/** @param {CSSStyleDeclaration} style @param {string[]} names */
const attributes = (style, names) =>
  Object.fromEntries(names.map((name) => [name, style.getPropertyValue(name).replaceAll("px", "")]));

/** @param {number} length */
const rounded = (length) => Math.round(4 * length) / 4;

/** @param {Element | Range} part @param {Origin} origin */
function boundsOf(part, origin) {
  const { left, top, right, bottom } = part.getBoundingClientRect();
  // The edges are rounded, and not the sizes, so that neighbours leave no seam.
  const [x, y, toX, toY] = [left - origin.x, top - origin.y, right - origin.x, bottom - origin.y].map(rounded);
  return new DOMRect(x, y, toX - x, toY - y);
}

/** Returns a copy of an SVG element that carries the stylesheet's rules as attributes. @param {Element} element @returns {Element} */
function styled(element) {
  const style = getComputedStyle(element);
  const copy = /** @type {Element} */ (element.cloneNode());
  const own = {
    ...attributes(style, element.tagName === "text" ? [...COPIED, ...FONT, "text-anchor"] : COPIED),
    ...paint("fill", style.fill, Number(style.fillOpacity)),
    ...paint("stroke", style.stroke, Number(style.strokeOpacity)),
  };
  for (const name of ["class", "style", "tabindex"]) copy.removeAttribute(name);
  for (const [name, value] of Object.entries(own)) copy.setAttribute(name, value);
  copy.append(
    ...[...element.childNodes].map((child) => (child instanceof Element ? styled(child) : child.cloneNode())),
  );
  return copy;
}

/** @param {SVGSVGElement} svg @param {Origin} origin */
function placed(svg, origin) {
  const { a, d, e, f } = present(svg.getScreenCTM());
  const transform = `matrix(${a.toFixed(4)} 0 0 ${d.toFixed(4)} ${rounded(e - origin.x)} ${rounded(f - origin.y)})`;
  return s("g", { transform }, ...styled(svg).children);
}

/** Returns an element's background and borders. @param {DOMRect} bounds @param {CSSStyleDeclaration} style @returns {(Element | false)[]} */
function box({ x, y, width, height, right, bottom }, style) {
  const rx = Math.min(Number.parseFloat(style.borderTopLeftRadius), height / 2);
  const pens = SIDES.map((side) => ({
    ...paint("stroke", style[`border${side}Color`]),
    "stroke-width": Number.parseFloat(style[`border${side}Width`]),
    "stroke-dasharray": style[`border${side}Style`] === "dashed" ? "4 3" : "none",
  }));
  const fill = paint("fill", style.backgroundColor);
  const framed = pens.every((pen) => pen["stroke-width"]);
  if (framed) return [s("rect", { x, y, width, height, rx, ...fill, ...pens[0] })];
  const corners = [`${x},${y}`, `${right},${y}`, `${right},${bottom}`, `${x},${bottom}`];
  return [
    fill.fill !== "none" &&
      s("rect", { x, y, width, height, rx, ...fill, "shape-rendering": rx ? "auto" : "crispEdges" }),
    ...pens.map(
      (pen, side) =>
        pen["stroke-width"] > 0 && s("path", { d: `M${corners[side]}L${corners[(side + 1) % 4]}`, ...pen }),
    ),
  ];
}

/**
 * The file's font may be narrower than the page's, so a line is held by the end that the page aligns.
 * @param {string} text @param {DOMRect} bounds @param {CSSStyleDeclaration} style
 */
function line(text, { left, right, top, bottom }, style) {
  const anchor = style.textAlign === "center" ? "middle" : /right|end/.test(style.textAlign) ? "end" : "start";
  const x = { start: left, middle: (left + right) / 2, end: right }[anchor];
  const y = rounded((top + bottom) / 2 + 0.35 * Number.parseFloat(style.fontSize));
  const font = { ...attributes(style, FONT), "text-anchor": anchor, "text-decoration": style.textDecorationLine };
  return s("text", { x, y, ...font, ...paint("fill", style.color) }, text);
}

/** Returns a range for each line into which the page has wrapped a text. @param {Text} node */
function linesOf(node) {
  /** @type {{range: Range, top: number}[]} */
  const found = [];
  for (const { 0: word, index = 0 } of node.data.matchAll(/[^\s-]+-?|-/g)) {
    const range = new Range();
    range.setStart(node, index);
    range.setEnd(node, index + word.length);
    const { top } = range.getBoundingClientRect();
    const last = found.at(-1);
    if (last && Math.abs(last.top - top) < 4) last.range.setEnd(node, range.endOffset);
    else found.push({ range, top });
  }
  return found.map(({ range }) => range);
}

/** @param {Element} element @param {Origin} origin @returns {(Element | false)[]} */
function shapes(element, origin) {
  const style = getComputedStyle(element);
  const bounds = boundsOf(element, origin);
  if (style.display === "none" || style.visibility === "hidden" || element.matches(".unsaved, .figure-menu")) return [];
  if (element instanceof SVGSVGElement) return [placed(element, origin)];
  const all = box(bounds, style);
  if (element instanceof HTMLImageElement) {
    const { x, y, width, height } = bounds;
    all.push(s("image", { href: element.src, x, y, width, height, style: `image-rendering: ${style.imageRendering}` }));
  }
  if (element instanceof HTMLInputElement) all.push(line(element.value, bounds, style));
  for (const child of element.childNodes) {
    if (child instanceof Element) all.push(...shapes(child, origin));
    if (child instanceof Text)
      all.push(...linesOf(child).map((range) => line(String(range), boundsOf(range, origin), style)));
  }
  return style.opacity === "1" ? all : [s("g", { opacity: style.opacity }, ...all)];
}

/**
 * Returns what `element` looks like now: its backgrounds, borders, text, images and SVG. Shadows, gradients, canvases and
 * ::before are left out, and so is anything with the class "unsaved".
 * @param {HTMLElement} element @param {number} [width] in the file, if not that on the screen @returns {Drawing}
 */
export function outlineOf(element, width = element.scrollWidth) {
  for (const each of element.getAnimations({ subtree: true })) each.finish();
  const { x, y } = element.getBoundingClientRect();
  const scale = width / element.scrollWidth;
  const content = [s("g", { transform: `translate(${MARGIN} 0) scale(${scale})` }, ...shapes(element, { x, y }))];
  return { width: width + 2 * MARGIN, height: scale * element.scrollHeight + MARGIN, content };
}
