"""Follows each product to the softmax that it enters, and each softmax's result to the product that uses it."""

from dataclasses import dataclass, replace
from math import prod
from numbers import Real
from typing import Any

from torch import Tensor
from torch.nn import Parameter
from torch.overrides import redispatch_function
from torch.utils.weak import WeakIdKeyDictionary

from .operations import Operation, Repeatable, tensors_in
from .products import Product, read_product
from .unfused import UNFUSED

IN_ORDER = {
    *("view", "view_as", "reshape", "reshape_as", "flatten", "unflatten", "squeeze", "unsqueeze", "expand"),
    *("contiguous", "clone", "to", "type", "type_as", "float", "double", "half", "bfloat16"),
    *("add", "sub", "masked_fill", "where", "nan_to_num"),
}
"""These leave every cell in its place, counting through the tensor in order."""
LINEAR = IN_ORDER | {
    *("transpose", "permute", "swapaxes", "movedim", "T", "mT", "t", "getitem", "chunk", "split", "unbind"),
    *("cat", "stack", "repeat", "repeat_interleave", "mul", "neg", "view_as_complex", "view_as_real"),
}
"""A factor on their input is a factor on their result. Rotary positions are made of them."""


@dataclass(frozen=True, eq=False)
class Scores:
    """A product of two tensors, with whatever has been added to it or masked in it since."""

    product: Product
    before: tuple[float, float]
    """The number that each operand had been multiplied by."""
    after: float = 1.0

    @property
    def divisor(self) -> float:
        return 1 / (prod(self.before) * self.after)


@dataclass(eq=False)
class Softmax:
    index: int
    """How many came before it in this pass."""
    input: Tensor
    axis: int
    scores: Scores | None


@dataclass(frozen=True, eq=False)
class Exponential:
    """Half of a softmax that is written by hand. With an `axis`, the sum along that."""

    input: Tensor
    axis: int | None = None


class Following(Repeatable):
    """Follows one pass, and changes only its randomness. A subclass overrides `weights` or `mixed`."""

    def __init__(self) -> None:
        super().__init__()
        self.count = 0
        self._known = WeakIdKeyDictionary()
        """What a tensor is: Scores, an Exponential, a Softmax's result, or the float that it was multiplied by."""

    def weights(self, softmax: Softmax, result: Tensor) -> Tensor:
        """Return what the model gets in place of that softmax's result."""
        return result

    def mixed(self, softmax: Softmax, product: Product, side: int, result: Tensor) -> Tensor:
        """Return what the model gets in place of the result of that same product."""
        return result

    def handle(self, operation: Operation) -> Any:
        if operation.name in UNFUSED:
            with self:
                return UNFUSED[operation.name](*operation.args, **operation.kwargs)
        if operation.name == "multi_head_attention_forward":
            with self:
                return redispatch_function(operation.function, (Tensor,), operation.args, operation.kwargs)
        if product := read_product(operation):
            return self._multiply(operation, product)
        result = super().handle(operation)
        if operation.name == "softmax":
            input, axis = operation.argument(0, "input"), operation.argument(1, "dim", "axis")
            # With no dim, torch goes by the number of axes.
            return self._normalised(input, int(input.ndim not in (0, 1, 3)) if axis is None else axis, result)
        if operation.name == "div" and (total := self._total_of(operation.tensors)):
            return self._normalised(total.input, total.axis or 0, result)
        if results := list(tensors_in(result)):
            self._carry(operation, results)
        return result

    def _multiply(self, operation: Operation, product: Product) -> Tensor:
        known = [self._known.get(each) for each in product.operands]
        for side, softmax in enumerate(known):
            if isinstance(softmax, Softmax):
                return self.mixed(softmax, product, side, operation.run())
        result = operation.run()
        if not any(isinstance(each, Parameter) for each in product.operands):
            left, right = (each if isinstance(each, float) else 1.0 for each in known)
            self._known[result] = Scores(product, (left, right))
        return result

    def _normalised(self, input: Tensor, axis: int, result: Tensor) -> Tensor:
        scores = self._known.get(input)
        softmax = Softmax(self.count, input, axis % max(input.ndim, 1), scores if isinstance(scores, Scores) else None)
        self.count += 1
        result = self.weights(softmax, result)
        self._known[result] = softmax
        return result

    def _total_of(self, operands: list[Tensor]) -> Exponential | None:
        """Return the sum, if this is exp(x) / exp(x).sum(axis, keepdim=True)."""
        match [self._known.get(each) for each in operands]:
            case [Exponential(input, None), Exponential(summed, int(axis)) as total] if input is summed:
                if operands[1].shape == (*input.shape[:axis], 1, *input.shape[axis + 1 :]):
                    return total
        return None

    def _carry(self, operation: Operation, results: list[Tensor]) -> None:
        tensors = operation.tensors
        if "dropout" in operation.name or not tensors:
            return
        found = self._outcome(operation, tensors, results[0])
        for result in results:
            if found is not None:
                self._known[result] = found
            elif operation.function.__name__.endswith("_") and result is tensors[0]:
                self._known.pop(result, None)

    def _outcome(self, operation: Operation, tensors: list[Tensor], result: Tensor) -> object:
        name, first = operation.name, self._known.get(tensors[0])
        if name == "exp":
            return Exponential(tensors[0]) if result is not tensors[0] else None
        if isinstance(first, Exponential):
            axis = operation.argument(1, "dim", "axis")
            if first.axis is None:
                return replace(first, axis=axis % first.input.ndim) if name == "sum" and isinstance(axis, int) else None
            return first if name in ("unsqueeze", "getitem", "add") and len(tensors) == 1 else None
        if scaling := _scaling(operation):
            known = self._known.get(scaling[0], 1.0)
            if isinstance(known, Scores):
                return replace(known, after=known.after * scaling[1])
            return known * scaling[1] if isinstance(known, float) else known
        whole = [self._known.get(each) for each in tensors if each.numel() == result.numel()]
        for known in whole:
            if isinstance(known, Softmax) and (name in IN_ORDER or name in ("mul", "div", "clamp")):
                return known
        for known in whole:
            if isinstance(known, Scores) and name in IN_ORDER:
                return known
        factors = {self._known.get(each) for each in (tensors if name in ("add", "sub", "cat") else tensors[:1])}
        factor = factors.pop()
        return factor if name in LINEAR and isinstance(factor, float) and not factors else None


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
