"""The user's module as a function from ids to one tensor. Calling it leaves the module as it was."""

import inspect
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from attention_lab.locales import say
from attention_lab.model import InputError

from .arguments import MASK_NAME, Argument, Constant, MaskForm, Memory, TokenInput
from .lines import describe
from .twin import Twins

Slot = tuple[str, str]
"""An argument's place: the name of the method, and its own name."""
Feed = Callable[[int, Tensor], Any]
"""Turns one side's [batch, length] ids into what the module takes in their place: strings, vectors or pictures."""


class CallFailed(InputError):
    """The user's code raised an error."""


@dataclass(frozen=True, eq=False)
class Callee:
    """A module, and one way to call it. `searching.py` finds the way that works."""

    module: nn.Module
    call: Callable[..., Any] | None = None
    methods: Mapping[str, Mapping[str, inspect.Parameter]] = field(default_factory=dict)
    """The parameters of "forward", or of "encode" and then "decode"."""
    arguments: Mapping[Slot, Argument] = field(default_factory=dict)
    inputs: int = 1
    feed: Feed | None = None
    takes_strings: bool = False
    tokens_first: bool = False
    """Whether it reads [length, batch]."""
    fixed: tuple[int, ...] = ()
    """The only length that each side may have, if there is one. Shorter ids are padded."""
    pads: tuple[int | None, ...] = (None, None)
    cuts_last: bool = False
    """Whether it drops the last token of its target by itself, and so is given one more."""
    words: int | None = None
    """The size of its vocabulary, by which the logits are known among several outputs."""
    output_layer: str | None = None
    """The name of a part that `forward` leaves its caller to apply."""
    training: bool = False
    """Whether to run in training mode, for a decoder that has its causal mask only then."""

    @property
    def name(self) -> str:
        return type(self.module).__name__

    @property
    def device(self) -> torch.device:
        return next((each.device for each in self.module.parameters()), torch.device("cpu"))

    @property
    def unregistered(self) -> dict[str, nn.Module | nn.Parameter]:
        """The modules and parameters that only a plain list, tuple or dict holds, by their paths."""
        return dict(_unregistered(self.module))

    @property
    def parameters(self) -> list[tuple[str, nn.Parameter]]:
        """Every parameter with its path, whether it is registered or not."""
        holders = {"": self.module, **self.unregistered}.items()
        return [
            each
            for path, held in holders
            for each in (held.named_parameters(path) if isinstance(held, nn.Module) else [(path, held)])
        ]

    @property
    def mask_slots(self) -> list[Slot]:
        return [
            slot
            for slot, each in self.arguments.items()
            if isinstance(each, MaskForm | None) and MASK_NAME.search(slot[1])
        ]

    @property
    def passes_causal_mask(self) -> bool:
        return any(isinstance(each, MaskForm) and each.causal for each in self.arguments.values())

    def requires(self, slot: Slot) -> bool:
        parameter = self.methods[slot[0]][slot[1]]
        return parameter.default is parameter.empty and "*" not in str(parameter)

    def giving(self, slot: Slot, argument: Argument) -> "Callee":
        return replace(self, arguments={**self.arguments, slot: argument})

    def ids(self, *rows: Sequence[int]) -> list[Tensor]:
        return [torch.tensor([row], device=self.device) for row in rows]

    def __call__(self, *ids: Tensor, lengths: Sequence[int] | None = None, twins: Twins | None = None) -> Tensor:
        """`lengths` says where each source's padding starts. By default, padding is known by its id."""
        twins, gradients = twins or Twins(self.training), torch.is_grad_enabled()
        try:
            # A tensor made in inference mode could stay in a cache of the user's, and break their next backward pass.
            with torch.inference_mode(False), torch.set_grad_enabled(gradients):
                result = self._run(twins, ids, lengths)
        except (InputError, MemoryError):
            raise
        except Exception as error:
            shapes = ", ".join(str(list(each.shape)) for each in ids)
            raise CallFailed(say("wrap.failed", name=self.name, shapes=shapes, error=describe(error))) from error
        if (output := _output(result, self.words)) is None:
            raise InputError(say("wrap.no_tensor", name=self.name, type=type(result).__name__))
        return output

    def _run(self, twins: Twins, ids: Sequence[Tensor], lengths: Sequence[int] | None) -> Any:
        module, result = twins(self.module), None
        real = [self._real(side, each, lengths) for side, each in enumerate(ids)]
        for method, parameters in self.methods.items():
            args, kwargs = [], {}
            for name, parameter in parameters.items():
                argument = self.arguments.get((method, name))
                value = _first(result) if isinstance(argument, Memory) else self._value(argument, ids, real)
                if self.requires((method, name)) or argument is not None:
                    if parameter.default is parameter.empty and parameter.kind < parameter.KEYWORD_ONLY:
                        args.append(value)
                    else:
                        kwargs[name] = value
            function = twins(self.call) if self.call else module if method == "forward" else getattr(module, method)
            result = function(*args, **kwargs)
        return getattr(module, self.output_layer)(_output(result, None)) if self.output_layer else result

    def _real(self, side: int, ids: Tensor, lengths: Sequence[int] | None) -> np.ndarray:
        """Return [batch, length], False for padding. A target's padding comes last, so it needs no mask."""
        places = np.arange(self.fixed[side] if self.fixed else ids.size(1))
        real = np.tile(places < (len(places) if side else ids.size(1)), (len(ids), 1))
        if not side and lengths is not None:
            return real & (places < np.array(lengths)[:, None])
        if not side and self.pads[0] is not None and ids.ndim == 2:
            real[:, : ids.size(1)] = np.array(ids.tolist()) != self.pads[0]
        return real

    def _value(self, argument: Argument, ids: Sequence[Tensor], real: Sequence[np.ndarray]) -> Any:
        match argument:
            case Constant(value):
                return value
            case MaskForm(kind):
                keys, queries = real[-1 if kind == "decoder" else 0], real[0 if kind == "encoder" else -1]
                mask = torch.tensor(argument.make(keys, queries.shape[1]), device=ids[0].device)
                return mask.to(next(self.module.parameters()).dtype) if mask.is_floating_point() else mask
            case TokenInput(side, "input"):
                return self._input(side, ids[side])
            case TokenInput(side, holding):
                numbers = np.indices(real[side].shape)[1] * (holding == "positions")
                return torch.tensor(numbers.T if self.tokens_first else numbers, device=ids[0].device)
        return None

    def _input(self, side: int, ids: Tensor) -> Any:
        if ids.is_floating_point():
            return ids.clone()
        if self.fixed and not self.takes_strings:
            ids = nn.functional.pad(ids, (0, self.fixed[side] - ids.size(1)), value=self.pads[side] or 0)
        if self.cuts_last and side == self.inputs - 1:
            ids = torch.cat([ids, ids[:, -1:]], dim=1)
        ids = (ids.T if self.tokens_first else ids).clone(memory_format=torch.contiguous_format)
        return self.feed(side, ids) if self.feed else ids


