"""Names a mistake by finding the wrong version of a part that gives the student's result.

A part is computed once, with every known fault written in where it would happen. A fault is the key of a message, or
"key:detail" where one mistake has several forms. A design, such as pre-norm, is switched on too, and is no mistake.
"""

import math
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, partial
from itertools import chain, combinations, product
from typing import Any, TypeVar

from torch import Tensor

from ..report import Mistake, Unexplained
from .results import shaped, tensor

T = TypeVar("T")
DesignChoices = frozenset[str]
PAPER: DesignChoices = frozenset()
VAGUE = ("no_causal", "mask_ignored", "mask_inverted", "mask_transposed", "mask_after_softmax:infinite")
"""These are tried last. A mask in the wrong form looks like the first two, and the rest leave much NaN."""


class Version:
    """The faults and designs that are switched on in one computation. It notes each fault that it is asked about."""

    def __init__(self, on: Collection[str] = ()) -> None:
        self.on, self.asked = frozenset(on), list[str]()

    def has(self, *faults: str) -> bool:
        self.asked += faults
        return not self.on.isdisjoint(faults)

    def pick(self, right: T, wrong: Mapping[str, T]) -> T:
        """Return the value of the fault that is switched on, or else the right one."""
        return next(value for fault, value in wrong.items() if fault in self.on) if self.has(*wrong) else right

    def uses(self, design: str) -> bool:
        return design in self.on


class Reference:
    """A part's computation on one input. `compute` takes a Version after the `arguments`."""

    def __init__(self, compute: Callable[..., Any], *arguments: object) -> None:
        self._compute = partial(compute, *arguments)
        self.right = self._compute(version := Version())
        self.faults = version.asked
        self.result = cache(self._result)

    def _result(self, on: frozenset[str]) -> Any:
        try:
            return self._compute(Version(on))
        except (RuntimeError, IndexError):
            return None  # At these sizes the fault is a crash, and the student's code did not crash.


@dataclass(frozen=True)
class Result:
    """What the student's code gave when it was called in one way."""

    got: Any
    reference: Reference
    way: Any = None


def designs(*choices: Sequence[str]) -> list[DesignChoices]:
    """Return every way of taking at most one name from each of the choices, with the paper's design first."""
    every = product(*(["", *choice] for choice in reversed(choices)))
    return sorted((frozenset(filter(None, each)) for each in every), key=len)


def close(got: Tensor, expected: Tensor, tolerance: float = 1e-3) -> bool:
    """Whether they agree wherever a number is expected. A row with nothing to look at may come out as anything."""
    if got.shape != expected.shape:
        return False
    size = expected.abs()
    known = size < math.inf
    agree = (got - expected).abs() <= size * 1e-5 + tolerance
    return not (known & ~agree).any() and 3 * int(known.sum()) >= known.numel()


class Comparison:
    """Takes results until one is right in one of the `allowed` designs."""

    def __init__(
        self, results: Iterable[Result], allowed: Sequence[DesignChoices] = (PAPER,), same: Callable[..., bool] = close
    ) -> None:
        self.allowed, self.same = allowed, same
        self.right: Result | None = None
        self.wrong: list[Result] = []
        for result in results:
            if (design := next((each for each in allowed if self._fits(result, each)), None)) is not None:
                self.right, self.design = result, design
                return
            self.wrong.append(result)

    def name_fault(self, only: Sequence[str] = (), paired: Callable[[str], bool] = lambda _: True) -> None:
        """If no result is right, raise the fault that explains one, or else two that are both `paired`."""
        faults = dict.fromkeys(only or chain.from_iterable(each.reference.faults for each in self.wrong))
        ranked = [*(each for each in faults if each not in VAGUE), *(each for each in VAGUE if each in faults)]
        # There are many pairs, so they are tried only on the inputs that suit the likeliest way of calling.
        likeliest = [each for each in self.wrong if each.reference is self.wrong[0].reference]
        singles = product(self.allowed, combinations(ranked, 1), self.wrong)
        pairs = product(self.allowed[:2], combinations(filter(paired, ranked), 2), likeliest)
        for design, chosen, result in () if self.right else chain(singles, pairs):
            if self._fits(result, design.union(chosen)):
                raise Mistake(*dict.fromkeys(fault.partition(":")[0] for fault in chosen))

    def _fits(self, result: Result, on: frozenset[str]) -> bool:
        return (expected := result.reference.result(on)) is not None and self.same(result.got, expected)


def compare(
    got: object, reference: Reference, axes: str, hint: str, allowed: Sequence[DesignChoices] = (PAPER,)
) -> DesignChoices:
    """Return the design of a right tensor. `hint` is the message for numbers that no known fault explains."""
    comparison = Comparison([Result(tensor(got), reference)], allowed)
    if comparison.right:
        return comparison.design
    comparison.name_fault()
    finite = shaped(got, reference.right.shape, axes).isfinite().all()
    raise Unexplained("differs", hint) if finite else Unexplained("nan")
