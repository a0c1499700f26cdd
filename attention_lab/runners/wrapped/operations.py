"""One call into torch, as a TorchFunctionMode is handed it, and the modes that make passes fit to be compared."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, nullcontext
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.nn.parameter import is_lazy
from torch.overrides import TorchFunctionMode

from .lines import Line, users_line

SYNONYMS = {
    **dict.fromkeys(("multiply", "rmul", "imul"), "mul"),
    **dict.fromkeys(("divide", "true_divide", "truediv", "idiv", "itruediv"), "div"),
    **dict.fromkeys(("radd", "iadd"), "add"),
    **dict.fromkeys(("subtract", "isub"), "sub"),
    **dict.fromkeys(("bmm", "mm"), "matmul"),
    "special_softmax": "softmax",
}
RANDOM = {
    *("rand", "randn", "randint", "randperm", "rand_like", "randn_like", "bernoulli", "multinomial"),
    *("normal", "uniform", "kaiming_uniform", "exponential"),
}
"""These draw random numbers, and take a `generator`."""


class Operation(NamedTuple):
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
            return self._replace(args=(*self.args[:position], value, *self.args[position + 1 :]))
        return self._replace(kwargs=self.kwargs | {name: value})

    @property
    def in_place(self) -> bool:
        return self.function.__name__.endswith("_")

    @property
    def tensors(self) -> list[Tensor]:
        return tensors_in([*self.args, *self.kwargs.values()])


def tensors_in(given: Iterable[object]) -> list[Tensor]:
    found = []
    for each in given:
        if isinstance(each, Tensor):
            found.append(each)
        elif isinstance(each, (list, tuple)):
            found += tensors_in(each)
    return found


class Mode(TorchFunctionMode):
    """Sees one thread's calls into torch. Inside `handle` it is off, and the modes entered before it are on."""

    def __torch_function__(self, function: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if torch.compiler.is_compiling():
            return function(*args, **(kwargs or {}))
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
        self.draws: list[tuple[Line | None, float]] = []
        """Each line that drew random numbers, with its rate if it is a dropout, and otherwise with 0."""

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
            self.draws.append((users_line(), 0.0))
            operation.kwargs["generator"] = torch.Generator(device).manual_seed(1000 * self.seed + len(self.draws))
        return operation.run()

    def _dropped(self, x: Tensor, rate: float | None) -> Tensor:
        if not rate or not self.with_dropout:
            return x
        self.draws.append((users_line(), rate))
        return x * (torch.rand(x.shape, generator=torch.Generator().manual_seed(self.seed)) >= rate).to(x)


class _StandIns(Mode):
    """Gives torch other tensors in place of some, which are known by their id()."""

    def __init__(self, stand_ins: dict[int, Tensor]) -> None:
        super().__init__()
        self.stand_ins = stand_ins

    def handle(self, operation: Operation) -> Any:
        kwargs = {name: self._swapped(each) for name, each in operation.kwargs.items()}
        return operation.function(*self._swapped(operation.args), **kwargs)

    def _swapped(self, given: Any) -> Any:
        is_list = type(given) in (list, tuple)
        return type(given)(map(self._swapped, given)) if is_list else self.stand_ins.get(id(given), given)


@contextmanager
def on_trial(parameters: Iterable[tuple[str, Tensor]], device: torch.device) -> Iterator[None]:
    """Inside, there are no gradients and no autocast, and random numbers stand in for a parameter that is all zeros.

    Some models start with positions, a relative bias or an output matrix of zeros. Their structure would show only
    once training had moved those. The module keeps its own numbers.
    """
    generator = torch.Generator().manual_seed(0)
    stand_ins = {
        id(each): (0.1 * torch.randn(each.shape, generator=generator)).to(each).requires_grad_(each.requires_grad)
        for name, each in parameters
        if name.rpartition(".")[2] not in ("bias", "in_proj_bias") and not is_lazy(each) and not each.any()
    }
    no_autocast = torch.autocast(device.type, torch.bfloat16, enabled=False)
    with torch.no_grad(), no_autocast, _StandIns(stand_ins) if stand_ins else nullcontext():
        yield
