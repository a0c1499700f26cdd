import assert from "node:assert/strict";
import { test } from "node:test";
import { Training } from "../../attention_lab/ui/static/tabs/train/training.js";
import { dice, LOST, StandIn } from "./stand-in.js";

const LAST_FRAME = 5;
const VARIANTS = ["healthy", "split"];

/** As ui/tabs/train.py answers. Each frame says which run and which digits it is of. */
function honestly({ id, variant = id, digits = null, first = 0, last = 0 }) {
  const frames = Array.from({ length: last - first + 1 }, (_, index) => ({
    step: 20 * (first + index),
    variant,
    digits,
  }));
  return { data: { id: variant, frames, finished: last === LAST_FRAME } };
}

test("whatever is lost, both runs are at one step, under their own names and on the digits on show", async () => {
  let finished = 0;
  for (let seed = 0; seed < 100; seed++) {
    const [pick, server] = [dice(seed), new StandIn()];
    const training = new Training(
      VARIANTS.map((variant) => ({ variant })),
      (_, request) => server.send(request),
    );
    const anyOut = () => pick([...server.out.keys()]);
    const moves = [
      ...Array(8).fill(() => server.reply(honestly, anyOut())),
      () => server.reply(LOST, anyOut()),
      () => void training.lookAt(pick(["1 2 3", null])),
      () => void training.go(),
      () => pick([0, 0, 1]) && training.stop(),
    ];
    for (let move = 0; move < 100; move++) {
      await pick(moves)();
      for (const [index, { frames }] of training.runs.value.entries()) {
        const own = { variant: VARIANTS[index], digits: training.digits.value };
        const expected = training.runs.value[0].frames.map((_, frame) => ({ step: 20 * frame, ...own }));
        assert.deepEqual(frames, expected, `seed ${seed}, move ${move}`);
        assert.ok(frames.length <= LAST_FRAME + 1);
      }
    }
    finished += training.finished;
  }
  assert.ok(finished > 50);
});
