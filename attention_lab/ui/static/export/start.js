/** Unpacks a saved file's plotly.js and data, and draws them. */
import { opened, unzipped } from "./opening.js";
import { view } from "./viewer.js";

const [plotly, { root, saved }] = await Promise.all([unzipped("plotly"), opened()]);
document.head.append(Object.assign(document.createElement("script"), { text: plotly }));
view(root, saved);
