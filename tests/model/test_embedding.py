import math

import pytest
import torch
from torch.testing import assert_close

from attention_lab.model import MAX_POSITIONS, Config, Embedding, InputError, positional_encoding


@pytest.mark.parametrize("base", [100.0, 10_000.0])
def test_positions_follow_the_papers_formula_up_to_5000(base):
    encoding = positional_encoding(5000, 64, base)
    for position in (0, 1, 2, 127, 2500, 4999):
        angles = [position / base ** (2 * i / 64) for i in range(32)]
        expected = [wave(angle) for angle in angles for wave in (math.sin, math.cos)]
        assert_close(encoding[position], torch.tensor(expected), atol=1e-6, rtol=0)


def test_the_similarity_of_two_positions_depends_only_on_their_distance():
    encoding = positional_encoding(MAX_POSITIONS, 32)
    similarity = (encoding[:-7] * encoding[7:]).sum(dim=1)
    assert_close(similarity, similarity[:1].expand_as(similarity))
    assert similarity[0] < encoding[0] @ encoding[1]


def test_a_token_is_its_row_times_root_d_model_plus_its_position():
    embedding = Embedding(Config(vocab_size=10, d_model=16, max_length=MAX_POSITIONS))
    expected = 4 * embedding.table.weight[[7, 5]] + positional_encoding(5000, 16)[4998:]
    assert_close(embedding(torch.tensor([[7, 5]]), start=4998)[0], expected)


@pytest.mark.parametrize(("length", "start"), [(9, 0), (1, 8)])
def test_too_long_a_sequence_is_told_the_count_and_the_limit(length, start):
    embedding = Embedding(Config(vocab_size=10, d_model=16, max_length=8))
    with pytest.raises(InputError, match=r"9 tokens.*limit is 8"):
        embedding(torch.full((1, length), 5), start)
