"""What a trial pass gives away besides its attention: its embeddings, reshapes and masks, and what depends on what."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from math import prod
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from .lines import Line, users_line
from .operations import Mode, Operation, tensors_in

COPIES = ("clone", "contiguous", "reshape", "to", "long", "float", "cat", "pad", "repeat", "getitem")
"""What these make of the ids is still the ids. A mask of ones in their shape is not."""
POOLING = ("mean", "sum", "max", "amax", "var", "std", "adaptive_avg_pool1d", "adaptive_max_pool1d")
SOURCE, TARGET = 1, 2
"""The marks of the two inputs. See `Watching.origin`."""


class Lookup(NamedTuple):
    """One use of an embedding."""

    ids: Tensor
    table: Tensor
    padding: int | None
    line: Line | None


@dataclass(frozen=True)
class Reshape:
    before: tuple[int, ...]
    after: tuple[int, ...]
    line: Line | None


@dataclass(frozen=True, eq=False)
class Linear:
    input: Tensor
    output: Tensor
    weight: Tensor
    bias: Tensor | None
    transposed: bool
    """Whether `weight` is [out, in], as in nn.Linear."""
    line: Line | None


@dataclass(frozen=True)
class Fill:
    """One call of masked_fill."""

    mark: int
    given: int
    """The origin of the tensor that it filled."""
    shape: tuple[int, ...]
    on_weights: bool
    """Whether it came after the softmax."""
    value: float
    line: Line | None


class Watching(Mode):
    """Entered before a Following, it sees the calls that the Following passes on."""

    def __init__(self, inputs: Sequence[Tensor]) -> None:
        super().__init__()
        self.lookups: list[Lookup] = []
        self.compared: set[int] = set()
        """The numbers that the ids were compared with, as a padding mask does."""
        self.parameters: dict[int, int] = {}
        """The mark of each parameter that was used, by its id()."""
        self.first_uses: list[tuple[Tensor, Line | None]] = []
        """Each of those parameters, with the line that first used it."""
        self.linears: list[Linear] = []
        self.projections: list[Linear] = []
        """Those, and every other product with a parameter, such as an einsum with a matrix for each head."""
        self.fills: list[Fill] = []
        self.reshapes: dict[tuple[Line | None, int], Reshape] = {}
        self.lines: dict[str, Line | None] = {}
        """The first line of each of these: a "triangle", a "repeat" of a mask, ids "compared" with a number,
        tokens "routed" to experts, and tokens "pooled" into one vector."""
        self._squashed: dict[int, tuple[str, Line | None]] = {}
        self._rows = [each.flatten().tolist() for each in inputs]
        self._ids, self._uses, self._last_mark = {_storage(each) for each in inputs}, Counter[Line | None](), TARGET
        self._origins = {_storage(each): mark for each, mark in zip(inputs, (SOURCE, TARGET), strict=False)}
        # A storage that was freed could come back under the same address.
        self._alive = list(inputs)

    def origin(self, tensor: Tensor) -> int:
        """Return a bit for each marked tensor that this one was computed from. Inputs and parameters have marks."""
        return self._origins.get(_storage(tensor), 0) | self.parameters.get(id(tensor), 0)

    def mark(self, tensor: Tensor) -> int:
        """Give this tensor a new bit, which passes to everything that is computed from it."""
        self._last_mark <<= 1
        self._origins[_storage(tensor)] = self.origin(tensor) | self._last_mark
        return self._last_mark

    def meet(self, marks: int) -> bool:
        """Say whether any tensor was computed from all of these."""
        return any(origin & marks == marks for origin in self._origins.values())

    def squashing(self, tensor: Tensor) -> tuple[str, Line | None]:
        """Return "softmax" or "sigmoid" and its line, if one of them made this tensor."""
        return self._squashed.get(_storage(tensor), ("", None))

    def handle(self, operation: Operation) -> Any:
        result, tensors = operation.run(), operation.tensors
        results = tensors[:1] if operation.name == "setitem" else list(tensors_in(result))
        if tensors and results:
            self._descend(operation.name, tensors, results)
            self._note(operation, tensors, results[0])
        return result

    def _descend(self, name: str, tensors: list[Tensor], results: list[Tensor]) -> None:
        """Views share a storage, so what is written through one is seen in the others."""
        self._alive += results
        if name.endswith("_like") or name.startswith("new_"):
            return
        origin = 0
        for each in tensors[:1] if name in ("to", "type_as", "expand_as", "view_as") else tensors:
            if isinstance(each, nn.Parameter) and id(each) not in self.parameters:
                self._last_mark = self.parameters[id(each)] = self._last_mark << 1
                self.first_uses.append((each, users_line()))
            origin |= self.origin(each)
        self._origins |= {_storage(each): origin for each in results if _storage(each)}

    def _note(self, operation: Operation, tensors: list[Tensor], result: Tensor) -> None:
        name, first, last = operation.name, tensors[0], tensors[-1]
        reads_ids = _storage(first) in self._ids
        if name in ("repeat", "tile") and not self.origin(first) > SOURCE | TARGET:
            self.lines.setdefault("repeat", users_line())
        if name in POOLING and first.is_floating_point() and self.origin(first) & (SOURCE | TARGET):
            before, after = (sum(size in map(len, self._rows) for size in each.shape) for each in (first, result))
            if (before, after) == (1, 0):
                self.lines.setdefault("pooled", users_line())
        if name in ("tril", "triu", "topk", "argmax"):
            self.lines.setdefault("triangle" if name.startswith("tri") else "routed", users_line())
        elif name == "embedding":
            self._look_up(Lookup(first, tensors[1], operation.argument(2, "padding_idx"), users_line()), result)
        elif name == "getitem" and isinstance(first, nn.Parameter) and last.dtype == torch.long and first.ndim == 2:
            self._look_up(Lookup(last, first, None, users_line()), result)
        elif name in ("eq", "ne", "gt") and reads_ids:
            other = operation.argument(1, "other")
            if not isinstance(other, Tensor) or other.numel() == 1:
                self.compared.add(int(other))
                self.lines.setdefault("compared", users_line())
        elif name == "bool" and reads_ids:
            self.compared.add(0)
        elif reads_ids and name in COPIES:
            self._ids.add(_storage(result))
        elif name in ("sigmoid", "softmax"):
            self._squashed[_storage(result)] = name, users_line()
        elif name == "masked_fill" and first.is_floating_point():
            given, value = self.origin(first), float(operation.argument(2, "value"))
            late = self.squashing(first)[0] == "softmax"
            self.fills.append(Fill(self.mark(result), given, tuple(result.shape), late, value, users_line()))
        elif name in ("view", "reshape") and first.is_floating_point() and (line := users_line()):
            self._uses[line] += 1
            self.reshapes[line, self._uses[line]] = Reshape(tuple(first.shape), tuple(result.shape), line)
        elif name == "linear":
            self._linear(first, result, tensors[1], last if len(tensors) == 3 else None, True)
        elif name == "addmm":
            self._linear(tensors[1], result, last, first, False)
        elif name == "matmul" and last.ndim == 2:
            self._linear(first, result, last, None, False)
        elif name in ("matmul", "einsum") and len(tensors) == 2:
            input, weight = sorted(tensors, key=lambda each: isinstance(each, nn.Parameter))
            if isinstance(weight, nn.Parameter):
                self.projections.append(Linear(input, result, weight, None, False, users_line()))

    def _look_up(self, lookup: Lookup, result: Tensor) -> None:
        """A module that takes strings makes its own ids, which are known by their values."""
        self.lookups.append(lookup)
        if not self.origin(lookup.ids) & (SOURCE | TARGET):
            found = f" {' '.join(map(str, lookup.ids.flatten().tolist()))} "
            for row, mark in zip(self._rows, (SOURCE, TARGET), strict=False):
                if f" {' '.join(map(str, row))} " in found:
                    self._origins[_storage(result)] |= mark
                    self._ids.add(_storage(lookup.ids))

    def _linear(self, input: Tensor, output: Tensor, weight: Tensor, bias: Tensor | None, transposed: bool) -> None:
        """A matrix that is worked out anew in each pass could not be kept: training would leave it behind."""
        if weight.ndim == 2 and isinstance(weight if weight._base is None else weight._base, nn.Parameter):
            self.linears.append(Linear(input, output, weight, bias, transposed, users_line()))
            self.projections.append(self.linears[-1])


def scrambles(first: Watching, second: Watching, sizes: Sequence[int] = ()) -> list[tuple[Reshape, int, int]]:
    """Return the reshapes that deal one token's numbers out among several, with the tokens' axis before and after.

    A reshape keeps tokens whole exactly when as many rows come before the tokens' axis afterwards as did before.
    """
    found = []
    for place, one in first.reshapes.items():
        other = second.reshapes.get(place, one)
        olds, news = token_axes(one.before, other.before, sizes), token_axes(one.after, other.after, sizes)
        pairs = [(old, new) for old in olds for new in news if one.before[old] == one.after[new]]
        if len(olds) == len(news) == len(pairs) == 1 and prod(one.before[: olds[0]]) != prod(one.after[: news[0]]):
            found.append((one, *pairs[0]))
    return found


def token_axes(one: Sequence[int], other: Sequence[int], sizes: Sequence[int] = ()) -> list[int]:
    """Return the axes that count tokens, from one tensor's shapes for two inputs of different lengths.

    For a model with only one length, they are the axes that have one of `sizes`.
    """
    if sizes:
        return [axis for axis, size in enumerate(one) if size in sizes]
    return [axis for axis in range(len(one)) if one[axis] != other[axis]] if len(one) == len(other) else []


def _storage(tensor: Tensor) -> int:
    """The address of a tensor's numbers. It is 0 for one that has none, as inside vmap."""
    try:
        return tensor.untyped_storage().data_ptr()
    except (RuntimeError, NotImplementedError):
        return 0