def _first(result: Any) -> Any:
    """An encoder may return its attention weights beside its output."""
    return result[0] if isinstance(result, tuple) else result


def _output(result: Any, words: int | None) -> Tensor | None:
    """Find the logits in nanoGPT's (logits, loss), in (loss, logits), and in Hugging Face's records."""
    if isinstance(result, Tensor):
        return torch.atleast_1d(result) if result.is_floating_point() else None
    if not isinstance(result, Mapping | tuple | list):
        return _output(getattr(result, "logits", ()), words)
    parts = [result.get("logits"), *result.values()] if isinstance(result, Mapping) else result
    found = [each for each in parts if isinstance(each, Tensor) and each.is_floating_point() and each.ndim]
    scoring = [each for each in found if each.size(-1) == words != each.shape[-2:][0] and each.ndim < 4]
    return next(iter(scoring or found), None)


def _unregistered(root: nn.Module) -> Iterator[tuple[str, nn.Module | nn.Parameter]]:
    known = {id(each) for each in (*root.modules(), *root.parameters())}
    waiting = [("", root)]
    while waiting:
        prefix, owner = waiting.pop(0)
        for path, module in owner.named_modules(prefix=prefix):
            for name, value in vars(module).copy().items():
                for place, each in _held(value, f"{path}.{name}".lstrip(".")):
                    if id(each) not in known and name not in ("_modules", "_parameters"):
                        known.add(id(each))
                        waiting += [(place, each)] if isinstance(each, nn.Module) else []
                        yield place, each


def _held(value: Any, place: str, depth: int = 2) -> Iterator[tuple[str, nn.Module | nn.Parameter]]:
    if isinstance(value, nn.Module | nn.Parameter):
        yield place, value
    elif isinstance(value, list | tuple | dict) and depth and 0 < len(value) <= 256:
        for key, each in list(value.items() if isinstance(value, dict) else enumerate(value)):
            yield from _held(each, f"{place}[{key!r}]", depth - 1)
