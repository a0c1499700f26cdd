/** The line to Python, and what Python said once at the start. */

/** Filled before any tab mounts: see ui/settings.py. */
export const settings = {};
let functions, connected;

export function connect(server) {
  functions ??= server;
  return (connected ??= functions.describe({}).then((described) => Object.assign(settings, described)));
}

/** The text for a key of the locale file, with `{name}` filled from `values`. */
export function say(key, values = {}) {
  if (!(key in settings.messages)) throw new Error(`No text for ${key}`);
  return settings.messages[key].replace(/\{(\w+)\}/g, (_, name) => values[name]);
}

export const modelOf = (id) => settings.models.find((model) => model.id === id);

/** Calls a handler of ui/. @returns {Promise<{data?: any, error?: string}>} */
export async function ask(name, request) {
  const reply = await functions.ask({ name, request }).catch(() => null);
  return reply?.data || reply?.error ? reply : { error: say("error.unreachable") };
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
    while (newest && sent !== newest) reply = await ask(name, (sent = newest).request);
    running = false;
    try {
      if (newest) await (reply.error ? onError(reply.error) : onData(reply.data, sent.context));
    } finally {
      owner.ariaBusy = String(running);
    }
  };
  return Object.assign(send, { cancel: () => (newest = null) });
}
