/** The line to Python. */
/** @import { Download, Reply, Api } from "./api.js" */
/** @import { Answer, News, Question, Result } from "./types.js" */
import { signal } from "../vendor/preact.js";
import { remembered } from "./memory.js";
import { say, settings } from "./settings.js";

const ADDRESS = new URL("../ask", import.meta.url);
const LOADING_POLL = 400;
const RECONNECT_POLL = 1500;
/**
 * Closing its connection is what tells the server to drop a request. One that is no longer wanted gets until it is this
 * old, which is enough for a server that is not busy: so quick typing keeps its connection.
 */
const GRACE = 150;
/** The handlers that tell of their progress on the way. Their replies are not compressed, so no other streams. */
const STREAMED = ["continuation", "ranked_sources", "strongest_cells"];
/** By this the server tells which models are still in use. */
const VISITOR = crypto.getRandomValues(new Uint32Array(2)).join("-");

/** The shell listens here. */
export const news = {
  /** @type {(progress: Download | null) => void} */
  loading: () => {},
  /** @type {(state: "lost" | "restarted" | null) => void} */
  connection: () => {},
};

/** @param {number} milliseconds @returns {Promise<void>} */
export const pause = (milliseconds) => new Promise((done) => setTimeout(done, milliseconds));

/** Changes when the server restarts. @type {string | undefined} */
let server;
/** @type {Promise<void> | null} */
let returning = null;

/** For each model that may be in training, the version of it that gave the last reply. @type {Map<string, string>} */
export const versions = new Map();
/** Goes up when a reply shows that such a model has changed, so that every view asks again. */
export const retrained = signal(0);
/** That happens at most once for each action of the user's, since a model may change faster than it answers. */
let acted = false;
for (const type of ["click", "keydown", "pointerup"]) globalThis.addEventListener?.(type, () => (acted = true), true);

/** @param {string} model @param {string} version */
function noteVersion(model, version) {
  const changed = (versions.get(model) ?? version) !== version;
  if (changed && !acted) return;
  versions.set(model, version);
  if (!changed) return;
  acted = false;
  retrained.value += 1;
}

/** @typedef {(news: News) => void} Listener */

/**
 * Passes on each line of a stream as it comes, and returns the last, which is the reply itself.
 * @param {Response} response @param {Listener} listener @returns {Promise<Reply | null>}
 */
async function followed({ body }, listener) {
  const reader = body?.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  for (let chunk = await reader?.read(); chunk?.value !== undefined; chunk = await reader?.read()) {
    const lines = (unfinished + chunk.value).split("\n");
    unfinished = lines.pop() ?? "";
    for (const reply of lines.map((line) => JSON.parse(line))) {
      if (!reply.progress && !reply.part) return reply;
      news.loading(null);
      listener(reply);
    }
  }
  return null;
}

/**
 * Sends one request, and returns its reply, or null if no whole reply came.
 * @param {keyof Api} name @param {object} request @param {AbortSignal} [cut] @param {Listener} [listener]
 * @returns {Promise<Reply | null>}
 */
async function post(name, request, cut, listener) {
  const languages = [remembered("language"), ...navigator.languages].filter(Boolean);
  const sender = { password: remembered("password"), key: remembered("key"), visitor: VISITOR };
  const stream = listener && STREAMED.includes(name);
  const body = JSON.stringify({ name, request, languages, stream, ...sender });
  const headers = { "content-type": "application/json" };
  const response = await fetch(ADDRESS, { method: "POST", headers, body, signal: cut }).catch(() => null);
  // A proxy answers for a server that is down.
  if (!response || response.status > 500) return null;
  /** @type {Reply | null} */
  const reply = await (stream ? followed(response, listener) : response.json()).catch(() => null);
  const fault = response.status === 413 ? "error.too_large" : "error.fault";
  if (!reply && !response.ok) return { error: settings.messages?.[fault] ?? response.statusText };
  if (server && reply?.server && reply.server !== server) news.connection("restarted");
  server = reply?.server ?? server;
  if (reply?.weights) noteVersion(...reply.weights);
  return reply;
}

async function watchForReturn() {
  const before = server;
  news.connection("lost");
  do await pause(RECONNECT_POLL);
  while (!(await post("ping", {}, AbortSignal.timeout(5 * RECONNECT_POLL))));
  if (server === before) news.connection(null);
  returning = null;
}

/** Resolves once the server answers again. */
export function whenBack() {
  returning ??= watchForReturn();
  return returning;
}

/** Waits for the server, however long it takes. */
export async function askSettings() {
  for (;;) {
    const reply = await post("settings", {});
    if (reply) return reply;
    await pause(RECONNECT_POLL);
  }
}

/**
 * Calls a handler of ui/. While its model loads, asks again, until `unwanted` says to stop.
 * @template {keyof Api} Name
 * @param {Name} name @param {Question<Name>} request @param {AbortSignal} [unwanted]
 * @param {Listener} [listener] gets the progress and the parts that the handler tells of on its way
 * @returns {Promise<Result<Answer<Name>>>}
 */
export async function ask(name, request, unwanted, listener) {
  const cut = new AbortController();
  const graceOver = pause(GRACE);
  unwanted?.addEventListener("abort", () => graceOver.then(() => cut.abort()));
  let reply = await post(name, request, cut.signal, listener);
  if (reply?.loading) {
    while (reply?.loading && !unwanted?.aborted) {
      news.loading(reply.loading);
      await pause(LOADING_POLL);
      reply = await post(name, request, cut.signal, listener);
    }
    news.loading(null);
  }
  if (reply?.data) return { data: /** @type {Answer<Name>} */ (reply.data) };
  if (reply?.error) return { error: reply.error, again: reply.again };
  if (!unwanted?.aborted) whenBack();
  return { error: say("error.unreachable"), lost: true };
}

/** All the answers, or the first failure. @template Data @param {Result<Data>[]} results @returns {Result<Data[]>} */
export const together = (results) =>
  results.find((result) => "error" in result) ?? {
    data: results.flatMap((each) => ("data" in each ? [each.data] : [])),
  };
