"""A split of the data that can be trusted."""

from collections import Counter
from collections.abc import Callable
from typing import Any

from ..comparing.rows import as_pairs
from ..comparing.versions import expect
from ..report import Mistake

Pairs = list[tuple[str, str]]


def check_split(split: Callable[..., Any], pairs: Pairs, leak: str) -> None:
    """`pairs` are in an order that a split must not follow. `leak` is the message for a text on both sides."""
    for share in (0.2, 0.4):
        train, held = _sides(split, pairs, share, 1)
        if set(train + held) != set(pairs) or Counter(train + held) - Counter(pairs):
            raise Mistake("split_rows")
        if both := {text for text, _ in train} & {text for text, _ in held}:
            raise Mistake(leak, count=len(both), text=min(both))
        if both := {_bare(text) for text, _ in train} & {_bare(text) for text, _ in held}:
            raise Mistake("leak_near", count=len(both), text=min(both))
        if abs((got := len(held) / len(train + held)) - share) > 0.08:
            raise Mistake("split_swapped" if abs(1 - got - share) <= 0.08 else "split_share", got=got, share=share)
        early = len(set(held) & set(pairs[: len(pairs) // 2])) / len(set(held))
        if not 0.25 < early < 0.75:
            raise Mistake("split_unshuffled")
        if set(_sides(split, pairs, share, 1)[1]) != set(held):
            raise Mistake("split_unseeded")
        if set(_sides(split, pairs, share, 2)[1]) == set(held):
            raise Mistake("split_seed_ignored")


def _bare(text: str) -> str:
    return text.casefold().rstrip(".!?")


def _sides(split: Callable[..., Any], pairs: Pairs, share: float, seed: int) -> tuple[Pairs, Pairs]:
    got = split(pairs.copy(), share, seed)
    sides = expect(tuple(got) if isinstance(got, list) else got, tuple, "two_lists")
    if len(sides) != 2:
        raise Mistake("not_two")
    return as_pairs(sides[0]), as_pairs(sides[1])
