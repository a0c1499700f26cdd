"""The model under examination, with inputs to try on it."""

from collections.abc import Sequence
from functools import cached_property, partial
from math import inf
from typing import Any

import torch
from torch import Tensor

from attention_lab.runners.wrapped.capture import Seen, recorded
from attention_lab.runners.wrapped.lines import Line, users_line
from attention_lab.runners.wrapped.operations import Mode, Operation, Repeatable
from attention_lab.runners.wrapped.runner import WrappedRunner
from attention_lab.runners.wrapped.sites import AttentionSite

IdRows = Sequence[Sequence[int]]
"""The ids of the source, and of the target if there is one."""


class Results(Mode):
    """Keeps a copy of each tensor of floats that a pass makes, with its line."""

    def __init__(self) -> None:
        super().__init__()
        self.made: list[tuple[Tensor, Line | None]] = []

    def handle(self, operation: Operation) -> Any:
        result = operation.run()
        first = result[0] if isinstance(result, tuple) and result else result
        if isinstance(first, Tensor) and first.is_floating_point():
            self.made.append((first.clone(), users_line()))
        return result


class Subject:
    """`rows` are the ids of the trial pass that `trace` lists. What is "usual" is what the model does with them."""

    def __init__(self, model: WrappedRunner) -> None:
        self.model, self.facts, self.call, self.layout = model, model.facts, model.call, model.layout
        self.trace = model.layout.trace
        self.rows: IdRows = [each[0].tolist() for each in self.trace.inputs]

    def output(self, rows: IdRows, real: int | None = None) -> Tensor:
        """Return [token or 1, width]. The source is padding after its first `real` tokens."""
        with Repeatable():
            output = self.call(*self.call.ids(*rows), lengths=None if real is None else [real])
        return self.facts.rows_of_text(self.facts.output.rows(output), len(rows[-1]))

    def inside(self, rows: IdRows, real: int | None = None) -> Seen:
        """Return every tensor of the attention."""
        forward = partial(self.call, lengths=None if real is None else [real])
        return recorded(forward, self.layout.sites, self.call.ids(*rows))

    def tensor(self, site: AttentionSite, name: str, seen: Seen | None = None) -> Tensor:
        """Return one tensor of that site's heads, from `seen` or else from the usual pass."""
        return (seen or self.usual_inside)[site.kind, site.layer, name][0, site.heads]

    def map_of(self, site: AttentionSite, name: str = "weights", seen: Seen | None = None) -> Tensor:
        """Return [head, query, key] of that site, for the tokens of `rows` alone."""
        source, target = slice(self.facts.leading, self.facts.leading + len(self.rows[0])), slice(len(self.rows[-1]))
        queries, keys = (source if site.kind == "encoder" else target), (target if site.kind == "decoder" else source)
        return self.tensor(site, name, seen)[:, queries, keys]

    @cached_property
    def usual_output(self) -> Tensor:
        return self.output(self.rows)

    @cached_property
    def usual_inside(self) -> Seen:
        return self.inside(self.rows)

    @cached_property
    def rounding(self) -> float:
        """About how far the output can move when only the order of its sums changes."""
        largest = float(self.usual_output.nan_to_num(0, 0, 0).abs().max())
        dtypes = {self.trace.output.dtype, *(each.step.result.dtype for each in self.trace.linears)}
        return 10 * max(torch.finfo(each).eps for each in dtypes) * largest

    @cached_property
    def noticeable(self) -> float:
        """The least change that is more than rounding, which a saturated softmax magnifies."""
        return max(self.rounding, float(self.effect(0, 1).max()) / 50)

    def effect(self, side: int, position: int) -> Tensor:
        """Return how far each row of the output moves when one token is changed."""
        rows = [list(row) for row in self.rows]
        old = self.rows[side][position]
        others = self.facts.inputs[side].ordinary(3, seed=position)[1:]
        rows[side][position] = next((each for each in others if each != old), old)
        return moved(self.output(rows), self.usual_output)


def moved(one: Tensor, other: Tensor) -> Tensor:
    """Return the largest difference in each row. A logit that is -inf in both has not moved, and a NaN has."""
    return (one - other).abs().masked_fill(one == other, 0).nan_to_num(inf, inf).amax(dim=-1)
