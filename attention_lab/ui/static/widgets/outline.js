/** Turns a part of the page into plain SVG shapes and text, which slide programs can open and edit. */
/** @import { Drawing } from "../core/types.js" */
import { present } from "../core/arrays.js";
import { s } from "./saving.js";

const MARGIN = 12;
const COPIED = ["stroke-width", "stroke-dasharray", "stroke-linecap", "stroke-linejoin", "opacity"];
const FONT = ["font-size", "font-weight", "font-style", "text-anchor"];
const SIDES = /** @type {const} */ (["Top", "Right", "Bottom", "Left"]);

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

/** Returns a copy of an SVG element that carries the stylesheet's rules as attributes. @param {Element} element @returns {Element} */
function styled(element) {
  const [style, copy] = [getComputedStyle(element), /** @type {Element} */ (element.cloneNode())];
  const own = {
    ...attributes(style, element.tagName === "text" ? [...COPIED, ...FONT] : COPIED),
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

/** @param {SVGSVGElement} svg */
function placed(svg) {
  const { a, d, e, f } = present(svg.getScreenCTM());
  return s("g", { transform: `matrix(${a} 0 0 ${d} ${e} ${f})` }, ...styled(svg).children);
}

/** Returns an element's background and borders. @param {Element} element @param {CSSStyleDeclaration} style */
function box(element, style) {
  const { x, y, width, height, right, bottom } = element.getBoundingClientRect();
  const rx = Math.min(Number.parseFloat(style.borderTopLeftRadius), height / 2);
  const widths = SIDES.map((side) => Number.parseFloat(style[`border${side}Width`]));
  /** @param {number} side */
  const pen = (side) => ({
    ...paint("stroke", style[`border${SIDES[side]}Color`]),
    "stroke-width": widths[side],
    "stroke-dasharray": style.borderTopStyle === "dashed" ? "4 3" : "none",
  });
  const [fill, framed] = [paint("fill", style.backgroundColor), widths.every(Boolean)];
  const corners = [`${x},${y}`, `${right},${y}`, `${right},${bottom}`, `${x},${bottom}`];
  return [
    (framed || fill.fill !== "none") && s("rect", { x, y, width, height, rx, ...fill, ...(framed && pen(0)) }),
    ...widths.map(
      (wide, side) =>
        !framed && wide > 0 && s("path", { d: `M${corners[side]}L${corners[(side + 1) % 4]}`, ...pen(side) }),
    ),
  ];
}

/**
 * The file's font may be narrower than the page's, so a line is held by the end that the page aligns.
 * @param {string} text @param {{left: number, right: number, top: number, bottom: number}} at @param {CSSStyleDeclaration} style
 */
function line(text, { left, right, top, bottom }, style) {
  const anchor = style.textAlign === "center" ? "middle" : /right|end/.test(style.textAlign) ? "end" : "start";
  const x = { start: left, middle: (left + right) / 2, end: right }[anchor];
  const y = (top + bottom) / 2 + 0.35 * Number.parseFloat(style.fontSize);
  return s(
    "text",
    {
      x,
      y,
      ...attributes(style, FONT),
      "text-anchor": anchor,
      "text-decoration": style.textDecorationLine,
      ...paint("fill", style.color),
    },
    text,
  );
}

/** Returns a text, line by line as the page has wrapped it. @param {Text} node @param {CSSStyleDeclaration} style */
function lines(node, style) {
  /** @type {{start: number, range: Range, top: number}[]} */
  const found = [];
  for (const { 0: word, index = 0 } of node.data.matchAll(/[^\s-]+-?|-/g)) {
    const range = new Range();
    range.setStart(node, index);
    range.setEnd(node, index + word.length);
    const [{ top }, last] = [range.getBoundingClientRect(), found.at(-1)];
    if (last && Math.abs(last.top - top) < 4) last.range.setEnd(node, range.endOffset);
    else found.push({ start: index, range, top });
  }
  return found.map(({ range }) => line(range.toString(), range.getBoundingClientRect(), style));
}

/** @param {Element} element @returns {(Element | false)[]} */
function shapes(element) {
  const style = getComputedStyle(element);
  if (style.display === "none" || style.visibility === "hidden" || element.matches(".unsaved, .figure-menu")) return [];
  if (element instanceof SVGSVGElement) return [placed(element)];
  const inside =
    element instanceof HTMLInputElement
      ? [line(element.value, element.getBoundingClientRect(), style)]
      : [...element.childNodes].flatMap(
          /** @returns {(Element | false)[]} */ (child) =>
            child instanceof Element ? shapes(child) : child instanceof Text ? lines(child, style) : [],
        );
  const all = [...box(element, style), ...inside];
  return style.opacity === "1" ? all : [s("g", { opacity: style.opacity }, ...all)];
}

/**
 * Returns what `element` looks like now: its backgrounds, borders, text and SVG. Shadows, gradients, canvases and
 * ::before are left out, and so is anything with the class "unsaved".
 * @param {HTMLElement} element @returns {Drawing}
 */
export function outlineOf(element) {
  for (const each of element.getAnimations({ subtree: true })) each.finish();
  const { x, y } = element.getBoundingClientRect();
  return {
    width: element.scrollWidth + 2 * MARGIN,
    height: element.scrollHeight + MARGIN,
    content: [s("g", { transform: `translate(${MARGIN - x} ${-y})` }, ...shapes(element))],
  };
}
