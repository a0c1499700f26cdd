/** The address bar always holds the state. ui/links.py has the format, and reads it. */
import { remember } from "./memory.js";
import { ask } from "./server.js";

const VERSION = 1;
const MOST_CHARACTERS = 30000;

/** The host's link brings a key. It is taken out of the address, so that no copied link has it. */
export function takeKey() {
  const [, key] = location.hash.match(/^#key=([\w-]+)$/) ?? [];
  if (!key) return false;
  remember("key", key);
  history.replaceState(null, "", location.pathname + location.search);
  return true;
}

/** @returns {Promise<{data?: object, error?: string}>} This browser's own history also keeps what links leave out. */
export async function readAddress() {
  if (history.state?.tab) return { data: history.state };
  return location.hash.length > 1 ? ask("open_link", { link: location.hash.slice(1, MOST_CHARACTERS + 2) }) : {};
}

async function packed(state) {
  const deflated = new Blob([JSON.stringify(state)]).stream().pipeThrough(new CompressionStream("deflate"));
  const bytes = new Uint8Array(await new Response(deflated).arrayBuffer());
  const base64 = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
  return `${VERSION}.${base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "")}`;
}

/** @returns {Promise<{hash: string, leftOut: string | null}>} */
export async function linkTo(state) {
  const uploaded = state.scene?.picture?.startsWith("upload-");
  const link = await packed(uploaded ? { ...state, scene: { ...state.scene, picture: null }, without_picture: true } : state);
  if (link.length > MOST_CHARACTERS) return { hash: `#${await packed({ tab: state.tab })}`, leftOut: "scene" };
  return { hash: `#${link}`, leftOut: uploaded ? "picture" : null };
}

/** Back undoes a new sentence, edit, tab or lesson step. Another head or view, or a slider on its way, is no new entry. */
export function isNewEntry(before, now) {
  const weighty = ({ tab, scene, lesson }) => {
    const { model, text, target, pair, picture, other, choice, intervention } = scene ?? {};
    const { temperature, ...edits } = intervention ?? {};
    return JSON.stringify([tab, lesson, model, text, target, pair, picture, other, choice, edits, temperature === 1]);
  };
  return weighty(before) !== weighty(now);
}
