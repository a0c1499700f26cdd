import random

import pytest

from attention_lab.runners.own.caption_grammar import is_learned_form
from attention_lab.training.bundled.painter.captions import caption
from attention_lab.training.bundled.painter.shapes import OUTLINES, layouts


def test_every_training_caption_has_a_learned_form():
    rng = random.Random(0)
    assert all(is_learned_form(caption(layout, rng).split(), OUTLINES) for layout in layouts()[0][:1500])


@pytest.mark.parametrize(
    "text",
    [
        "a red heart on the left",
        "a small red circle a big blue square",
        "a red blue circle",
        "a circle red",
        "a red small circle",
        "a left circle",
        "above a star",
        "a star above a heart above a circle",
        "",
    ],
)
def test_another_arrangement_of_known_words_has_not(text):
    assert not is_learned_form(text.split(), OUTLINES)
