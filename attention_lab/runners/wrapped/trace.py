"""The steps of one trial pass, with the line of each and what it was computed from. The rest is read from those."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from types import FrameType
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from attention_lab.runners.recording import Projection

from .lines import Line, is_inside, running_calls, users_line, users_lines
from .operations import Operation
from .products import Product
from .tracker import Address, Softmax, Tracker

COPIES = ("clone", "contiguous", "reshape", "to", "long", "float", "cat", "pad", "repeat", "getitem")
"""What these make of the ids is still the ids. A mask of ones in their shape is not."""
SOURCE, TARGET = 1, 2
"""The marks of the two inputs. A mark is one bit, so that a number can hold any set of them."""


@dataclass(eq=False)
class TraceStep:
    """One call that gave a tensor."""

    index: int
    name: str
    operation: Operation
    tensors: Sequence[Tensor]
    result: Tensor
    address: Address
    operands: Sequence["TraceStep"]
    """The steps that made its tensors."""
    calls: Sequence[int]
    """A number for each call of a `forward`, or of a function of the user's, that it is inside. The innermost first."""
    origin: int = 0
    """The marks of what it was computed from: the inputs, and the softmaxes, masks and uses of a parameter so far."""

    @property
    def mark(self) -> int:
        """A bit of its own. A later step that has this bit in its origin was computed from this one."""
        return TARGET << (self.index + 1)

    @property
    def line(self) -> Line | None:
        return self.address[1]


@dataclass(eq=False)
class SoftmaxUse:
    """A softmax of the pass, and what became of its result."""

    softmax: Softmax
    step: TraceStep
    callers: Sequence[Line]
    """The user's lines that led to the step's, the nearest first."""
    product: Product | None = None
    """The first product that used it, on that `side`."""
    side: int = 0


class Lookup(NamedTuple):
    """One use of an embedding."""

    ids: Tensor
    table: Tensor
    padding: int | None
    line: Line | None


class Linear(NamedTuple):
    """One product with a parameter."""

    input: Tensor
    weight: Tensor
    bias: Tensor | None
    step: TraceStep

    @property
    def projection(self) -> Projection:
        """The weight as it is now, as [input, output], and the bias. einsum's may have an axis for the heads."""
        weight = self.weight.detach().float().flatten(end_dim=-2)
        return (
            weight.T if self.step.name == "linear" else weight,
            None if self.bias is None else self.bias.detach().float(),
        )


