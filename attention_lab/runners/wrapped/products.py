"""A product of two tensors with a letter for each axis, whether it was written with @, matmul, bmm or einsum."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from math import prod

from torch import Tensor

from .operations import Operation

BATCH_AXES = "0123456789"
"""Stand for the "..." of an equation. They are not letters, so no equation has them."""


@dataclass(frozen=True, eq=False)
class Product:
    operands: tuple[Tensor, Tensor]
    axes: tuple[str, str]
    result: str

    @cached_property
    def sizes(self) -> dict[str, int]:
        sizes: dict[str, int] = {}
        for operand, axes in zip(self.operands, self.axes, strict=True):
            sizes |= {axis: max(size, sizes.get(axis, 0)) for axis, size in zip(axes, operand.shape, strict=True)}
        return sizes

    def name_of(self, axis: int, shape: Sequence[int], among: str) -> str:
        """Return which of the axes `among` became that `axis` in a reshape to `shape`, or "" if none did."""
        sizes = [self.sizes[name] for name in among]
        place = shape[axis], prod(shape[axis + 1 :])
        return next((name for at, name in enumerate(among) if (sizes[at], prod(sizes[at + 1 :])) == place), "")

    def rows(self, side: int, heads: str, token: str, copies: int) -> Tensor:
        """Return one operand as [copy, head, token, feature]. Heads that share it each get it."""
        operand, axes, sizes = self.operands[side], self.axes[side], self.sizes
        order = [*heads, token, *(name for name in axes if name not in heads + token)]
        operand = operand.permute([axes.index(name) for name in order if name in axes])
        operand = operand[tuple(slice(None) if name in axes else None for name in order)]
        count = prod(sizes[name] for name in heads) // copies
        return operand.expand([sizes[name] for name in order]).reshape(copies, count, sizes[token], -1).float()


def read_product(operation: Operation) -> Product | None:
    if operation.name not in ("matmul", "einsum") or len(operands := operation.tensors) != 2:
        return None
    equation = "...ij,...jk->...ik" if operation.name == "matmul" else operation.args[0]
    if not isinstance(equation, str) or min(each.ndim for each in operands) < 2:
        return None
    given, arrow, result = equation.replace(" ", "").partition("->")
    written = given.split(",")
    if not arrow:
        result = "..." + "".join(sorted(name for name in given if name.isalpha() and given.count(name) == 1))
    batches = [
        BATCH_AXES[len(BATCH_AXES) - operand.ndim + len(axes.replace("...", "")) :]
        for operand, axes in zip(operands, written, strict=True)
    ]
    left, right = (axes.replace("...", batch) for axes, batch in zip(written, batches, strict=True))
    return Product((operands[0], operands[1]), (left, right), result.replace("...", max(batches, key=len)))
