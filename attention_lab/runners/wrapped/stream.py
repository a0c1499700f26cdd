"""Finds the vectors between a module's layers, by following its residual additions, and brings them to the tap.

It needs no class for a layer. A tensor is known by the call that makes it: "the fifth layer_norm of the pass".
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from torch import Tensor

from attention_lab.locales import say
from attention_lab.model import InputError, now_in

from .operations import Mode, Operation
from .sites import AttentionSite
from .tapping import Tapping
from .watching import SOURCE, TARGET, Watching

Address = tuple[str, int]
"""The name of an operation, and how many of that name have given floats so far."""


@dataclass(frozen=True)
class StatePlace:
    stack: str
    layer: int | None
    """The layer whose output it is. None is the stack's input."""
    width: int


@dataclass(frozen=True, eq=False)
class Made:
    """A tensor of a trial pass."""

    index: int
    address: Address
    shape: tuple[int, ...]
    origin: int
    operands: Sequence["Made"]


class NoStates(Exception):
    """Its argument names the reason in the locales."""


class _Addressing(Mode):
    def __init__(self) -> None:
        super().__init__()
        self._counts = Counter[str]()

    def handle(self, operation: Operation) -> Any:
        result = operation.run()
        if not isinstance(result, Tensor) or not result.is_floating_point():
            return result
        self._counts[operation.name] += 1
        return self.made((operation.name, self._counts[operation.name]), operation, result)

    def made(self, address: Address, operation: Operation, result: Tensor) -> Tensor:
        raise NotImplementedError


class Ledger(_Addressing):
    """Notes each tensor that a trial pass makes, and those that it was made from."""

    def __init__(self, watched: Watching) -> None:
        super().__init__()
        self.watched, self.entries = watched, list[Made]()
        self._latest: dict[int, tuple[Made, Tensor]] = {}

    def made(self, address: Address, operation: Operation, result: Tensor) -> Tensor:
        operands = [self._latest[id(each)][0] for each in operation.tensors if id(each) in self._latest]
        self.entries.append(
            Made(len(self.entries), address, tuple(result.shape), self.watched.origin(result), operands)
        )
        self._latest[id(result)] = self.entries[-1], result
        return result


class States(_Addressing):
    """Taps each state of one pass, as [copy, position, d_model]."""

    def __init__(self, states: Mapping[Address, StatePlace], tapping: Tapping) -> None:
        super().__init__()
        self.states, self.tapping = states, tapping

    def made(self, address: Address, operation: Operation, result: Tensor) -> Tensor:
        if not (state := self.states.get(address)):
            return result
        if result.size(-1) != state.width:
            raise InputError(say("wrap.other_path"))
        now_in(state.stack, state.layer)
        given = result.reshape(1, -1, state.width).float()
        tapped = self.tapping(state.stack, "state", given)
        now_in(None)
        return result if tapped is given else tapped.reshape(result.shape).to(result.dtype)


def find_states(entries: Sequence[Made], sites: Sequence[AttentionSite]) -> dict[Address, StatePlace]:
    """Return the input of each stack and the output of each of its layers, or raise NoStates."""
    found: dict[Address, StatePlace] = {}
    for stack in dict.fromkeys(site.kind for site in sites if site.kind != "cross"):
        own = [site for site in sites if site.kind == stack]
        sums = [
            each for each in map(_residual_sum, entries) if each and each[1].origin & TARGET == own[0].origin & TARGET
        ]
        states = []
        for layer in range(own[-1].layer + 1):
            marks = sum(site.mark for site in own if site.layer == layer)
            skips = (skip for total, skip in sums if total.origin & marks and not skip.origin & marks)
            if not (skip := next(skips, None)):
                raise NoStates("no_residual")
            states.append(skip)
        states.append(_last_state(entries, [each for each in sums if each[0].index > states[0].index]))
        if any(earlier.origin & ~later.origin or earlier is later for earlier, later in pairwise(states)):
            raise NoStates("no_chain")
        if len({each.shape for each in states}) > 1:
            raise NoStates("other_widths")
        found |= {
            each.address: StatePlace(stack, depth - 1 if depth else None, each.shape[-1])
            for depth, each in enumerate(states)
        }
    return found


def _residual_sum(made: Made) -> tuple[Made, Made] | None:
    """Return this tensor and its x, if it is x + f(x)."""
    if made.address[0] != "add" or len(made.operands) != 2:
        return None
    skip, branch = sorted(made.operands, key=lambda each: each.origin.bit_count())
    grown = skip.origin != branch.origin and not skip.origin & ~branch.origin
    return (made, skip) if grown and skip.origin & (SOURCE | TARGET) and skip.shape == made.shape else None


def _last_state(entries: Sequence[Made], sums: Sequence[tuple[Made, Made]]) -> Made:
    """A post-norm layer ends after its last sum, by as many calls as lie between the sum before and its x."""
    last, skip = sums[-1]
    at = last.index + skip.index - sums[-2][0].index if len(sums) > 1 else last.index
    alike = last.index <= at < len(entries) and (entries[at].address[0], entries[at].shape) == (
        skip.address[0],
        skip.shape,
    )
    return entries[at] if alike else last
