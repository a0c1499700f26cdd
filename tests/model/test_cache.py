import pytest
import torch
from torch.testing import assert_close

from attention_lab.model import Cache, padding_mask


@pytest.fixture
def read(tiny_translator, source):
    memory = tiny_translator.encode(source)
    return lambda tokens, cache: tiny_translator.decode(tokens, memory, padding_mask(source), cache)


@pytest.mark.parametrize("sizes", [[1, 1, 1, 1, 1], [3, 2], [1, 3, 1]])
def test_reading_in_parts_equals_reading_at_once(read, target, sizes):
    cache = Cache()
    parts = [read(part, cache) for part in target.split(sizes, dim=1)]
    assert_close(torch.cat(parts, dim=1), read(target, Cache()), atol=1e-4, rtol=1e-4)
    assert cache.length == target.size(1)


def test_the_source_is_cached_once(read, source, target):
    cache = Cache()
    for token in target.split(1, dim=1):
        read(token, cache)
    assert [seen.k.size(2) for seen in cache.cross.values()] == [source.size(1)] * 2
