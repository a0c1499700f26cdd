"""The model under examination, with inputs to try on it."""

from collections.abc import Sequence
from functools import cached_property
from math import inf

import torch
from torch import Tensor

from attention_lab.runners.wrapped.capture import Place, recorded
from attention_lab.runners.wrapped.operations import Awake, Steady
from attention_lab.runners.wrapped.runner import WrappedRunner

Rows = Sequence[Sequence[int]]
"""The ids of the source, and of the target if there is one."""


class Subject:
    def __init__(self, model: WrappedRunner) -> None:
        self.model, self.layout, self.callee = model, model.layout, model.callee
        lengths = model.trial_lengths[0]
        self.rows = [model.inputs[side].ordinary(length, seed=side) for side, length in enumerate(lengths)]
        self._awake = Awake(model.callee.parameters)

    def output(self, rows: Rows) -> Tensor:
        """[token or 1, width]"""
        with self._awake, Steady():
            return self.model.output.rows(self.callee(*self.callee.ids(*rows)))

    def inside(self, rows: Rows) -> dict[Place, Tensor]:
        with self._awake:
            return recorded(self.callee, self.layout.sites, self.callee.ids(*rows))

    def masks_left_out(self) -> list[str]:
        with Steady():
            return self.callee.masks_left_out(*self.callee.ids(*self.rows))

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
        return 10 * torch.finfo(self.layout.outputs[0].dtype).eps * largest

    def effect(self, rows: Rows) -> Tensor:
        """How far each row of the output is from the usual one."""
        return moved(self.output(rows), self.usual_output)

    def changed(self, side: int, position: int) -> Rows:
        """`rows`, with another token at one place."""
        rows = [list(row) for row in self.rows]
        others = (
            token for token in self.model.inputs[side].ordinary(2, seed=position) if token != rows[side][position]
        )
        rows[side][position] = next(others, rows[side][position])
        return rows


def moved(one: Tensor, other: Tensor) -> Tensor:
    """The largest difference in each row. A logit that is -inf in both has not moved, and one that is NaN has."""
    return (one - other).abs().masked_fill(one == other, 0).nan_to_num(inf, inf).amax(dim=-1)
