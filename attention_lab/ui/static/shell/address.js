/** The address bar always holds the view. ui/tabs/links.py has the format, and reads it. */
/** @import { LinkState } from "../core/api.js" */
/** @import { Page, Result } from "../core/types.js" */
import { base64Of } from "../core/arrays.js";
import { remember } from "../core/memory.js";
import { ask } from "../core/server.js";

const VERSION = 3;
const MOST_CHARACTERS = 30000;

/** @typedef {Pick<LinkState, "tab"> & Partial<Omit<LinkState, "page">> & {page?: Page}} State */

/** The host's link brings a key, and the QR code may bring a password. Either is taken out of the address, so that no copied link has it. */
export function takeKey() {
  const [, name, secret] = location.hash.match(/^#(key|password)=([\w-]+)$/) ?? [];
  if (!secret) return false;
  remember(name, secret);
  history.replaceState(null, "", location.pathname + location.search);
  return true;
}

/** This browser's own history also keeps what links leave out. @returns {Promise<Result<State | null>>} */
export async function readAddress() {
  if (history.state?.tab) return { data: history.state };
  return location.hash.length > 1
    ? ask("open_link", { link: location.hash.slice(1, MOST_CHARACTERS + 2) })
    : { data: null };
}

/** @param {State} state */
async function packed(state) {
  const deflated = new Blob([JSON.stringify(state)]).stream().pipeThrough(new CompressionStream("deflate"));
  const base64 = await base64Of(await new Response(deflated).blob());
  return `#${VERSION}.${base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "")}`;
}

/** @param {State} state @returns {Promise<{hash: string, leftOut: "scene" | "picture" | null}>} */
export async function linkTo(state) {
  const uploaded = String(state.scene?.picture).startsWith("upload-");
  const hash = await packed(
    uploaded ? { ...state, scene: { ...state.scene, picture: null }, without_picture: true } : state,
  );
  if (hash.length > MOST_CHARACTERS) return { hash: await packed({ tab: state.tab }), leftOut: "scene" };
  return { hash, leftOut: uploaded ? "picture" : null };
}

/**
 * Back undoes a new sentence, edit, tab, handout or lesson step. Another head or view, or a slider on its way, is no new entry.
 * @param {State} state
 */
export function weightOf({ tab, scene, page, lesson }) {
  const { model, text, target, pair, picture, chat, other, choice, intervention } = scene ?? {};
  const edits = intervention && { ...intervention, temperature: intervention.temperature === 1 };
  return JSON.stringify([tab, page?.handout, lesson, model, text, target, pair, picture, chat, other, choice, edits]);
}
