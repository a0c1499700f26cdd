"""Results that are lists of texts."""

from collections.abc import Callable, Iterable, Sequence
from operator import eq
from typing import Any

from ..report import Mistake
from .versions import RIGHT, Faults, Result, expect, identify


def as_rows(got: object) -> list[Any]:
    """Tuples, lists, generators and arrays are all the same answer."""
    if isinstance(rows := _plain(got), list):
        return rows
    return expect(got, list, "list")


def as_pairs(got: object) -> list[tuple[str, str]]:
    rows = as_rows(got)
    for row in rows:
        if not isinstance(row, list) or len(row) != 2 or not all(isinstance(cell, str) for cell in row):
            raise Mistake("not_pairs", row=repr(row)[:200])
    return [(first, second) for first, second in rows]


def compare_rows(got: object, version: Callable[[Faults], Any], faults: Sequence[str]) -> None:
    rows = as_rows(got)
    if identify([Result(rows, lambda chosen: _plain(version(chosen)))], faults, same=eq):
        return
    right = _plain(version(RIGHT))
    if len(rows) != len(right):
        raise Mistake("row_count", got=len(rows), expected=len(right))
    row, expected = next((row, expected) for row, expected in zip(rows, right, strict=True) if row != expected)
    raise Mistake("row_differs", got=repr(row)[:200], expected=repr(expected))


def _plain(value: Any) -> Any:
    if hasattr(value, "tolist"):
        return value.tolist()
    if isinstance(value, Iterable) and not isinstance(value, str | bytes | dict):
        return [_plain(each) for each in value]
    return value
