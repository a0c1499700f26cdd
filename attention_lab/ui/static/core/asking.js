/** The two hooks through which views reach Python: a tab's store, and any further answer about its question. */
/** @import { Api } from "./api.js" */
/** @import { Rules } from "./store.js" */
/** @import { Answer, EditedScene, Line, Question, Reply, TabProps } from "./types.js" */
import { effect, untracked, useLayoutEffect, useMemo } from "../vendor/preact.js";
import { Exchange } from "./exchange.js";
import { useChange } from "./hooks.js";
import { ask, retrained, versions, whenBack } from "./server.js";
import { modelOf, say, wordings } from "./settings.js";
import { Store } from "./store.js";

/** @param {keyof Api | Line<any, any>["send"]} handler @returns {Line<any, any>} */
const lineTo = (handler) => ({ send: typeof handler === "string" ? ask.bind(null, handler) : handler, whenBack });

/**
 * Returns the answer of a handler to `question` plus the view's `own` fields. A view of a Scene passes the question on
 * show, whole, and so cannot leave a field out. With no question it asks nothing, and its Reply is "idle".
 * @template {keyof Api} Name @template {object} Asked @template {Partial<Question<Name>>} [Own={}]
 * @param {Name} handler @param {Asked | null | false | undefined} question @param {Own} [own]
 * @returns {Reply<Asked & Own, Answer<Name>>}
 */
export function useAnswer(handler, question, own) {
  const exchange = useMemo(() => new Exchange(lineTo(handler)), [handler]);
  useLayoutEffect(() => () => exchange.want(null), [exchange]);
  useChange(wordings.value, () => exchange.refresh());
  useChange(retrained.value, () => exchange.refresh());
  const asked = question ? { ...question, ...own } : null;
  exchange.want(asked);
  return exchange.replyTo(asked);
}

/**
 * Python strips every text but a chat's message, and the lab's own tokenizer takes many spaces as one.
 * @param {EditedScene} scene @param {string} text
 */
function asRead({ model, chat }, text) {
  if (chat) return text;
  return modelOf(model).can.textbook ? text.trim().replace(/\s+/g, " ") : text.trim();
}

/**
 * Returns the store of a tab or section, which `handler` answers and the address bar follows. It opens on the link's
 * Scene. If there is none, or Python refuses it before the user has changed anything, it opens on the `usual` one.
 * @template {EditedScene} Asked @template {keyof Api} Name @template [Data=Answer<Name>]
 * @param {TabProps} tab
 * @param {Name | Line<NoInfer<Asked>, Data>["send"]} handler a name, or a function for a view with several handlers
 * @param {() => Asked} usual
 * @param {Rules<NoInfer<Asked>, NoInfer<Data>> & {fromLink?: (scene: any) => Partial<NoInfer<Asked>>,
 *   toLink?: (question: NoInfer<Asked>, answer: NoInfer<Data>) => object}} [rules]
 * @returns {Store<Asked, Data>}
 */
export function useStore({ scene, active, link, report }, handler, usual, rules = {}) {
  const { fromLink = (linked) => linked, toLink = (question) => question } = rules;

  function opened() {
    const first = usual();
    /** @type {Store<Asked, Data>} */
    const store = new Store(first, lineTo(handler), {
      asRead,
      mayChange: ({ model }) => versions.has(model),
      ...rules,
    });
    store.open(scene ? fromLink(scene) : first);
    return { store, first, linked: scene && store.asked };
  }
  const { store, first, linked } = useMemo(() => untracked(opened), []);

  function leaveRefusedLink() {
    const { question, state, failure } = store.reply;
    if (store.asked !== linked || question || state !== "refused" || failure?.again) return;
    report(say("link.refused", { error: failure?.error }));
    store.open({ target: null, pair: null, picture: null, ...first });
  }
  useLayoutEffect(() => effect(leaveRefusedLink), []);
  useLayoutEffect(() => () => store.giveUp(), []);
  useChange(wordings.value, () => store.refresh());
  useChange(retrained.value, () => store.refresh());
  useLayoutEffect(() => {
    const own = () => store.settled && toLink(store.settled, /** @type {Data} */ (store.reply.answer));
    if (active) link.value = own;
    return () => {
      if (link.peek() === own) link.value = null;
    };
  }, [active]);
  return store;
}
