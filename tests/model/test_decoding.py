from dataclasses import replace

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from attention_lab.model import BOS, EOS, build, greedy_decode, length_limit, listening, pad_batch

SOURCES = st.lists(st.integers(4, 300), max_size=4).map(lambda pieces: [BOS, *pieces, EOS])


class Ending:
    """Adds to the logit of </s>, which a random model hardly ever writes."""

    def __init__(self, bonus):
        self.bonus, self.passes = bonus, 0

    def __call__(self, site, tensor):
        if site.name == "logits":
            self.passes += 1
            tensor[..., EOS] += self.bonus
        return tensor


BONUSES = st.sampled_from([0, 2, 3, 4])


@torch.no_grad()
def decode_without_a_cache(model, source):
    read = [BOS]
    while read[-1] != EOS and len(read) <= length_limit(len(source), model.config.max_length):
        read.append(int(model(pad_batch([source]), pad_batch([read]))[0, -1].argmax()))
    return read[1:]


@settings(max_examples=10)
@given(SOURCES, BONUSES)
def test_the_cache_changes_no_token(tiny_translator, source, bonus):
    with listening(Ending(bonus)):
        assert greedy_decode(tiny_translator, pad_batch([source])) == [decode_without_a_cache(tiny_translator, source)]


def test_a_sentence_in_a_batch_is_translated_as_it_is_alone(tiny_translator):
    sources = [[BOS, *range(first, first + count), EOS] for first, count in [(270, 6), (5, 1), (100, 3), (200, 0)]]
    endings = set()
    for bonus in (0, 2, 3):
        with listening(Ending(bonus)):
            together = greedy_decode(tiny_translator, pad_batch(sources))
            assert together == [greedy_decode(tiny_translator, pad_batch([row]))[0] for row in sources]
        endings |= {len(row) if row[-1] == EOS else "cut off" for row in together}
    assert "cut off" in endings and len(endings) > 2, "the rows must end in different ways for this to show anything"


def test_decoding_stops_at_the_end_token(tiny_translator, source):
    with listening(ending := Ending(100)):
        assert greedy_decode(tiny_translator, source) == [[EOS], [EOS]]
    assert ending.passes == 1


@pytest.mark.parametrize(("max_length", "lengths"), [(128, [24, 18]), (20, [20, 18]), (7, [7, 7])])
def test_a_model_that_never_ends_is_cut_off(tiny_translator, source, max_length, lengths):
    model = build(replace(tiny_translator.config, max_length=max_length)).eval()
    with listening(Ending(-100)):
        rows = greedy_decode(model, source)
    assert [len(row) for row in rows] == lengths
    assert not any(EOS in row for row in rows)
