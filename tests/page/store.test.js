import assert from "node:assert/strict";
import { test } from "node:test";
import {
  paint,
  toggleHeads,
  toggleKeys,
  togglePatch,
  UNEDITED,
  withHeadsOff,
} from "../../attention_lab/ui/static/core/edits.js";
import { Store } from "../../attention_lab/ui/static/core/store.js";
import { dice, LOST, StandIn } from "./stand-in.js";

/** Each text's tokens have positions of their own, so an edit tells which text it was made on. */
const POSITIONS = { a: 1, b: 2, "too long": 3 };
const honestly = ({ text }) => (text === "too long" ? { error: text } : { data: text });
const hide = (position) => (edits) => toggleKeys(edits, "encoder", [position]);
const RULES = { asRead: (_, text) => text.trim(), promptLength: () => 4 };
const headOff = (edits) => toggleHeads(edits, [{ kind: "cross", layer: 0, head: 1 }]);

async function begin(fields = {}) {
  const server = new StandIn();
  const store = new Store({ model: "m", text: "a", intervention: UNEDITED, ...fields }, server, RULES);
  const settle = async () => {
    while (server.out.length) await server.reply(honestly);
  };
  store.ask();
  await settle();
  return { server, store, settle };
}

test("whatever happens, a click on a picture edits only the text that the picture is of", async () => {
  let edited = 0;
  for (let seed = 0; seed < 300; seed++) {
    const [pick, { server, store }, boxes] = [dice(seed), await begin(), { model: "m", text: "a" }];
    const moves = [
      () => store.draft(Object.assign(boxes, { text: pick(Object.keys(POSITIONS)) })),
      () => store.ask(Object.assign(boxes, { text: pick(Object.keys(POSITIONS)) })),
      () => store.ask(Object.assign(boxes, { model: pick(["m", "m", "other"]) })),
      () => store.edit(hide(POSITIONS[store.reply.answer])),
      () => store.edit(hide(POSITIONS[store.reply.answer])),
      () => store.adjust(headOff),
      () => store.undo(),
      () => server.reply(honestly),
      () => server.reply(honestly),
      () => server.reply(LOST),
      () => server.comeBack(),
    ];
    for (let move = 0; move < 60; move++) {
      await pick(moves)();
      const { model, text, intervention } = store.asked;
      edited += intervention.hidden.length;
      assert.deepEqual({ model, text }, boxes, `seed ${seed}, move ${move}`);
      for (const { position } of intervention.hidden)
        assert.equal(position, POSITIONS[text], `seed ${seed}, move ${move}`);
    }
  }
  assert.ok(edited > 500);
});

test("an old picture takes no edit, but a quick second click on the same tokens counts", async () => {
  const { server, store } = await begin();
  store.edit(hide(1));
  store.edit(hide(2));
  assert.equal(store.asked.intervention.hidden.length, 2);
  for (const _ of "12") await server.reply(LOST);
  store.edit(hide(3));
  assert.deepEqual([store.reply.state, store.asked.intervention.hidden.length], ["offline", 2]);
});

test("a refused text costs no edits, and an answered one says what it cost until the next edit", async () => {
  const { store, settle } = await begin();
  store.edit(hide(1));
  store.edit(headOff);
  await settle();
  const { intervention } = store.asked;
  store.ask({ text: "too long" });
  await settle();
  store.ask({ text: "a" });
  assert.deepEqual(
    [store.reply.state, store.asked.intervention, store.canUndo, store.cleared],
    ["current", intervention, true, false],
  );
  for (const text of ["b", "bb", "a"]) {
    store.ask({ text });
    await settle();
  }
  assert.deepEqual([store.asked.intervention, store.cleared], [headOff(UNEDITED), true]);
  store.adjust(headOff);
  assert.equal(store.cleared, false);
});

test("one gesture is one step of undo, and another model starts with no edits", async () => {
  const { store } = await begin();
  store.adjust(headOff);
  for (const temperature of [2, 3]) store.adjust((edits) => ({ ...edits, temperature }), "temperature");
  store.undo();
  assert.deepEqual(store.asked.intervention, headOff(UNEDITED));
  store.ask({ model: "other" });
  assert.deepEqual([store.asked.intervention, store.canUndo], [UNEDITED, false]);
});

test("a GPT that goes back loses only the edits of the tokens that it takes back", async () => {
  const writing = (new_tokens) => ({ writing: { new_tokens, temperature: 0, top_k: 50, seed: 0 } });
  const { store, settle } = await begin(writing(1));
  const hidden = () => store.asked.intervention.hidden.map(({ position }) => position);
  store.edit(hide(1));
  for (const count of [2, 1, 3]) store.ask(writing(count));
  await settle();
  assert.deepEqual([hidden(), store.canUndo, store.cleared], [[1], true, false]);
  for (const position of [4, 5]) store.edit(hide(position));
  store.ask(writing(2));
  assert.deepEqual([hidden(), store.cleared], [[1, 4], true]);
});

test("a space at the end of the text costs no edit", async () => {
  const { store, settle } = await begin();
  store.edit(hide(1));
  store.ask({ text: "a " });
  await settle();
  assert.deepEqual([store.asked.intervention, store.canUndo], [hide(1)(UNEDITED), true]);
});

test("a stroke cuts, lifts when it starts on a cut, and adds nothing under a hidden token", () => {
  const place = { kind: "cross", layer: 1, head: 2 };
  const cut = paint(hide(5)(UNEDITED), place, false, [
    [0, 4],
    [0, 5],
    [0, 6],
  ]);
  assert.deepEqual(
    cut.blocked,
    [4, 6].map((key) => ({ ...place, query: 0, key })),
  );
  assert.deepEqual(
    paint(cut, place, false, [
      [0, 6],
      [1, 6],
    ]).blocked,
    cut.blocked.slice(0, 1),
  );
  assert.equal(paint(cut, place, true, [[0, 6]]).blocked.at(-1).layer, null);
});

test("switching more heads off keeps those that are off", () => {
  const heads = [1, 2].map((head) => ({ kind: "cross", layer: 0, head }));
  assert.deepEqual(withHeadsOff(headOff(UNEDITED), heads.slice(1)).heads_off, heads);
  assert.deepEqual(withHeadsOff(headOff(UNEDITED), heads).heads_off, heads);
});

test("a head takes one patch, and the same patch again takes it off", () => {
  const [first, second, beside] = [
    [0, "a"],
    [0, "b"],
    [1, "a"],
  ].map(([head, text]) => ({ kind: "cross", layer: 0, head, text }));
  const edits = [first, beside, second].reduce(togglePatch, UNEDITED);
  assert.deepEqual(edits.patches, [beside, second]);
  assert.deepEqual(togglePatch(edits, second).patches, [beside]);
});
