"""The user's module as a function from ids to one tensor. Calling it leaves the module as it was."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextvars import Context
from dataclasses import dataclass, field, replace
from itertools import groupby
from types import NoneType
from typing import Any, Literal

import numpy as np
import torch
from torch import Tensor, nn

from attention_lab.locales import say
from attention_lab.model import InputError

from .arguments import MEMORY, MaskForm, Slot, TokenInput
from .lines import describe
from .twin import MOST_ITEMS, Twins


@dataclass(frozen=True, eq=False)
class Call:
    """A module, and one way to call it."""

    module: nn.Module
    function: Callable[..., Any] | None = None
    """The user's own `call=`."""
    arguments: Mapping[Slot, object] = field(default_factory=dict)
    """Tokens, a MaskForm, MEMORY or a plain value for each parameter. None leaves it at its default, if it has one."""
    inputs: int = 1
    in_dict: bool = False
    """Whether the arguments are the keys of one dict."""
    takes: Literal["ids", "strings", "pictures"] = "ids"
    feed: Callable[[int, Tensor], Any] | None = None
    """Turns one side's [batch, length] ids into what the module takes in their place: strings, vectors or pictures."""
    tokens_first: bool = False
    """Whether it reads [length, batch]."""
    fixed: tuple[int, ...] = ()
    """The only length that each side may have, if there is one. Shorter ids are padded."""
    equal: bool = False
    """Whether source and target must be equally long, as with a mask on the wrong axis."""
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
        registered = {*self.module.modules(), *self.module.parameters()}
        return dict(_unregistered(self.module, "", set(map(id, registered))))

    @property
    def parameters(self) -> Iterator[tuple[str, nn.Parameter]]:
        """Every parameter with its path, whether it is registered or not."""
        for path, held in {"": self.module, **self.unregistered}.items():
            yield from held.named_parameters(path) if isinstance(held, nn.Module) else [(path, held)]

    @property
    def methods(self) -> dict[str, list[Slot]]:
        return {method: list(slots) for method, slots in groupby(self.arguments, lambda slot: slot.method)}

    @property
    def masks(self) -> dict[Slot, MaskForm | None]:
        """The arguments that the lab may fill with a mask. With their own `call=`, that is the user's to do."""
        arguments = {} if self.function else self.arguments
        return {slot: each for slot, each in arguments.items() if slot.takes_mask and isinstance(each, MaskForm | None)}

    @property
    def unknown(self) -> list[Slot]:
        """The required arguments that the lab has nothing to pass for."""
        return [slot for slot, each in self.arguments.items() if each is None and slot.required and not slot.takes_mask]

    @property
    def passes_causal_mask(self) -> bool:
        return any(each and each.causal for each in self.masks.values())

    @property
    def trial_lengths(self) -> list[list[int]]:
        """Each side's length in two trials. They are short, for a model whose context is 8 tokens."""
        lengths = [self.fixed] * 2 if self.takes == "pictures" else ((7, 7), (5, 5)) if self.equal else ((7, 4), (5, 3))
        return [[*map(min, each, self.fixed or each[: self.inputs])] for each in lengths]

    def giving(self, changes: Mapping[Slot, object]) -> "Call":
        return replace(self, arguments={**self.arguments, **changes})

    def ids(self, *rows: Sequence[int]) -> list[Tensor]:
        return [torch.tensor([row], device=self.device) for row in rows]

    def __call__(self, *ids: Tensor, lengths: Sequence[int] | None = None, twins: Twins | None = None) -> Tensor:
        """`lengths` says where each source's padding starts. By default, padding is known by its id."""
        gradients = torch.is_grad_enabled()
        try:
            # A tensor made in inference mode could stay in a cache of the user's, and break their next backward pass.
            with torch.inference_mode(False), torch.set_grad_enabled(gradients):
                # An empty context has no listeners. A module built from model/'s parts would be edited twice by them.
                result = Context().run(self._run, twins or Twins(self.training), ids, self._real(ids, lengths))
        except (InputError, MemoryError):
            raise
        except Exception as error:
            shapes = ", ".join(str(list(each.shape)) for each in ids)
            raise InputError(say("wrap.failed", name=self.name, shapes=shapes, error=describe(error))) from error
        if (output := _output(result, self.words)) is None:
            raise InputError(say("wrap.no_tensor", name=self.name, type=type(result).__name__))
        return output

    def _real(self, ids: Sequence[Tensor], lengths: Sequence[int] | None) -> list[np.ndarray]:
        """Return each side's [batch, length], False for padding. A target's comes last, so it needs no mask."""
        source = ids[0]
        real = [np.ones((len(source), length), dtype=bool) for length in self.fixed or [each.size(1) for each in ids]]
        if source.ndim == 2:
            real[0] &= np.arange(real[0].shape[1]) < np.array(lengths or [source.size(1)])[:, None]
            real[0][:, : source.size(1)] &= np.array(source.tolist()) != (None if lengths else self.pads[0])
        return real

    def _run(self, twins: Twins, ids: Sequence[Tensor], real: Sequence[np.ndarray]) -> Any:
        module = twins(self.module)
        result = None
        for method, slots in self.methods.items():
            function = getattr(module, method) if method != "forward" else twins(self.function) or module
            values = {slot: self._value(self.arguments[slot], ids, real, result) for slot in slots}
            given = {slot: value for slot, value in values.items() if value is not None}
            if self.in_dict:
                result = function(defaultdict(NoneType, {slot.name: value for slot, value in given.items()}))
            else:
                passed = [slot for slot in slots if slot.required or slot in given]
                keywords = {slot.name: values[slot] for slot in passed if not slot.positional}
                result = function(*(values[slot] for slot in passed if slot.positional), **keywords)
        return getattr(module, self.output_layer)(_output(result, None)) if self.output_layer else result

    def _value(self, argument: object, ids: Sequence[Tensor], real: Sequence[np.ndarray], encoded: Any) -> Any:
        match argument:
            case MaskForm():
                mask = torch.tensor(argument.make(real[0], real[-1]), device=ids[0].device)
                return mask.to(next(self.module.parameters()).dtype) if mask.is_floating_point() else mask
            case TokenInput(side, "ids"):
                return self._input(side, ids[side])
            case TokenInput(side, holding):
                numbers = np.indices(real[side].shape)[1] * (holding == "positions")
                return torch.tensor(numbers.T if self.tokens_first else numbers, device=ids[0].device)
        # An encoder may return its attention weights beside its output.
        return argument if argument is not MEMORY else encoded[0] if isinstance(encoded, tuple) else encoded

    def _input(self, side: int, ids: Tensor) -> Any:
        if ids.is_floating_point():
            return ids.clone()
        if self.fixed and self.takes != "strings":
            ids = nn.functional.pad(ids, (0, self.fixed[side] - ids.size(1)), value=self.pads[side] or 0)
        if self.cuts_last and side == self.inputs - 1:
            ids = torch.cat([ids, ids[:, -1:]], dim=1)
        ids = (ids.T if self.tokens_first else ids).clone(memory_format=torch.contiguous_format)
        return self.feed(side, ids) if self.feed else ids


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


def _unregistered(value: Any, path: str, known: set[int], depth: int = 2) -> Iterator[tuple[str, Any]]:
    """Yield what is not yet `known` in the attributes of a module and its parts, or up to `depth` lists deep."""
    if path and isinstance(value, nn.Module | nn.Parameter):
        if id(value) in known:
            return
        known.add(id(value))
        yield path, value
    for prefix, module in value.named_modules(prefix=path) if isinstance(value, nn.Module) else ():
        for name in [name for name in vars(module).copy() if name not in ("_modules", "_parameters")]:
            yield from _unregistered(vars(module).get(name), f"{prefix}.{name}".lstrip("."), known)
    if isinstance(value, list | tuple | dict) and depth and 0 < len(value) <= MOST_ITEMS:
        for key, each in list(value.items() if isinstance(value, dict) else enumerate(value)):
            yield from _unregistered(each, f"{path}[{key!r}]", known, depth - 1)