class Trace(Tracker):
    """One pass over `inputs`. If the pass fails, it has the steps up to the failure."""

    def __init__(self, inputs: Sequence[Tensor]) -> None:
        super().__init__()
        self.inputs = inputs
        self.steps = list[TraceStep]()
        self.softmaxes: list[SoftmaxUse] = []
        self.lookups: list[Lookup] = []
        self.parameters: dict[Tensor, list[TraceStep]] = {}
        """The steps that used each parameter."""
        self.makers: dict[Tensor, TraceStep] = {}
        """The step that last wrote each tensor."""
        self.unseen_attention: Line | None = None
        """A line that calls torch's own flex_attention, which a twin could not replace and no mode can see into."""
        self._frames: dict[FrameType, int] = {}
        self._ids = {_storage(each) for each in inputs}
        # Views share a storage, so what is written through one is seen in the others.
        self._origins = {_storage(each): mark for each, mark in zip(inputs, (SOURCE, TARGET), strict=False)}

    def run(self, forward: Callable[..., Tensor]) -> "Trace":
        try:
            with self:
                self.output = forward(*self.inputs)
        finally:
            self._frames.clear()
        return self

    def origin(self, tensor: Tensor) -> int:
        """Return the marks of all that has been written to this tensor."""
        return self._origins.get(_storage(tensor), 0)

    def named(self, *names: str) -> list[TraceStep]:
        return [step for step in self.steps if step.name in names]

    def last_of(self, tensor: Tensor, *names: str) -> TraceStep | None:
        """Return the step of one of these names that made this tensor, or the one that this is a view of."""
        return next((step for step in self.named(*names) if _storage(step.result) == _storage(tensor)), None)

    @cached_property
    def compared(self) -> dict[int, Line | None]:
        """The numbers that the ids were compared with, as a padding mask does, and the first line for each."""
        found: dict[int, Line | None] = {}
        for step in self.named("eq", "ne", "gt", "bool"):
            other = 0 if step.name == "bool" else step.operation.argument(1, "other")
            if step.tensors and _storage(step.tensors[0]) in self._ids and torch.as_tensor(other).numel() == 1:
                found.setdefault(int(other), step.line)
        return found

    @cached_property
    def triangle(self) -> TraceStep | None:
        """The first step that made a triangle, as a causal mask is."""
        return next(iter(self.named("tril", "triu")), None)

    @cached_property
    def linears(self) -> list[Linear]:
        """A matrix that is worked out anew in each pass is left out: training would leave it behind."""
        found = []
        for step in self.named("linear", "addmm", "matmul", "einsum"):
            weights = [each for each in step.tensors if each.ndim > 1 and _is_learned(each)]
            inputs = [each for each in step.tensors if each.ndim > 1 and not _is_learned(each)]
            if weights and inputs:
                bias = next((each for each in step.tensors if each.ndim == 1), None)
                found.append(Linear(inputs[0], weights[0], bias, step))
        return found

    def handle(self, operation: Operation) -> Any:
        if operation.name == "size" and is_inside("flex_attention"):
            self.unseen_attention = users_line()
        return super().handle(operation)

    def made(self, operation: Operation, tensors: list[Tensor], result: Tensor) -> Tensor:
        name = operation.name
        operands = [self.makers[each] for each in tensors if each in self.makers]
        calls = [self._frames.setdefault(frame, len(self._frames)) for frame in running_calls()]
        step = TraceStep(len(self.steps), name, operation, tensors, result, self.address(name), operands, calls)
        self.steps.append(step)
        for each in _read_by(name, tensors):
            step.origin |= self.origin(each)
            if isinstance(each, nn.Parameter):
                self.parameters.setdefault(each, []).append(step)
                step.origin |= step.mark
        if name == "masked_fill" and result.is_floating_point():
            step.origin |= step.mark
        self._follow_ids(step)
        # A call that hands its tensor back unchanged, as a dropout that is off does, did not make it.
        if result not in self.makers or operation.in_place:
            self.makers[result] = step
        self._origins[_storage(result)] = step.origin
        return result

    def weights(self, softmax: Softmax, result: Tensor) -> Tensor:
        step = self.steps[-1]
        step.name = "softmax"
        step.origin = self._origins[_storage(result)] = step.origin | step.mark
        self.softmaxes.append(SoftmaxUse(softmax, step, list(users_lines())[1:]))
        return result

    def mixed(self, softmax: Softmax, product: Product, side: int, result: Tensor) -> Tensor:
        if not (use := self.softmaxes[softmax.index]).product:
            use.product, use.side = product, side
        return result

    def _follow_ids(self, step: TraceStep) -> None:
        if lookup := _lookup_in(step):
            self.lookups.append(lookup)
            # A module that takes strings makes its own ids, which are known by their values.
            for row, mark in zip(self.inputs, (SOURCE, TARGET), strict=False):
                if not self.origin(lookup.ids) & (SOURCE | TARGET) and _spaced(row) in _spaced(lookup.ids):
                    step.origin |= mark
                    self._ids.add(_storage(lookup.ids))
        elif step.name in COPIES and _storage(step.tensors[0]) in self._ids:
            self._ids.add(_storage(step.result))


def _read_by(name: str, tensors: list[Tensor]) -> list[Tensor]:
    """Leave out the tensors that only lend their shape or their type."""
    if name.endswith("_like") or name.startswith("new_"):
        return []
    return tensors[:1] if name in ("to", "type_as", "expand_as", "view_as") else tensors


def _lookup_in(step: TraceStep) -> Lookup | None:
    match step.name, step.tensors:
        case "embedding", [ids, table]:
            return Lookup(ids, table, step.operation.argument(2, "padding_idx"), step.line)
        case "getitem", [nn.Parameter(ndim=2) as table, Tensor(dtype=torch.long) as ids]:
            return Lookup(ids, table, None, step.line)
    return None


def _is_learned(tensor: Tensor) -> bool:
    return isinstance(tensor if tensor._base is None else tensor._base, nn.Parameter)


def _spaced(ids: Tensor) -> str:
    return f" {' '.join(map(str, ids.flatten().tolist()))} "


def _storage(tensor: Tensor) -> int:
    """Return the address of a tensor's numbers. One that has none, as inside vmap, stands for itself."""
    try:
        return tensor.untyped_storage().data_ptr() or id(tensor)
    except (RuntimeError, NotImplementedError):
        return id(tensor)
