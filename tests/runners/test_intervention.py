import json
from dataclasses import FrozenInstanceError, asdict

import numpy as np
import pytest

from attention_lab import Cell, Head, InputError, Intervention, Key, Mask


def test_only_an_intervention_with_an_edit_is_true():
    assert not Intervention()
    assert not Intervention(heads_off=[], temperature=1)
    assert all([Intervention(scaling=False), Intervention(temperature=2), Intervention(hidden=[Key("encoder", 0)])])


def test_it_does_not_change_with_the_list_that_it_was_given():
    heads = [Head("cross", 0, 1)]
    edits = Intervention(heads_off=heads)
    heads.clear()
    assert edits.heads_off == (Head("cross", 0, 1),)
    with pytest.raises(FrozenInstanceError):
        edits.scaling = False


def test_numpy_numbers_make_the_same_intervention_as_plain_ones():
    def edits(number, real):
        return Intervention(
            heads_off=[Head("cross", number(0), number(2)), Head("cross", 1, 0)],
            blocked=[Cell("encoder", number(0), number(1), number(0), number(1)), Cell("encoder", 1, 0)],
            hidden=[Key("encoder", number(0)), Key("encoder", 1)],
            masks=[Mask("encoder", "window", number(2))],
            temperature=real(2),
        )

    assert edits(np.int64, np.float32) == edits(int, float)
    assert json.dumps(asdict(edits(np.uint8, np.float16))) == json.dumps(asdict(edits(int, float)))


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Head("self", 0), "encoder, decoder, cross"),
        (lambda: Head("cross", None), "layer must be a whole number"),
        (lambda: Head("cross", 0, 1.0), "head must be a whole number"),
        (lambda: Head("cross", True), "layer must be a whole number"),
        (lambda: Cell("cross", "1", 0), "query must be a whole number"),
        (lambda: Cell("cross", 0, 0, head=0.5), "head must be a whole number"),
        (lambda: Key("cross", 0), r"encoder, decoder\."),
        (lambda: Key("encoder", None), "position must be a whole number"),
        (lambda: Mask("encoder", "sliding"), "causal, window, none"),
        (lambda: Mask("encoder", "window", -1), "0 or more"),
        (lambda: Intervention(heads_off=Head("cross", 0)), "list of Head"),
        (lambda: Intervention(blocked=[(1, 2)]), "list of Cell"),
        (lambda: Intervention(positions_off="encoder"), "list of str"),
        (lambda: Intervention(positions_off=["cross"]), "encoder, decoder"),
        (lambda: Intervention(masks=[Mask("encoder", "causal"), Mask("encoder", "window")]), "one mask"),
        (lambda: Intervention(scaling="off"), "True, False"),
        (lambda: Intervention(padding_mask=None), "True, False"),
        (lambda: Intervention(temperature=0), "0.01 to 100"),
        (lambda: Intervention(temperature=float("nan")), "0.01 to 100"),
        (lambda: Intervention(temperature="2"), "'2'; it must be from 0.01 to 100"),
    ],
)
def test_a_malformed_edit_is_refused_with_what_is_allowed(make, message):
    with pytest.raises(InputError, match=message):
        make()
