/** Figures as files. Every figure can give itself as SVG, and its PNG is drawn from that. */
import { bytesOf } from "./arrays.js";
import { menu } from "./controls.js";
import { h } from "./dom.js";
import { theme } from "./theme.js";
import { say } from "./words.js";

const PNG_SCALE = 3;

export function download(name, blob) {
  const href = URL.createObjectURL(blob);
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
}

export const downloadEncoded = (name, base64) => download(name, new Blob([bytesOf(base64)]));

export const fileName = (title) => title.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, "-").replace(/^-|-$/g, "").slice(0, 60) || "figure";

/** An SVG element. As with `h`, text only ever enters as a text node. */
export function s(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children.flat(Infinity).filter(Boolean));
  return element;
}

/** A whole SVG file, in the theme's colours, with a title above `children`. */
export function drawing(title, width, height, ...children) {
  const { card, ink, template } = theme();
  const root = s(
    "svg",
    { width, height: height + 36, viewBox: `0 -36 ${width} ${height + 36}`, "font-family": template.layout.font.family, "font-size": 15, fill: ink },
    s("rect", { y: -36, width, height: height + 36, fill: card }),
    s("text", { x: width / 2, y: -13, "text-anchor": "middle", "font-weight": 600 }, title),
    children,
  );
  return new XMLSerializer().serializeToString(root);
}

async function asPng(svg) {
  const image = h("img", { src: `data:image/svg+xml,${encodeURIComponent(svg)}` });
  await image.decode();
  const canvas = h("canvas", { width: PNG_SCALE * image.width, height: PNG_SCALE * image.height });
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  return new Promise((done) => canvas.toBlob(done));
}

/** @param {() => string} title @param {() => string | Promise<string>} asSvg @param {() => [string, Function][]} more */
export function figureMenu(title, asSvg, more = () => []) {
  // Slide programs draw a box for a direction mark, and XML has no place for a control character.
  const svg = async () => (await asSvg()).replace(/[\u2068\u2069\0-\b\v\f\x0e-\x1f]/g, "");
  const element = menu("", () => [
    [say("save.svg"), async () => download(`${fileName(title())}.svg`, new Blob([await svg()], { type: "image/svg+xml" }))],
    [say("save.png"), async () => download(`${fileName(title())}.png`, await asPng(await svg()))],
    ...more(),
  ], "icon.save");
  Object.assign(element.firstChild, { ariaLabel: say("save.figure"), title: say("save.figure") });
  element.classList.add("figure-menu");
  return element;
}
