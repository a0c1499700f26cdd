"""The painter's pictures, codebook, training and judge."""

import random

import numpy as np
import pytest
import torch

import attention_lab as lab
from attention_lab.runners.own.codebook import cut, join
from attention_lab.training.bundled.painter import recipe
from attention_lab.training.bundled.painter.captions import WORDS, caption
from attention_lab.training.bundled.painter.clustering import learn_codebook
from attention_lab.training.bundled.painter.judge import seen_in, unseen_captions
from attention_lab.training.bundled.painter.shapes import (
    COLOURS,
    PAPER,
    PATCH,
    Arrangement,
    ColouredShape,
    draw,
    layouts,
)
from attention_lab.training.settings import Recipe

TAUGHT, HELD_OUT = layouts()
PAIR = Arrangement("column", (ColouredShape("circle", "red"), ColouredShape("square", "blue")))


def test_no_held_out_picture_or_caption_is_trained_on():
    rng = random.Random(0)
    said = {caption(each, rng) for each in TAUGHT}
    assert not set(TAUGHT) & set(HELD_OUT) and not said & {text for text, _ in unseen_captions()}
    assert {word for text in said for word in text.split()} == set(WORDS)


def test_a_caption_puts_the_shapes_where_they_are_drawn():
    pixels, rng = draw(PAIR), random.Random(0)
    assert (tuple(pixels[24, 48]), tuple(pixels[72, 48])) == (COLOURS["red"], COLOURS["blue"])
    row = PAIR._replace(way="row")
    assert tuple(draw(row)[48, 24]) == COLOURS["red"]
    for text in (caption(each, rng) for each in [PAIR, row] * 30):
        backwards = any(word in text for word in ("below", "under", "beneath", "right"))
        assert (text.index("blue square") < text.index("red circle")) == backwards, text


def test_the_judge_reads_every_kind_of_true_picture():
    for layout in [*TAUGHT[:70], *HELD_OUT[:70]]:
        assert seen_in(draw(layout)) == layout


@pytest.mark.parametrize(
    "other", [ColouredShape("circle", "orange"), ColouredShape("square", "red"), ColouredShape("star", "grey")]
)
def test_the_judge_refuses_a_picture_with_a_row_of_patches_from_another(other):
    patches = cut(draw(PAIR), PATCH).copy()
    patches[:6] = cut(draw(PAIR._replace(shapes=(other, PAIR.shapes[1]))), PATCH)[:6]
    assert seen_in(join(patches, 6)) is None


def test_the_judge_refuses_bare_paper_a_hole_and_a_stray_mark():
    hole, stray = draw(PAIR).copy(), draw(PAIR).copy()
    hole[16:32, 32:48], stray[:4, :4] = PAPER, COLOURS["red"]
    assert [seen_in(each) for each in (np.full_like(hole, PAPER), hole, stray)] == [None] * 3


def test_k_means_gives_the_means_of_clear_groups_with_the_commonest_first():
    greys = [10] * 6 + [20] * 6 + [240] * 12 + [250] * 12
    picture = join(np.array([np.full((PATCH, PATCH, 3), grey, np.uint8) for grey in greys]), 6)
    codebook = learn_codebook([picture], 2)
    assert [np.unique(patch).tolist() for patch in codebook.patches] == [[245], [15]]
    assert codebook.encode(picture) == [1] * 12 + [0] * 24


def test_it_is_rebuilt_the_same_from_a_stopped_run(tmp_path, monkeypatch):
    monkeypatch.setattr(recipe, "layouts", lambda: (TAUGHT[68:80], []))
    monkeypatch.setattr(recipe, "CODES", 16)
    short = Recipe(steps=2, batch_tokens=200, warm_up=1, save_every=1, precision="float32")

    def training(name):
        return recipe.train_painter(tmp_path / name, torch.device("cpu"), short)

    stopped = training("stopped")
    assert next(stopped).step == 1
    stopped.close()
    assert [[each.step for each in training(name)] for name in ("stopped", "whole")] == [[2], [1, 2]]
    models = [lab.load(tmp_path / name / "painter", "cpu") for name in ("stopped", "whole")]
    torch.testing.assert_close(*(model.model.state_dict() for model in models), atol=0, rtol=0)
    run = models[0].run("red")
    assert run.painting.codes.shape == (6, 6) and run.painting.codes.max() < 16 and list(run.notices) == ["subjects"]
