"""One call into torch, as a TorchFunctionMode is handed it."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import torch
from torch import Tensor
from torch.nn.parameter import is_lazy
from torch.overrides import TorchFunctionMode

from .lines import Line, users_line

SYNONYMS = {
    name: usual
    for usual, names in {
        "mul": "multiply rmul imul",
        "div": "divide true_divide truediv idiv itruediv",
        "add": "radd iadd",
        "sub": "subtract isub",
        "matmul": "bmm mm",
        "softmax": "special_softmax",
    }.items()
    for name in names.split()
}
RANDOM = {
    *("rand", "randn", "randint", "randperm", "rand_like", "randn_like", "bernoulli", "multinomial"),
    *("normal", "uniform", "kaiming_uniform", "exponential"),
}
"""These draw random numbers, and take a `generator`."""


@dataclass(frozen=True)
class Operation:
    function: Callable[..., Any]
    name: str
    """The same for a function, a method, an operator and an in-place form: `x /= 2` is "div"."""
    args: tuple[Any, ...]
    kwargs: dict[str, Any]

    def run(self) -> Any:
        return self.function(*self.args, **self.kwargs)

    def argument(self, position: int, *names: str) -> Any:
        if position < len(self.args):
            return self.args[position]
        return next((self.kwargs[name] for name in names if name in self.kwargs), None)

    def giving(self, position: int, name: str, value: Any) -> "Operation":
        """Return the same call with another value for one argument."""
        if position < len(self.args):
            return replace(self, args=(*self.args[:position], value, *self.args[position + 1 :]))
        return replace(self, kwargs=self.kwargs | {name: value})

    @property
    def tensors(self) -> list[Tensor]:
        return list(tensors_in([*self.args, *self.kwargs.values()]))

    def replacing(self, swap: Callable[[Tensor], Tensor]) -> "Operation":
        def swapped(given: Any) -> Any:
            if type(given) in (list, tuple):
                return type(given)(map(swapped, given))
            return swap(given) if isinstance(given, Tensor) else given

        kwargs = {name: swapped(each) for name, each in self.kwargs.items()}
        return Operation(self.function, self.name, swapped(self.args), kwargs)


class Mode(TorchFunctionMode):
    """Sees one thread's calls into torch. Inside `handle` it is off, and the modes entered before it are on."""

    def __torch_function__(self, function: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        # A property, such as x.mT, comes as its descriptor's __get__.
        name = getattr(function.__self__ if function.__name__ == "__get__" else function, "__name__", "").strip("_")
        return self.handle(Operation(function, SYNONYMS.get(name, name), tuple(args), kwargs or {}))

    def handle(self, operation: Operation) -> Any:
        raise NotImplementedError


class Repeatable(Mode):
    """Makes a pass repeatable, and keeps it away from the random numbers that the user's training draws from.

    It switches off the dropout that evaluation mode misses. Other random numbers come from a generator of its own.
    """

    def __init__(self, seed: int = 0, with_dropout: bool = False) -> None:
        super().__init__()
        self.seed, self.with_dropout = seed, with_dropout
        self.dropouts: list[tuple[Line | None, float]] = []
        """The line and the rate of each dropout that was applied, `with_dropout`."""
        self.draws: list[Line | None] = []
        """The lines that drew other random numbers."""

    def handle(self, operation: Operation) -> Any:
        name = operation.name
        if "dropout" in name:
            applies = operation.argument(2, "training", "train")
            return self._dropped(operation.argument(0, "input"), applies and operation.argument(1, "p"))
        if name == "scaled_dot_product_attention":
            return self._dropped(operation.giving(4, "dropout_p", 0.0).run(), operation.argument(4, "dropout_p"))
        if name == "multi_head_attention_forward":
            operation = operation.giving(13, "training", False)
        elif name == "batch_norm" and operation.argument(1, "running_mean") is not None:
            operation = operation.giving(5, "training", False)
        elif name in RANDOM and operation.kwargs.get("generator") is None:
            device = operation.kwargs.get("device") or next((each.device for each in operation.tensors), "cpu")
            self.draws.append(users_line())
            operation.kwargs["generator"] = torch.Generator(device).manual_seed(1000 * self.seed + len(self.draws))
        return operation.run()

    def _dropped(self, x: Tensor, rate: float | None) -> Tensor:
        if not rate or not self.with_dropout:
            return x
        self.dropouts.append((users_line(), rate))
        return x * (torch.rand(x.shape, generator=torch.Generator().manual_seed(self.seed)) >= rate).to(x)


class RandomForZeros(Mode):
    """Puts random numbers in place of each parameter that is all zeros. The module keeps its own.

    Some models start with positions, a relative bias or an output matrix of zeros. Their structure shows only once
    training has moved those.
    """

    def __init__(self, parameters: Iterable[tuple[str, Tensor]]) -> None:
        super().__init__()
        generator = torch.Generator().manual_seed(0)
        self.stand_ins = {
            id(each): (0.1 * torch.randn(each.shape, generator=generator)).to(each)
            for name, each in parameters
            if name.rpartition(".")[2] not in ("bias", "in_proj_bias") and not is_lazy(each) and not each.any()
        }

    def handle(self, operation: Operation) -> Any:
        if self.stand_ins:
            operation = operation.replacing(lambda each: self.stand_ins.get(id(each), each))
        return operation.run()


def tensors_in(given: object) -> Iterator[Tensor]:
    if isinstance(given, Tensor):
        yield given
    elif isinstance(given, list | tuple):
        for each in given:
            yield from tensors_in(each)
