/** Unpacks a saved file's plotly.js and data, and draws them. */
import { bytesOf } from "../core/arrays.js";
import { h } from "../core/dom.js";
import { view } from "./viewer.js";

function unzipped(id) {
  const zipped = new Blob([bytesOf(document.getElementById(id).textContent)]);
  return new Response(zipped.stream().pipeThrough(new DecompressionStream("gzip"))).text();
}

const [plotly, data] = await Promise.all(["plotly", "data"].map(unzipped));
document.head.append(h("script", plotly));
document.body.classList.toggle("dark", matchMedia("(prefers-color-scheme: dark)").matches);
view(document.querySelector("main"), JSON.parse(data));
// In a notebook, the frame takes the height of what is in it.
const frame = window.frameElement;
if (frame) new ResizeObserver(() => (frame.style.height = `${document.body.scrollHeight + 4}px`)).observe(document.body);
