import copy

import numpy as np
import pytest

from attention_lab.figures.losses import MOST_POINTS, loss_curves
from attention_lab.model import CheckpointError
from attention_lab.training.learners.learner import Learner
from attention_lab.training.replay import (
    MOST_TOKENS,
    REPLAY,
    Journal,
    choose_sentences,
    read_replay,
    unpack_half,
)
from attention_lab.training.settings import Recipe

LONG = "The cat chased the dog. " * 40


@pytest.fixture
def translating(tiny_translator, tiny_tokenizer):
    return Learner(tiny_translator, tiny_tokenizer)


def test_the_sentences_are_short_distinct_and_visible(translating):
    pairs = [(LONG, "Tee"), (LONG, LONG), ("tea", "\u200b"), *(("\ue000" * n, "x") for n in (1, 2, 3))]
    ((source, answer),) = choose_sentences(translating, pairs)
    assert LONG.startswith(source) and LONG.startswith(answer)
    assert MOST_TOKENS / 2 < len(translating.encode(source)) <= MOST_TOKENS


def test_a_resumed_replay_follows_the_sentences_of_its_earlier_frames(translating, tmp_path):
    for done, sentence in enumerate([("I like tea.", "Tee"), ("A dog runs.", "Hund")]):
        journal = Journal(translating, Recipe(steps=2), [sentence], valid=[])
        journal.start(tmp_path, done)
        journal.note(done + 1, 2.5)
        journal.save(tmp_path)
    assert [each["source"] for each in read_replay(tmp_path)["probes"]] == ["I like tea."]


def test_a_frame_has_the_models_translation_and_its_maps_on_the_reference(tiny_translating, tmp_path):
    learner = Learner(copy.deepcopy(tiny_translating.model).requires_grad_(True), tiny_translating.tokenizer)
    journal = Journal(learner, Recipe(steps=1), [("I like tea.", "Der Hund.")], [])
    journal.start(tmp_path, 0)
    journal.note(1, 2.5)
    journal.save(tmp_path)
    assert all(parameter.requires_grad for parameter in learner.model.parameters())

    replay, run = read_replay(tmp_path), tiny_translating.run("I like tea.", target="Der Hund.")
    assert [frame["step"] for frame in replay["frames"]] == [0, 1]
    assert (replay["training"], replay["validation"]) == ([{"step": 1, "loss": 2.5}], [])
    (probe,) = replay["frames"][0]["probes"]
    assert probe["output"] == tiny_translating.run("I like tea.").output
    assert replay["probes"][0]["tokens"]["target"][:-1] == list(run.attention["cross"].query_tokens)
    for kind, attention in run.attention.items():
        np.testing.assert_allclose(unpack_half(probe["weights"][kind]), attention.weights, atol=1e-3)


@pytest.mark.parametrize(("content", "cause"), [('{"format_version": 2}', "format_version 2"), ('{"fr', "be read")])
def test_a_replay_that_cannot_be_used_is_named(tmp_path, content, cause):
    (tmp_path / REPLAY).write_text(content)
    with pytest.raises(CheckpointError, match=f"replay.json.*{cause}"):
        read_replay(tmp_path)


def test_the_plot_averages_a_long_run_and_keeps_each_validation():
    steps = [{"step": step, "loss": step % 2} for step in range(2 * MOST_POINTS)]
    training, validation = loss_curves({"training": steps, "validation": steps[1:4]}).data
    assert list(training.y) == [0.5] * MOST_POINTS
    assert (list(validation.x), list(validation.y)) == ([1, 2, 3], [1, 0, 1])
