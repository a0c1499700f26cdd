"""Files that a release wrote must open for good. Never rewrite a sample: add a folder for each new version.

version-1 is a tiny translator that was trained on PAIRS for 150 steps, until it knew them by heart.
Its replay keeps only the first and the last frame. weights.npz is its run on the first pair, with EDIT.
"""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import attention_lab as lab
from attention_lab.cli import main
from attention_lab.lessons.reading import read_lessons
from attention_lab.training.replay import read_replay, unpack_half
from attention_lab.ui.tabs.links import check_lessons

PAIRS = [("I like tea.", "Ich mag Tee."), ("A dog runs.", "Ein Hund läuft.")]
EDIT = lab.Intervention(heads_off=[lab.Head("cross", 0, 1)], hidden=[lab.Key("encoder", 1)])

pytestmark = pytest.mark.parametrize("folder", sorted(Path(__file__).parent.glob("version-*")), ids=lambda f: f.name)


def test_the_checkpoint_still_knows_what_it_learned(folder):
    model = lab.load(folder, device="cpu")
    assert [(source, model.run(source).output) for source, _ in PAIRS] == PAIRS


def test_the_run_resumes_at_its_step_with_its_weights(folder, tmp_path):
    copy, data = shutil.copytree(folder, tmp_path / "run"), tmp_path / "pairs.tsv"
    data.write_text("".join(f"{source}\t{target}\n" for source, target in PAIRS), "utf-8")
    flags = ["--out", str(copy), "--device", "cpu", "--dropout", "0", "--resume", "--steps", "151"]
    assert main(["train", "translator", str(data), *flags]) == 0
    *earlier, last = read_replay(copy)["training"]
    assert earlier == read_replay(folder)["training"]
    assert last == {"step": 151, "loss": pytest.approx(earlier[-1]["loss"], abs=0.05)}
    assert "plotly" in (copy / "loss.html").read_text("utf-8")


def test_the_replay_holds_the_attention_that_the_checkpoint_still_gives(folder):
    replay, model = read_replay(folder), lab.load(folder, device="cpu")
    assert sorted((probe["source"], probe["answer"]) for probe in replay["probes"]) == sorted(PAIRS)
    for probe, seen in zip(replay["probes"], replay["frames"][-1]["probes"], strict=True):
        run = model.run(probe["source"])
        assert seen["output"] == run.output
        for kind, attention in run.attention.items():
            np.testing.assert_allclose(unpack_half(seen["weights"][kind]), attention.weights, atol=0.01)


def test_its_limits_are_heeded(folder):
    model = lab.load(folder, device="cpu")
    assert model.limits.unsure_below == 0.25 and "capitals" in model.run("I LIKE TEA.").notices


def test_an_export_of_today_has_every_array_that_the_released_one_has(folder, tmp_path):
    lab.save(lab.load(folder, device="cpu").run(PAIRS[0][0], EDIT), tmp_path / "today.npz")
    with np.load(folder / "weights.npz") as released, np.load(tmp_path / "today.npz") as today:
        assert len(released) == 17
        for name, array in released.items():
            assert today[name].dtype == array.dtype
            assert today[name] == pytest.approx(array, abs=1e-5), name


def test_the_lesson_opens_whole_with_its_translations(folder):
    lesson = read_lessons(folder / "lessons")["sample"]
    check_lessons({"sample": lesson})
    stored = {path.name: json.loads(path.read_bytes()) for path in (folder / "lessons").iterdir()}
    assert [step.model_dump() for step in lesson.steps] == stored["sample.json"]["steps"]
    for language in ("uk", "ru"):
        assert lesson.step_texts(language) == stored[f"sample.{language}.json"]["steps"]
