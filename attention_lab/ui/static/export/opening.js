/** What every saved file does as it opens. */
import { bytesOf, present } from "../core/arrays.js";

/** The text that exports/page.py packed into the element with that id. @param {string} id */
export function unzipped(id) {
  const zipped = new Blob([bytesOf(present(document.getElementById(id)).textContent)]);
  return new Response(zipped.stream().pipeThrough(new DecompressionStream("gzip"))).text();
}

/** Returns the element to draw in and the file's data, once the font and the theme are set. */
export async function opened() {
  const [data] = await Promise.all([unzipped("data"), document.fonts.load("1em Inter").catch(() => {})]);
  document.body.classList.toggle("dark", matchMedia("(prefers-color-scheme: dark)").matches);
  // In a notebook, the frame takes the height of what is in it.
  const fit = () => frameElement?.setAttribute("height", String(document.body.scrollHeight + 4));
  new ResizeObserver(fit).observe(document.body);
  return { root: present(document.querySelector("main")), saved: JSON.parse(data) };
}
