from concurrent.futures import ThreadPoolExecutor

import pytest

from attention_lab.runners.cache import ByteCache


def test_what_was_used_longest_ago_goes_until_the_rest_fits():
    cache = ByteCache(10, len)
    for key in "abc":
        cache.keep(key, key * 3)
    cache.find("a")
    cache.keep("d", "dddd")
    cache.keep("e", "e" * 11)
    assert [cache.find(key) for key in "abcde"] == ["aaa", None, "ccc", "dddd", None]
    assert cache.bytes == 10


def test_many_who_ask_at_once_have_it_made_once_and_a_failure_is_not_kept():
    cache, made = ByteCache(10, len), []
    with pytest.raises(ZeroDivisionError):
        cache.get("key", lambda: 1 / 0)
    with ThreadPoolExecutor(8) as pool:
        assert set(pool.map(lambda _: cache.get("key", lambda: made.append(1) or "value"), range(32))) == {"value"}
    assert made == [1]
