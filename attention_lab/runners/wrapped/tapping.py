"""Shows a wrapped module's tensors to the tap in the shapes that listeners expect."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from torch import Tensor

from attention_lab.model import tap
from attention_lab.runs.run import SIDES

TOKEN_AXES = {"q": "q_", "heads": "q_", "state": "q_", "k": "k_", "v": "k_"}
"""Whether the last two axes count queries, keys or neither. Every other tensor is [query, key]."""


@dataclass(frozen=True)
class Tapping:
    copies: int = 1
    """How many copies of the input the listeners expect."""
    copy: int | None = None
    """Which of them this pass is, for a module that is given one at a time."""
    lengths: Mapping[str, int] = field(default_factory=dict)
    """For a module with a fixed length, how much of the "source" and the "target" is not padding."""

    @property
    def batch(self) -> int:
        return self.copies if self.copy is None else 1

    def __call__(self, kind: str, name: str, x: Tensor) -> Tensor:
        """Tap `x` without its padding, and return it whole with whatever the listeners changed."""
        if not self.lengths:
            return self._as_copy(name, x)
        sides = dict(zip("qk", SIDES[kind], strict=True))
        real: Sequence[slice] = [slice(self.lengths.get(sides.get(axis, ""))) for axis in TOKEN_AXES.get(name, "qk")]
        whole = x.clone()
        whole[..., real[0], real[1]] = self._as_copy(name, x[..., real[0], real[1]].clone())
        return whole

    def _as_copy(self, name: str, x: Tensor) -> Tensor:
        if self.copy is None or self.copies == 1:
            return tap(name, x)
        return tap(name, x.repeat(self.copies, *[1] * (x.ndim - 1)))[self.copy : self.copy + 1]
