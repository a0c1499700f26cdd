import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { test } from "node:test";
import { at } from "../../attention_lab/ui/static/core/arrays.js";
import { editsLine, namedEdits } from "../../attention_lab/ui/static/core/captions.js";
import { UNEDITED } from "../../attention_lab/ui/static/core/edits.js";
import { axisOf, spotAt, touched } from "../../attention_lab/ui/static/core/focus.js";
import { fixed, typedNumber } from "../../attention_lab/ui/static/core/format.js";
import { UNIT } from "../../attention_lab/ui/static/core/matrices.js";
import { settings } from "../../attention_lab/ui/static/core/settings.js";
import { cellAt, layOut, layOutFile } from "../../attention_lab/ui/static/widgets/heatmap/layout.js";

const english = new URL("../../attention_lab/locales/en/", import.meta.url);
settings.messages = Object.assign(
  ...readdirSync(english).map((name) => JSON.parse(readFileSync(new URL(name, english)))),
);
settings.models = [{ id: "m", heads: { cross: 2 }, can: { purpose: "translator" } }];

const base64 = (array) => Buffer.from(array.buffer).toString("base64");
const measure = (label, size) => 0.6 * size * label.length;
const words = (count) => axisOf("source", Array(count).fill("yesterday"));

test("each packing unpacks to its numbers", () => {
  assert.deepEqual([...at({ shape: [2, 2], floats: base64(Float32Array.of(1, 2, -3, 0.5)) }, 1)], [-3, 0.5]);
  assert.deepEqual([...at({ shape: [3], float16: base64(Uint16Array.of(0x3c00, 0x3400, 1)) })], [1, 0.25, 2 ** -24]);
  assert.deepEqual([...at({ shape: [3, 3], bits: base64(Uint8Array.of(0b10000001, 0b10000000)) }, 2)], [0, 1, 1]);
  assert.deepEqual([...at({ shape: [2, 1, 1], bytes: base64(Int8Array.of(4, -4)), steps: [0.5, 2] })], [2, -8]);
});

test("a typed number may have a comma or a real minus sign, and anything else is no number", () => {
  assert.deepEqual(["0,5", " −2.5 ", ".5", "3.", "1e1"].map(typedNumber), [0.5, -2.5, 0.5, 3, 10]);
  for (const text of ["", "-", "1,2,3", "1 2", "0x10", "Infinity"]) assert.ok(Number.isNaN(typedNumber(text)), text);
  assert.deepEqual([fixed(-0.0001), fixed(-0.5, 1)], ["0.000", "−0.5"]);
});

test("the middle of every cell that is laid out points at that cell", () => {
  const box = layOut(
    { scale: UNIT, rows: words(7), columns: words(11) },
    { width: 340, height: 360, scale: 1, measure },
  );
  for (let cell = 0; cell < 77; cell++) {
    const [row, column] = [Math.floor(cell / 11), cell % 11];
    assert.deepEqual(cellAt(box, box.left + (column + 0.5) * box.cellWidth, box.top + (row + 0.5) * box.cellHeight), [
      row,
      column,
    ]);
  }
  assert.equal(cellAt(box, box.width, box.top), null);
});

test("a saved heatmap labels every token, however many", () => {
  for (const count of [3, 50, 128, 512]) {
    const { rowStep, columnStep } = layOutFile({ scale: UNIT, rows: words(count), columns: words(count) }, measure);
    assert.deepEqual([rowStep, columnStep], [1, 1]);
  }
});

test("thin numbered columns are drawn in whole pixels, two or more, with no sine parted from its cosine", () => {
  for (const count of [64, 128, 256, 384, 512]) {
    const box = layOut(
      { scale: UNIT, rows: { count: 48 }, columns: { count } },
      { width: 405, height: 400, scale: 1, measure },
    );
    const drawn = box.cellWidth * box.joined;
    assert.ok(
      Number.isInteger(drawn) && drawn >= 2 && [1, 2, 4].includes(box.joined) && box.width <= 405,
      String(count),
    );
  }
});

test("a row that carries the token predicted lights that token where rows carry the token read", () => {
  const [predicted, read] = [axisOf("target", ["Ich", "mag"], 1), axisOf("target", ["<s>", "Ich"])];
  assert.deepEqual(touched(read, spotAt(predicted, 0)), [1]);
  assert.deepEqual(touched(words(2), spotAt(predicted, 0)), []);
});

test("every kind of edit has a name, and removing each leaves none", () => {
  const intervention = {
    heads_off: [0, 1].map((head) => ({ kind: "cross", layer: 0, head })),
    blocked: [{ kind: "cross", query: 0, key: 1, layer: null, head: null }],
    hidden: [{ stack: "encoder", position: 0 }],
    ...{ positions_off: ["decoder"], scaling: false, temperature: 2 },
    mean_ablation: true,
    patches: [{ kind: "cross", layer: 1, head: 0, text: "I hate" }],
    parts_off: [{ kind: "decoder", name: "feed", layer: null }],
  };
  const scene = { model: "m", intervention, view: { rows: "predicted" } };
  const tokens = { source: ["I", "like"], target: ["<s>", "Ich"] };
  assert.equal(
    editsLine(scene, tokens).replace(/[\u2068\u2069]/g, ""),
    "Edits: Cross layer 0 off; Heads that are off give their mean; Cross layer 1, head 0 patched from “I hate”; " +
      "Off: feed-forward (Decoder, all layers); Ich → like cut (Cross, all heads); I hidden; " +
      "Decoder positions off; No ÷ √dₖ; Attention blur 2",
  );
  assert.deepEqual(
    namedEdits(scene, tokens).reduce((edits, { remove }) => remove(edits), intervention),
    UNEDITED,
  );
  const masked = { ...UNEDITED, masks: [{ stack: "encoder", pattern: "causal" }] };
  assert.equal(editsLine({ ...scene, intervention: masked }, tokens), "Edits: Encoder: Causal mask");
});
