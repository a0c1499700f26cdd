"""Follows each product to the softmax that it enters, and each softmax's result to the product that uses it."""

from collections import Counter
from dataclasses import dataclass, replace
from math import prod
from numbers import Real
from typing import Any

import torch
from torch import Tensor
from torch.nn import Parameter
from torch.overrides import redispatch_function
from torch.utils.weak import WeakIdKeyDictionary

from .lines import Line, users_line
from .operations import Operation, Repeatable, tensors_in
from .products import Product, read_product
from .unfused import UNFUSED

IN_ORDER = {
    *("view", "view_as", "reshape", "reshape_as", "flatten", "unflatten", "squeeze", "unsqueeze", "expand"),
    *("contiguous", "clone", "to", "type", "type_as", "float", "double", "half", "bfloat16"),
    *("add", "sub", "masked_fill", "where", "setitem", "nan_to_num"),
}
"""These leave every cell in its place, counting through the tensor in order."""
LINEAR = IN_ORDER | {
    *("transpose", "permute", "swapaxes", "movedim", "T", "mT", "t", "getitem", "chunk", "split", "unbind"),
    *("cat", "stack", "repeat", "repeat_interleave", "mul", "neg", "view_as_complex", "view_as_real"),
}
"""A factor on their input is a factor on their result. Rotary positions are made of them."""
Address = tuple[int, Line | None, str, int]
"""Finds a call again in another pass: the softmaxes before it, its line, its name, and the count of such calls."""


@dataclass(frozen=True, eq=False)
class Scores:
    """A product of two tensors, with whatever has been added to it or masked in it since."""

    product: Product
    before: tuple[float, float]
    """The number that each operand had been multiplied by."""
    after: float = 1.0
    scaled_at: Line | None = None

    @property
    def divisor(self) -> float:
        return 1 / (prod(self.before) * self.after)


@dataclass(frozen=True, eq=False)
class Softmax:
    index: int
    """How many came before it in this pass."""
    input: Tensor
    axis: int
    given: "Scores | Softmax | None"
    """What its input is, if that is known."""


class Tracker(Repeatable):
    """Follows one pass, with torch's fused kernels written out. A subclass may replace what its three hooks get."""

    def __init__(self) -> None:
        super().__init__()
        self.count = 0
        """How many softmaxes there have been."""
        self._calls = Counter[object]()
        self._known = WeakIdKeyDictionary()
        """What a tensor is: Scores, a Softmax's result, the float that it was multiplied by, or exp of a Tensor."""

    def made(self, operation: Operation, tensors: list[Tensor], result: Tensor) -> Tensor:
        """This hook gets each tensor that a call gives, with those that it took."""
        return result

    def weights(self, softmax: Softmax, result: Tensor) -> Tensor:
        """This hook gets the result of each softmax."""
        return result

    def mixed(self, softmax: Softmax, product: Product, side: int, result: Tensor) -> Tensor:
        """This hook gets each product that has a softmax's result on that `side`."""
        return result

    def address(self, name: str) -> Address:
        place = self.count, users_line(), name
        self._calls[place] += 1
        return *place, self._calls[place]

    def handle(self, operation: Operation) -> Any:
        if operation.name in UNFUSED:
            with self:
                return UNFUSED[operation.name](*operation.args, **operation.kwargs)
        if operation.name == "multi_head_attention_forward":
            with self:
                return redispatch_function(operation.function, (Tensor,), operation.args, operation.kwargs)
        result = super().handle(operation)
        if isinstance(result, Tensor):
            return self._followed(operation, result)
        for each in tensors_in([operation.args[0] if operation.name == "setitem" else result]):
            self._followed(operation, each)
        return result

    def _followed(self, operation: Operation, result: Tensor) -> Tensor:
        result = self.made(operation, tensors := operation.tensors, result)
        if not tensors or "dropout" in operation.name:
            return result
        known = [self._known.get(each) for each in tensors]
        if product := read_product(operation):
            return self._multiplied(product, known, result)
        if found := _softmax_in(operation, tensors, known[0]):
            given = self._known.get(found[0])
            softmax = Softmax(self.count, *found, given if isinstance(given, Scores | Softmax) else None)
            self.count += 1
            result = self.weights(softmax, result)
            self._known[result] = softmax
        elif (outcome := _outcome(operation, tensors, known, result)) is not None:
            self._known[result] = outcome
        elif operation.in_place and result is tensors[0]:
            self._known.pop(result, None)
        return result

    def _multiplied(self, product: Product, known: list[object], result: Tensor) -> Tensor:
        for side, softmax in enumerate(known):
            if isinstance(softmax, Softmax):
                return self.mixed(softmax, product, side, result)
        if not any(isinstance(each, Parameter) for each in product.operands):
            left, right = (each if isinstance(each, float) else 1.0 for each in known)
            self._known[result] = Scores(product, (left, right))
        return result


def _softmax_in(operation: Operation, tensors: list[Tensor], exponent: object) -> tuple[Tensor, int] | None:
    """Return the input and the axis, if this is a softmax or the division that ends one written by hand."""
    first, last = tensors[0], tensors[-1]
    if operation.name == "softmax":
        axis = operation.argument(1, "dim", "axis")
        # With no dim, torch goes by the number of axes.
        return first, int(first.ndim not in (0, 1, 3)) if axis is None else axis % max(first.ndim, 1)
    if operation.name == "div" and isinstance(exponent, Tensor) and len(tensors) == 2:
        for axis in reversed(range(first.ndim)):
            total = first.sum(dim=axis, keepdim=True).to(last.dtype)
            if total.shape == last.shape and torch.allclose(total, last, rtol=1e-2, atol=1e-3, equal_nan=True):
                return exponent, axis
    return None


def _outcome(operation: Operation, tensors: list[Tensor], known: list[object], result: Tensor) -> object:
    """Return what is known of an operation's result, from what is `known` of its tensors."""
    name = operation.name
    if name == "exp":
        return None if result is tensors[0] else tensors[0]
    if scaling := _scaling(operation):
        match known[scaling[0] is not tensors[0]]:
            case Scores() as scores:
                return replace(scores, after=scores.after * scaling[1], scaled_at=users_line())
            case Softmax() as softmax:
                return softmax
            case factor:
                return scaling[1] * (factor if isinstance(factor, float) else 1.0)
    kept = (Softmax, Scores) if name in IN_ORDER else (Softmax,) if name in ("mul", "div", "clamp") else ()
    for each, what in zip(tensors, known, strict=True):
        if isinstance(what, kept) and each.numel() == result.numel():
            return what
    factors = known if name in ("add", "sub", "cat") else known[:1]
    shared = all(isinstance(each, float) and each == known[0] for each in factors)
    return known[0] if name in LINEAR and shared else None


def _scaling(operation: Operation) -> tuple[Tensor, float] | None:
    """Return the tensor and the factor, if this multiplies or divides one by a number."""
    if operation.name not in ("mul", "div") or len(operation.args) != 2:
        return None
    for tensor, number in (operation.args, operation.args[::-1])[: 2 if operation.name == "mul" else 1]:
        if isinstance(number, Tensor) and number.ndim <= 1 and number.numel() == 1:
            number = number.item()
        if isinstance(tensor, Tensor) and isinstance(number, Real) and number:
            return tensor, float(number) if operation.name == "mul" else 1 / float(number)
    return None
