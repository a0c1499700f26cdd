/** Unpacks a saved file's plotly.js and data, and draws them. */
import { bytesOf, present } from "../core/arrays.js";
import { view } from "./viewer.js";

/** @param {string} id */
function unzipped(id) {
  const zipped = new Blob([bytesOf(present(document.getElementById(id)).textContent)]);
  return new Response(zipped.stream().pipeThrough(new DecompressionStream("gzip"))).text();
}

const [plotly, data] = await Promise.all(["plotly", "data"].map(unzipped));
await document.fonts.load("1em Inter").catch(() => {});
document.head.append(Object.assign(document.createElement("script"), { text: plotly }));
document.body.classList.toggle("dark", matchMedia("(prefers-color-scheme: dark)").matches);
view(present(document.querySelector("main")), JSON.parse(data));
// In a notebook, the frame takes the height of what is in it.
const fit = () => frameElement?.setAttribute("height", String(document.body.scrollHeight + 4));
new ResizeObserver(fit).observe(document.body);
