import assert from "node:assert/strict";
import { test } from "node:test";
import { RoomLine } from "../../attention_lab/ui/static/shell/room-line.js";
import { LOST, StandIn, tick } from "./stand-in.js";

const PLACE = { id: "01-tokens", step: 0 };
const news = (lead = null) => ({ data: { hosted: true, attendance: null, tally: null, lead } });
const led = (call, step, version) => () => news({ call, step, version, view: { tab: "masks", version } });

function connected() {
  const [server, views] = [new StandIn(), []];
  const line = new RoomLine({ ask: (_, request) => server.send(request), onShow: (view) => views.push(view.version) });
  /** One request, with `meanwhile` done before its reply. */
  async function exchange(reply, meanwhile = () => {}) {
    line.exchange();
    await tick();
    const [{ question }] = server.out;
    meanwhile();
    await server.reply(reply);
    return question;
  }
  return { line, views, exchange };
}

test("a vote is sent until a reply comes, under one token, and one cast meanwhile is not dropped", async () => {
  const { line, exchange } = connected();
  line.vote(PLACE, 2);
  const lost = await exchange(LOST);
  const again = await exchange(
    () => news(),
    () => line.vote({ ...PLACE, step: 1 }, 0),
  );
  assert.deepEqual(again, lost);
  assert.deepEqual(again.votes, [{ ...PLACE, choice: 2 }]);
  const reloaded = await connected().exchange(() => news());
  assert.match(reloaded.voter, /^[0-9a-f]{32}$/);
  assert.equal(reloaded.voter, lost.voter);
  assert.deepEqual((await exchange(() => news())).votes, [{ ...PLACE, step: 1, choice: 0 }]);
});

test("a view that comes after the student has left is not shown, until the step or the call that they wait for", async () => {
  const { line, views, exchange } = connected();
  await exchange(led("a", "first", "1"));
  const asked = await exchange(led("a", "first", "2"), () => line.leave("step"));
  assert.deepEqual([asked.seen, views, line.following], ["1", ["1"], false]);
  await exchange(led("a", "second", "3"));
  line.leave("call");
  await exchange(led("a", "third", "4"));
  assert.deepEqual([views, line.following], [["1", "3"], false]);
  await exchange(led("b", "fourth", "5"));
  assert.deepEqual([views, line.following], [["1", "3", "5"], true]);
});
