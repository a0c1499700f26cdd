"""Files that a release wrote must open for good. Never rewrite a sample: add a folder for each new version.

version-1 is a tiny translator that was trained for 150 steps, until it knew PAIRS by heart.
"""

import base64
import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import attention_lab as lab
from attention_lab.model import Translator, load_checkpoint, pick_device
from attention_lab.training.batches import Example
from attention_lab.training.loop import Recipe, train

PAIRS = [("I like tea.", "Ich mag Tee."), ("A dog runs.", "Ein Hund läuft.")]

pytestmark = pytest.mark.parametrize("folder", sorted(Path(__file__).parent.glob("version-*")), ids=lambda f: f.name)


def test_the_checkpoint_still_knows_what_it_learned(folder):
    model = lab.load(folder, device="cpu")
    assert [(source, model.run(source).output) for source, _ in PAIRS] == PAIRS


def test_the_training_state_resumes_at_its_step_with_its_weights(folder, tmp_path):
    copy = shutil.copytree(folder, tmp_path / "run")
    saved, tokenizer = load_checkpoint(copy, pick_device("cpu"))
    examples = [Example(tokenizer.encode(source), tokenizer.encode(target)) for source, target in PAIRS]
    steps = list(train(Translator(saved.config), tokenizer, lambda _: examples, Recipe(steps=151), copy))
    assert [progress.step for progress in steps] == [151]
    assert lab.load(copy, device="cpu").run(PAIRS[1][0]).output == PAIRS[1][1]


def test_the_replay_holds_the_attention_that_the_checkpoint_still_gives(folder):
    (probe,) = json.loads((folder / "replay.json").read_bytes())["frames"][-1]["probes"]
    run = lab.load(folder, device="cpu").run(PAIRS[0][0])
    assert probe["translation"] == run.output
    for kind, packed in probe["weights"].items():
        weights = np.frombuffer(base64.b64decode(packed["float16"]), "<f2").reshape(packed["shape"])
        np.testing.assert_allclose(weights, run.attention[kind].weights, atol=0.01)
