/** The line to Python. */
import { remembered } from "./memory.js";
import { say, settings } from "./words.js";

const ADDRESS = new URL("../ask", import.meta.url);
const LOADING_POLL = 400;
const RECONNECT_POLL = 2000;

/** The shell listens here. */
export const news = { loading: () => {}, connection: () => {}, answered: () => {} };

const pause = (milliseconds) => new Promise((done) => setTimeout(done, milliseconds));

let server;
let watching = false;

async function post(name, request) {
  const languages = [remembered("language"), ...navigator.languages].filter(Boolean);
  const body = JSON.stringify({ name, request, languages, password: remembered("password"), key: remembered("key") });
  const response = await fetch(ADDRESS, { method: "POST", headers: { "content-type": "application/json" }, body }).catch(() => null);
  // A proxy answers for a server that is down.
  if (!response || response.status > 500) return null;
  const reply = await response.json().catch(() => ({ error: settings.messages?.[response.status === 413 ? "error.too_large" : "error.fault"] ?? response.statusText }));
  if (server && reply.server && reply.server !== server) news.connection("restarted");
  server = reply.server ?? server;
  return reply;
}

async function watchForReturn() {
  if (watching) return;
  watching = true;
  news.connection("lost");
  const before = server;
  while (!(await post("ping"))) await pause(RECONNECT_POLL);
  if (server === before) news.connection(null);
  watching = false;
}

/** Waits for the server, however long it takes. */
export async function askSettings() {
  for (;;) {
    const reply = await post("settings");
    if (reply) return reply;
    await pause(RECONNECT_POLL);
  }
}

/**
 * Calls a handler of ui/. While its model loads, asks again for as long as the answer is `wanted()`.
 * @returns {Promise<{data?: any, error?: string}>}
 */
export async function ask(name, request, wanted = () => true) {
  let reply = await post(name, request);
  if (reply?.loading) {
    while (reply?.loading && wanted()) {
      news.loading(reply.loading);
      await pause(LOADING_POLL);
      reply = await post(name, request);
    }
    news.loading(null);
  }
  if (!reply) watchForReturn();
  return reply ?? { error: say("error.unreachable") };
}

/**
 * A caller of one handler that keeps one request in flight, and passes on only the answer to the newest.
 * `owner` has aria-busy while it waits.
 */
export function channel(name, owner, onData, onError) {
  let newest = null;
  let running = false;
  const send = async (request, context = request) => {
    newest = { request, context };
    if (running) return;
    running = true;
    owner.ariaBusy = "true";
    let sent, reply;
    while (newest && sent !== newest) reply = await ask(name, (sent = newest).request, () => sent === newest);
    running = false;
    try {
      if (newest) await (reply.error ? onError(reply.error, sent.context) : onData(reply.data, sent.context));
    } finally {
      owner.ariaBusy = String(running);
      news.answered();
    }
  };
  return Object.assign(send, { cancel: () => (newest = null) });
}
