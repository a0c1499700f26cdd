import assert from "node:assert/strict";
import { test } from "node:test";
import { UNEDITED } from "../../attention_lab/ui/static/core/edits.js";
import { Store } from "../../attention_lab/ui/static/core/store.js";
import { effect } from "../../attention_lab/ui/static/vendor/preact.js";
import { dice, LOST, StandIn } from "./stand-in.js";

const TEXTS = ["a", "b", "c", "too long"];
const answerTo = ({ text, words }) => `${text} ${words}`;
const honestly = (question) => (question.text === "too long" ? { error: "too long" } : { data: answerTo(question) });

function begin() {
  const [server, screen] = [new StandIn(), {}];
  const store = new Store({ text: "a", words: false, intervention: UNEDITED }, server);
  effect(() => {
    const { answer, state, failure } = store.reply;
    Object.assign(screen, { answer: answer ?? undefined, state, message: failure?.error });
  });
  store.ask();
  return { server, screen, store };
}

test("through any typing, clicks and late, lost or refused replies, what is current answers the boxes", async () => {
  const met = new Set();
  for (let seed = 0; seed < 300; seed++) {
    const [pick, { server, screen, store }, boxes] = [dice(seed), begin(), { text: "a", words: false }];
    const change = (fields) => Object.assign(boxes, fields);
    const moves = [
      () => store.draft(change({ text: pick(TEXTS) })),
      () => store.ask(change({ text: pick(TEXTS) })),
      () => store.ask(change({ words: !boxes.words })),
      () => server.reply(honestly),
      () => server.reply(honestly),
      () => server.reply(LOST),
      () => server.reply(() => ({ error: "busy", again: true })),
      () => server.comeBack(),
    ];
    for (let move = 0; move < 60; move++) {
      await pick(moves)();
      const where = `seed ${seed}, move ${move}`;
      met.add(screen.state);
      assert.deepEqual(store.asked, { ...boxes, intervention: UNEDITED }, where);
      assert.equal(screen.answer, store.reply.question ? answerTo(store.reply.question) : undefined, where);
      assert.equal(screen.state === "current", screen.answer === answerTo(boxes), where);
      if (screen.state === "working") assert.equal(server.out.length, 1, where);
      if (["refused", "offline"].includes(screen.state)) assert.ok(screen.message, where);
      assert.ok(server.out.length <= 1, where);
    }
    store.ask();
    while (server.out.length) await server.reply(honestly);
    assert.equal(screen.state, boxes.text === "too long" ? "refused" : "current", `seed ${seed}`);
  }
  assert.deepEqual([...met].sort(), ["current", "offline", "refused", "typed", "working"]);
});

test("a refusal's message stays while other controls change, and goes when the box is mended", async () => {
  const { server, screen, store } = begin();
  await server.reply(honestly);
  store.ask({ text: "too long" });
  await server.reply(honestly);
  store.ask({ words: true });
  assert.deepEqual(screen, { answer: "a false", state: "working", message: "too long" });
  await server.reply(honestly);
  assert.deepEqual(screen, { answer: "a false", state: "refused", message: "too long" });
  store.ask({ text: "b" });
  await server.reply(honestly);
  assert.deepEqual(screen, { answer: "b true", state: "current", message: undefined });
});

test("a lost question is asked again when the server is back, but a draft is not", async () => {
  const { server, screen, store } = begin();
  await server.reply(LOST);
  await server.comeBack();
  await server.reply(honestly);
  assert.equal(screen.answer, "a false");
  store.ask({ text: "b" });
  await server.reply(LOST);
  store.draft({ text: "c" });
  await server.comeBack();
  assert.deepEqual([screen.state, server.out.map(({ question }) => question.text)], ["typed", ["b"]]);
});

test("a late answer is never drawn, its request is called off, and only the newest question follows it", async () => {
  const { server, screen, store } = begin();
  for (const text of ["b", "c"]) store.ask({ text });
  assert.ok(server.out[0].signal.aborted);
  await server.reply(honestly);
  assert.deepEqual([screen.answer, server.out.map(({ question }) => question.text)], [undefined, ["c"]]);
});

test("a request that was called off and is wanted again is not reported as lost", async () => {
  const { server, screen, store } = begin();
  for (const text of ["b", "a"]) store.ask({ text });
  await server.reply(LOST);
  assert.deepEqual([screen.state, screen.message], ["working", undefined]);
});

test("a request that hangs is sent again when it is asked for again, but not one that has just gone out", async (t) => {
  const { server, screen, store } = begin();
  store.ask();
  assert.ok(!server.out[0].signal.aborted);
  const later = performance.now() + 5000;
  t.mock.method(performance, "now", () => later);
  store.ask();
  assert.ok(server.out[0].signal.aborted);
  await server.reply(LOST);
  await server.reply(honestly);
  assert.equal(screen.answer, "a false");
});

test("in another language the answer is asked for again, even if it was on its way, and the old one stays", async () => {
  const { server, screen, store } = begin();
  await server.reply(honestly);
  store.refresh();
  assert.deepEqual([screen.answer, screen.state], ["a false", "working"]);
  store.refresh();
  await server.reply(() => ({ data: "in the language before" }));
  await server.reply(() => ({ data: "in the new language" }));
  assert.deepEqual([screen.answer, screen.state], ["in the new language", "current"]);
});
