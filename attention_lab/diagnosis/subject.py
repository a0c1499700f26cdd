"""The model under examination, with inputs to try on it."""

from collections.abc import Sequence
from functools import cached_property, partial
from math import inf
from typing import Any

import torch
from torch import Tensor

from attention_lab.runners.wrapped.capture import Place, recorded
from attention_lab.runners.wrapped.lines import Line, users_line
from attention_lab.runners.wrapped.operations import Mode, Operation, RandomForZeros, Repeatable
from attention_lab.runners.wrapped.runner import WrappedRunner
from attention_lab.runners.wrapped.sites import AttentionSite

Rows = Sequence[Sequence[int]]
"""The ids of the source, and of the target if there is one."""


class Results(Mode):
    """Keeps each tensor of floats that a pass makes, with its line."""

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
    def __init__(self, model: WrappedRunner) -> None:
        self.model, self.layout, self.callee, self.watched = model, model.layout, model.callee, model.layout.watched
        lengths = model.trial_lengths[0]
        self.rows = [model.inputs[side].ordinary(length, seed=side) for side, length in enumerate(lengths)]
        self.stand_ins = RandomForZeros(model.callee.parameters)

    def output(self, rows: Rows, real: int | None = None, seed: int = 0) -> Tensor:
        """Return [token or 1, width]. The source is padding after its first `real` tokens."""
        with self.stand_ins, Repeatable(seed):
            output = self.callee(*self.callee.ids(*rows), lengths=None if real is None else [real])
        return self.model.rows_of_text(self.model.output.rows(output), len(rows[-1]))

    def inside(self, rows: Rows, real: int | None = None) -> dict[Place, Tensor]:
        """Return every tensor of the attention."""
        forward = partial(self.callee, lengths=None if real is None else [real])
        with self.stand_ins:
            return recorded(forward, self.layout.sites, self.callee.ids(*rows))

    def map_of(self, site: AttentionSite, name: str = "weights", seen: dict[Place, Tensor] | None = None) -> Tensor:
        """Return [head, query, key] of that site, for the tokens of `rows` alone."""
        source = slice(self.model.leading, self.model.leading + len(self.rows[0]))
        target = slice(len(self.rows[-1]))
        queries, keys = (source if site.kind == "encoder" else target), (target if site.kind == "decoder" else source)
        return (seen or self.usual_inside)[site.kind, site.layer, name][0, site.heads][:, queries, keys]

    @cached_property
    def usual_output(self) -> Tensor:
        return self.output(self.rows)

    @cached_property
    def usual_inside(self) -> dict[Place, Tensor]:
        return self.inside(self.rows)

    @cached_property
    def rounding(self) -> float:
        """About how far the output can move when only the order of its sums changes."""
        largest = float(self.usual_output.nan_to_num(0, 0, 0).abs().max())
        dtypes = {self.layout.outputs[0].dtype, *(each.output.dtype for each in self.watched.linears)}
        return 10 * max(torch.finfo(each).eps for each in dtypes) * largest

    @cached_property
    def noticeable(self) -> float:
        """The least change that is more than rounding, which a saturated softmax magnifies."""
        return max(self.rounding, float(self.effect(self.changed(0, 1)).max()) / 50)

    def effect(self, rows: Rows) -> Tensor:
        """Return how far each row of the output is from the usual one."""
        return moved(self.output(rows), self.usual_output)

    def changed(self, side: int, position: int) -> Rows:
        """Return `rows` with another token at one place."""
        rows = [list(row) for row in self.rows]
        others = self.model.inputs[side].ordinary(3, seed=position)[1:]
        rows[side][position] = next((each for each in others if each != rows[side][position]), rows[side][position])
        return rows


def moved(one: Tensor, other: Tensor) -> Tensor:
    """Return the largest difference in each row. A logit that is -inf in both has not moved, and a NaN has."""
    return (one - other).abs().masked_fill(one == other, 0).nan_to_num(inf, inf).amax(dim=-1)
