/** Figures as files. Every figure gives itself as SVG, under a caption that says what it shows. */
/** @import { Caption, Drawing } from "../core/types.js" */
/** @import { Actions } from "./controls.js" */

import { present } from "../core/arrays.js";
import { say } from "../core/settings.js";
import { fontFamily, theme } from "../core/theme.js";
import { html } from "../vendor/preact.js";
import { Menu } from "./controls.js";

const PNG_SCALE = 3;
/** Browsers refuse a canvas with many more pixels than this. */
const MOST_PIXELS = 16e6;
const LEAST_WIDTH = 560;

/** @param {string} title @param {string} ending @param {Blob} content */
export function download(title, ending, content) {
  const name = (title.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? ["figure"]).join("-").slice(0, 80);
  const href = URL.createObjectURL(content);
  Object.assign(document.createElement("a"), { href, download: `${name}.${ending}` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
}

/**
 * An SVG element. Text only ever enters as a text node.
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 * @param {(Element | string | false)[]} children
 */
export function s(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  element.append(...children.filter((child) => child !== false));
  return element;
}

/** @param {string} line @param {number} most characters */
const wrapped = (line, most) => line.match(new RegExp(`\\S.{0,${most}}(?=\\s|$)|\\S.{0,${most}}`, "gsu")) ?? [];

/** @param {Caption} caption @param {Drawing} drawing */
function asSvg([title, ...details], drawing) {
  const { card, ink, faint } = theme();
  const width = Math.max(LEAST_WIDTH, Math.ceil(drawing.width));
  const lines = [
    ...wrapped(title, Math.floor(width / 10.5)).map((text) => ({ text, "font-size": 17, "font-weight": 600 })),
    ...details
      .flatMap((line) => wrapped(line, Math.floor(width / 8)))
      .map((text) => ({ text, "font-size": 13, fill: faint })),
  ];
  const top = 20 * lines.length + 16;
  const height = top + Math.ceil(drawing.height);
  const root = s(
    "svg",
    { width, height, viewBox: `0 0 ${width} ${height}`, "font-family": fontFamily(), "font-size": 15, fill: ink },
    s("rect", { width, height, fill: card }),
    ...lines.map(({ text, ...font }, index) =>
      s("text", { x: width / 2, y: 24 + 20 * index, "text-anchor": "middle", ...font }, text),
    ),
    s("g", { transform: `translate(${(width - drawing.width) / 2} ${top})` }, ...drawing.content),
  );
  // Slide programs draw a box for a direction mark, and XML has no place for a control character.
  return new XMLSerializer().serializeToString(root).replace(/[\u2068\u2069]|[^\P{Cc}\t\n\r]/gu, "");
}

/** @param {string} svg @returns {Promise<Blob>} */
async function asPng(svg) {
  const image = Object.assign(new Image(), { src: `data:image/svg+xml,${encodeURIComponent(svg)}` });
  await image.decode();
  const scale = Math.min(PNG_SCALE, Math.sqrt(MOST_PIXELS / (image.width * image.height)));
  const canvas = document.createElement("canvas");
  canvas.width = scale * image.width;
  canvas.height = scale * image.height;
  canvas.getContext("2d")?.drawImage(image, 0, 0, canvas.width, canvas.height);
  return present(await new Promise((done) => canvas.toBlob(done)));
}

/**
 * The arrow that saves a figure, and offers any `more` actions.
 * @param {{caption: Caption, draw: () => Drawing | Promise<Drawing>, more?: Actions}} props
 */
export function FigureMenu({ caption, draw, more = [] }) {
  /** @param {"svg" | "png"} ending */
  async function save(ending) {
    const svg = asSvg(caption, await draw());
    download(caption[0], ending, ending === "png" ? await asPng(svg) : new Blob([svg], { type: "image/svg+xml" }));
  }
  const actions = [[say("save.svg"), () => save("svg")], [say("save.png"), () => save("png")], ...more];
  return html`<${Menu} class="figure-menu" button="icon save" title=${say("save.figure")} actions=${actions} />`;
}
