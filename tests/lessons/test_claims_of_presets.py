"""What the lessons that need a download say of the real BERT, GPT and ViT."""

import re

import numpy as np
import pytest

import attention_lab as lab
from attention_lab.ui.serving.host import Host
from attention_lab.ui.serving.models import PRESETS

from .claims import LESSONS, picture, quoted, scene_of, step_of

pytestmark = pytest.mark.full


@pytest.fixture(scope="module")
def host(hub_folder):
    names = {name for lesson in (LESSONS[11], LESSONS[14]) for name in lesson.models}
    return Host({name: lab.load(hub_folder(PRESETS[name]["name"]), device="cpu") for name in names})


@pytest.fixture(scope="module")
def run(host):
    return lambda state, **changes: host.run(scene_of(state).model_copy(update=changes))


def read_by_it(run, state):
    labels = run.source.labels
    return labels[picture(run, scene_of(state))[labels.index("it")].argmax()]


def hidden_word(run, step):
    [key] = scene_of(step.done).intervention.hidden
    assert f"the label “{run.source.labels[key.position]}”" in step.do
    return key.position


class TestIt:
    def test_it_reads_the_animal(self, run):
        step = step_of(11, 1, "animal")
        done, scene = run(step.done), scene_of(step.done)
        assert f"layer {scene.layer}, head {scene.head}" in step.do and read_by_it(done, step.done) == "animal"
        assert done.source.labels.index("it") - done.source.labels.index("animal") == 7
        assert read_by_it(done, step.show) != "animal", "The opening view gives the answer away."

    def test_one_later_word_turns_it_to_the_street(self, run):
        step = step_of(11, 2, "street")
        before, after = scene_of(step.show), scene_of(step.done)
        assert after == before.model_copy(update={"text": before.text.replace(*quoted(step.do)[:2])})
        assert [read_by_it(run(state), state) for state in (step.show, step.done)] == ["animal", "street"]

    def test_an_earlier_head_reads_the_animal_in_both(self, run):
        step = step_of(11, 3, "still pick")
        scene, first = scene_of(step.done), scene_of(LESSONS[11].steps[0].show).text
        assert f"layer {scene.layer}, head {scene.head}" in step.do and scene.layer < scene_of(step.show).layer
        assert {read_by_it(run(step.done, text=text), step.done) for text in (first, scene.text)} == {"animal"}
        assert f"{run(step.done).attention['encoder'].on.size} heads" in step.predict

    def test_without_the_girl_the_gap_gets_another_pronoun(self, run):
        step = step_of(11, 4, "Another pronoun")
        before, after = run(step.show), run(step.done)
        hidden_word(before, step)
        assert before.steps[0].token == quoted(step.predict)[0] == "she"
        assert after.steps[0].candidates[0][0] in ("he", "it", "i", "they", "we", "you")


class TestFamilies:
    def test_bert_uses_a_clue_that_comes_after_the_gap(self, run):
        step = step_of(14, 1, "Another word")
        before, after = run(step.show), run(step.done)
        assert hidden_word(before, step) > before.source.labels.index("[MASK]")
        assert before.steps[0].token == quoted(step.predict)[0] != after.steps[0].candidates[0][0]
        assert before.attention["encoder"].mask.all()

    def test_in_gpt_a_new_last_word_changes_only_the_last_row(self, run):
        step = step_of(14, 2, "Only the last")
        assert scene_of(step.done).text == scene_of(step.show).text.replace(*quoted(step.predict))
        before, after = (run(state).attention["decoder"] for state in (step.show, step.done))
        assert (before.query_tokens[-1], after.query_tokens[-1]) == tuple(quoted(step.predict))
        np.testing.assert_allclose(before.weights[:, :, :-1], after.weights[:, :, :-1], atol=1e-5)
        first, second = (picture(run(state), scene_of(state))[-1] for state in (step.show, step.done))
        assert np.abs(first - second).max() > 0.01 and not np.triu(after.mask, 1).any()

    def test_a_token_of_vit_is_a_square_of_the_picture(self, run):
        step = step_of(14, 3, "small square")
        done = run(step.done)
        side, rows = len(done.picture.pixels), done.picture.rows
        assert scene_of(step.done).model in quoted(step.do) and f"{side} × {side} pixels" in step.predict
        stated = [rows, done.picture.columns, side // rows, side // rows, len(done.source), side * side]
        assert re.findall(r"\d[\d,]*\d", step.explain) == [f"{number:,}" for number in stated]

    def test_vit_has_no_mask_and_the_three_have_one_block(self, host, run):
        step = step_of(14, 4, "All of them")
        encoder = run(step.done).attention["encoder"]
        assert encoder.mask.all() and (picture(run(step.done), scene_of(step.done))[1] > 0).all()
        assert len(LESSONS[14].models) == 3
        for name in LESSONS[14].models:
            config = host.model(name).model.config
            assert f"{config.num_attention_heads} heads and vectors of {config.hidden_size} numbers" in step.explain
