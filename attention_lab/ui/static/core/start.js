/** Fills one of Gradio's HTML components with the module of that name in tabs/. */
import { connect } from "./server.js";

/** @param {string} name @param {HTMLElement} root @param {object} server Gradio's server functions */
export async function start(name, root, server) {
  const [{ mount }] = await Promise.all([import(`../tabs/${name}.js`), connect(server)]);
  mount(root);
}
