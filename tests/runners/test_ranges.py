import numpy as np
import pytest

from attention_lab import Cell, Head, InputError, Intervention, Key, Mask

# 7 source tokens, and 3 rows in the decoder.
TEXT, TARGET = "I like tea", "tea tea"


@pytest.mark.parametrize(
    ("edits", "message"),
    [
        ({"heads_off": [Head("cross", 2)]}, "layer 2 in cross attention: the range is 0 to 1"),
        ({"heads_off": [Head("encoder", -1)]}, "layer -1 .* 0 to 1"),
        ({"heads_off": [Head("decoder", 0, np.int64(4))]}, "head 4 .* 0 to 3"),
        ({"heads_off": [Head("decoder", 0, -1)]}, "head -1 .* 0 to 3"),
        ({"blocked": [Cell("cross", 3, 0)]}, "query 3 .* 0 to 2"),
        ({"blocked": [Cell("cross", 0, 7)]}, "key 7 .* 0 to 6"),
        ({"blocked": [Cell("decoder", 0, 3)]}, "key 3 .* 0 to 2"),
        ({"blocked": [Cell("encoder", -1, 0)]}, "query -1 .* 0 to 6"),
        ({"blocked": [Cell("encoder", 0, 0, head=10**30)]}, "0 to 3"),
        ({"hidden": [Key("encoder", 7)]}, "key 7 .* 0 to 6"),
        ({"hidden": [Key("decoder", -1)]}, "key -1 .* 0 to 2"),
    ],
)
def test_an_edit_out_of_range_names_the_range(tiny_translating, edits, message):
    with pytest.raises(InputError, match=message):
        tiny_translating.run(TEXT, Intervention(**edits), target=TARGET)


def test_the_last_of_each_range_can_be_edited(tiny_translating):
    last = Cell("cross", *np.array([2, 6, 1, 3], dtype=np.uint8))
    run = tiny_translating.run(TEXT, Intervention(blocked=[last]), target=TARGET)
    assert np.argwhere(~run.attention["cross"].mask).tolist() == [[1, 3, 2, 6]]


@pytest.mark.parametrize(
    "edits",
    [
        {"heads_off": [Head("cross", 0)]},
        {"hidden": [Key("decoder", 0)]},
        {"positions_off": ["decoder"]},
        {"masks": [Mask("decoder", "none")]},
    ],
)
def test_a_classifier_has_no_decoder_to_edit(tiny_classifying, edits):
    with pytest.raises(InputError, match="It has: encoder"):
        tiny_classifying.run(TEXT, Intervention(**edits))


@pytest.mark.parametrize("pad_to", [-1, 129, np.int64(-1), 9.0, "9", True])
def test_pad_to_is_a_whole_number_within_the_limit(tiny_classifying, pad_to):
    with pytest.raises(InputError, match=r"pad_to (is .* from 0 to 128|must be a whole number)"):
        tiny_classifying.run(TEXT, pad_to=pad_to)


@pytest.mark.parametrize(("pad_to", "length"), [(np.int64(9), 9), (np.uint8(3), 7), (128, 128)])
def test_padding_only_ever_lengthens(tiny_classifying, pad_to, length):
    assert len(tiny_classifying.run(TEXT, pad_to=pad_to).source) == length


def test_a_target_in_the_place_of_the_intervention_is_explained(tiny_translating):
    with pytest.raises(InputError, match="target="):
        tiny_translating.run(TEXT, TARGET)
