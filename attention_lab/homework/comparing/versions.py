"""Names a mistake by finding the wrong version of a part that gives the student's result.

A version is the right answer with some faults switched on. A fault is the key of a message, or "key:detail" where
one mistake has several forms. A design, such as pre-norm, is switched on in the same way, and is no mistake.
"""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import combinations, product
from typing import Any, TypeVar

import torch
from torch import Tensor

from ..messages import message
from ..report import Mistake

T = TypeVar("T")
Faults = frozenset[str]
RIGHT: Faults = frozenset()


@dataclass(frozen=True)
class Result:
    """What the student's code gave when it was called in one way."""

    got: Any
    version: Callable[[Faults], Any]
    way: Any = None
    design: Faults = RIGHT
    """Set by `identify`, to the design that gives this result."""


def pick(faults: Faults, right: T, wrong: Mapping[str, T]) -> T:
    return next((value for fault, value in wrong.items() if fault in faults), right)


def designs(*choices: Sequence[str]) -> list[Faults]:
    """Return every way of taking at most one name from each of the choices, with the paper's design first."""
    every = product(*(["", *choice] for choice in choices))
    return sorted((frozenset(filter(None, each)) for each in every), key=len)


def close(got: Tensor, expected: Tensor, tolerance: float = 1e-3) -> bool:
    """Whether they agree wherever a number is expected. A row with nothing to look at may come out as anything."""
    if got.shape != expected.shape:
        return False
    size = expected.abs()
    known = size < math.inf
    return (
        not (known & ~((got - expected).abs() <= size * 1e-5 + tolerance)).any()
        and 3 * int(known.sum()) >= known.numel()
    )


def identify(
    results: Iterable[Result],
    faults: Sequence[str],
    allowed: Sequence[Faults] = (RIGHT,),
    paired: Sequence[str] | None = None,
    same: Callable[[Any, Any], bool] = close,
) -> Result | None:
    """Return the first result that is right. Otherwise raise the fault, or two of `paired`, that explains one.

    Return None if nothing explains any of them.
    """

    @cache
    def expected(version: Callable[[Faults], Any], chosen: Faults) -> Any:
        try:
            return version(chosen)
        except (RuntimeError, IndexError):
            return None  # At these sizes the fault is a crash, and the student's code did not crash.

    def fits(result: Result, chosen: Faults) -> bool:
        return (wanted := expected(result.version, chosen)) is not None and same(result.got, wanted)

    wrong: list[Result] = []
    for result in results:
        if not any(each.version is result.version and same(result.got, each.got) for each in wrong):
            for design in allowed:
                if fits(result, design):
                    return replace(result, design=design)
            wrong.append(result)
    singles = product(allowed, combinations(faults, 1))
    pairs = product(allowed[:2], combinations(faults if paired is None else paired, 2))
    for design, chosen in (*singles, *pairs) if wrong else ():
        if any(fits(result, design.union(chosen)) for result in wrong):
            raise Mistake(*dict.fromkeys(fault.partition(":")[0] for fault in chosen))
    return None


def compare(
    got: object, version: Callable[[Faults], Tensor], faults: Sequence[str], axes: str, hint: str, **options: Any
) -> Faults:
    """Return the design of a right result. `hint` is the message for numbers that no known fault explains."""
    got = expect(got, Tensor, "tensor")
    if found := identify([Result(got, version)], faults, **options):
        return found.design
    if got.shape != (shape := version(RIGHT).shape):
        raise Mistake("shape", got=list(got.shape), expected=list(shape), axes=axes)
    raise Mistake("differs", hint) if got.isfinite().all() else Mistake("nan")


def expect(got: object, kind: type[T], name: str) -> T:
    if got is None:
        raise Mistake("returned_nothing")
    if not isinstance(got, kind):
        raise Mistake("type", got=type(got).__name__, expected=message(f"type.{name}"))
    return got


def call(function: Callable[..., Any], *arguments: object, strict: Any = False, **named: object) -> Any:
    """Call the student's code on copies of the tensors. If `strict`, it must leave them unchanged."""
    given = [*arguments, *named.values()]
    # Self-attention is often told from cross attention by `query is key`.
    copies = {id(each): each.clone() for each in given if isinstance(each, Tensor)}
    try:
        result = function(
            *(copies.get(id(each), each) for each in arguments),
            **{name: copies.get(id(each), each) for name, each in named.items()},
        )
    except Exception as error:
        if shapes := [str(list(each.shape)) for each in given if isinstance(each, Tensor)]:
            error.add_note(message("called_with", shapes=", ".join(shapes)))
        raise
    if strict and not all(torch.equal(each, copies[id(each)]) for each in given if isinstance(each, Tensor)):
        raise Mistake("in_place")
    return result
