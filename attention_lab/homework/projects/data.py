"""Checks the steps that prepare the data, whose results are lists of pairs of texts."""

from collections import Counter
from collections.abc import Callable, Iterable
from operator import eq
from typing import Any

from ..comparing.results import expect, two
from ..comparing.versions import Comparison, Reference, Result
from ..report import Mistake, Unexplained

Pairs = list[tuple[str, str]]


def plain(value: Any) -> Any:
    """Return it as nested lists, since tuples, lists, generators and arrays are all the same answer."""
    if isinstance(value, (str, bytes, dict)) or not isinstance(value, Iterable):
        return value
    return value.tolist() if hasattr(value, "tolist") else [plain(each) for each in value]


def as_pairs(got: object) -> Pairs:
    rows = expect(plain(got), list, "list")
    for row in rows:
        if not isinstance(row, list) or len(row) != 2 or not all(isinstance(cell, str) for cell in row):
            raise Unexplained("not_pairs", row=repr(row)[:200])
    return [(first, second) for first, second in rows]


def compare_rows(got: object, reference: Reference) -> None:
    rows, right = expect(plain(got), list, "list"), reference.right
    Comparison([Result(rows, reference)], same=eq).name_fault()
    if len(rows) != len(right):
        raise Mistake("row_count", got=len(rows), expected=len(right))
    for row, expected in zip(rows, right, strict=True):
        if row != expected:
            raise Mistake("row_differs", got=repr(row)[:200], expected=repr(expected))


def check_split(split: Callable[..., Any], pairs: Pairs, leak: str) -> None:
    """`pairs` are in an order that a split must not follow. `leak` is the message for a text on both sides."""

    def sides(share: float, seed: int) -> list[Pairs]:
        return [as_pairs(side) for side in two(split(pairs.copy(), share, seed), "two_lists")]

    for share in (0.2, 0.4):
        train, held = sides(share, 1)
        if set(train + held) != set(pairs) or Counter(train + held) - Counter(pairs):
            raise Mistake("split_rows")
        for key, form in ((leak, str), ("leak_near", lambda text: text.casefold().rstrip(".!?"))):
            if both := {form(text) for text, _ in train} & {form(text) for text, _ in held}:
                raise Mistake(key, count=len(both), text=min(both))
        if abs((got := len(held) / len(train + held)) - share) > 0.08:
            raise Mistake("split_swapped" if abs(1 - got - share) <= 0.08 else "split_share", got=got, share=share)
        early = len(set(held) & set(pairs[: len(pairs) // 2])) / len(set(held))
        if not 0.25 < early < 0.75:
            raise Mistake("split_unshuffled")
        if set(sides(share, 1)[1]) != set(held):
            raise Mistake("split_unseeded")
        if set(sides(share, 2)[1]) == set(held):
            raise Mistake("split_seed_ignored")
