"""A copy of the user's module for one pass, which shares its weights.

The copy has its own `training` flag, attributes and hooks, so the user can go on training the module in another
thread. It is made anew for each pass, so it is never out of date.
"""

import copy
import inspect
from collections.abc import Iterator
from functools import lru_cache, partial
from types import CellType, CodeType, FunctionType, MethodType
from typing import Any

import torch
from torch import Tensor, nn

from . import unfused
from .lines import is_the_users

MOST_ITEMS = 256
"""A longer list or dict is data, such as a vocabulary, and is shared without a look inside."""
MOST_NUMBERS = 20_000
_PLAIN = (bool, int, float, str, type(None), Tensor)


class Twins:
    """Calling it gives the twin of a module, or of anything that refers to one: a list, a method, a lambda."""

    def __init__(self, training: bool = False) -> None:
        self.training = training
        self._made: dict[int, tuple[Any, Any]] = {}
        """By id, each twin with its original, which is kept so that no other object gets that id."""

    def __call__(self, value: Any) -> Any:
        if isinstance(value, _PLAIN):
            return value
        if id(value) not in self._made:
            # A value that refers to itself gets itself back, until its twin is there.
            self._made[id(value)] = value, value
            self._made[id(value)] = self._twin(value), value
        return self._made[id(value)][0]

    def _twin(self, value: Any) -> Any:
        if isinstance(value, nn.Module):
            return self._module(value)
        if isinstance(value, FunctionType):
            return self._function(value)
        if isinstance(value, MethodType):
            return MethodType(self(value.__func__), self(value.__self__))
        if isinstance(value, partial):
            return partial(self(value.func), *self(value.args), **self(value.keywords))
        if type(value) in (list, tuple, dict) and len(value) <= MOST_ITEMS:
            old = dict(value if isinstance(value, dict) else enumerate(value))
            new = {key: self(each) for key, each in old.items()}
            if any(new[key] is not each for key, each in old.items()):
                return new if isinstance(value, dict) else type(value)(new.values())
        elif _holds_a_module(value):
            held, value = vars(value), copy.copy(value)
            vars(value).update({name: self(each) for name, each in held.items()})
        return value

    def _module(self, module: nn.Module) -> nn.Module:
        if (original := uncompiled(module)) is not module:
            return self(original)
        cls: Any = type(module)
        held = vars(twin := object.__new__(cls))
        self._made[id(module)] = twin, module
        for name, value in vars(module).copy().items():
            if name == "_modules":
                held[name] = {key: self(each) for key, each in value.copy().items()}
            elif isinstance(value, (dict, list, set)) and len(value) <= MOST_ITEMS:
                held[name] = (self(value) if value and name not in ("_parameters", "_buffers") else value).copy()
            elif name != "_compiled_call_impl":
                held[name] = _own_copy(name, self(value))
        twin._buffers.update({name: _own_copy(name, each) for name, each in twin._buffers.items()})
        held["training"] = self.training
        held |= {name: MethodType(function, twin) for name, function in _methods_to_replace(cls).items()}
        if isinstance(twin, nn.TransformerEncoder) and not self.training:
            _zero_padding_as_nested_tensors_do(twin)
        return twin

    def _function(self, function: FunctionType) -> Any:
        """Return the function with the twins in place of the modules that it names."""
        if not is_the_users(function.__code__):
            inner = inspect.unwrap(function)
            if (inner.__module__, inner.__name__) == ("torch.nn.attention.flex_attention", "flex_attention"):
                return unfused.flex_attention
            # Compiling would take a minute, and the compiled code would hide its calls.
            compiled = "_dynamo" in function.__code__.co_filename
            # The compiler also puts functions of its own into nn.Module, which wrap nothing.
            return self(original) if compiled and (original := getattr(function, "__wrapped__", None)) else function
        names = function.__globals__
        cells = function.__closure__ or ()
        if "site-packages" in function.__code__.co_filename:
            return function
        used = {name: names[name] for name in names_in(function.__code__) if name in names}
        given = used, [_contents(cell) for cell in cells], function.__defaults__
        if all(self(each) is each for each in given):
            return function
        used, held, defaults = map(self, given)
        closure = tuple(old if _contents(old) is new else CellType(new) for old, new in zip(cells, held, strict=True))
        twin = FunctionType(function.__code__, names | used, function.__name__, defaults, closure)
        twin.__kwdefaults__ = function.__kwdefaults__
        return twin


def uncompiled(module: nn.Module) -> nn.Module:
    """What torch.compile returns holds the module that it was given."""
    return dict(module.named_children()).get("_orig_mod", module) if "Optimized" in type(module).__name__ else module


class _KernelsOnly(Twins):
    def _twin(self, value: Any) -> Any:
        return super()._twin(value) if type(value) in (FunctionType, dict, list, tuple) else value


@lru_cache(maxsize=512)
def _methods_to_replace(cls: type) -> dict[str, Any]:
    """Return new versions of the methods that call flex_attention or compiled code, which no mode can see into."""
    twins = _KernelsOnly()
    methods = {name: each for base in cls.__mro__[::-1] for name, each in vars(base).items() if name != "__init__"}
    functions = {name: each for name, each in methods.items() if isinstance(each, FunctionType)}
    return {name: twins(each) for name, each in functions.items() if twins(each) is not each}


def _zero_padding_as_nested_tensors_do(encoder: nn.TransformerEncoder) -> None:
    """Alone and in evaluation mode, this encoder leaves zeros where the padding was. Watched, it would not."""
    if not getattr(encoder, "use_nested_tensor", False) or not torch.backends.mha.get_fastpath_enabled():
        return

    def zeroed(layer: nn.Module, args: Any, given: dict[str, Any], output: Tensor) -> Tensor:
        padding = given.get("src_key_padding_mask")
        if padding is None or given.get("src_mask") is not None or output.ndim != 3 or torch.is_autocast_enabled():
            return output
        padding = padding != 0
        at_the_end = bool((padding[:, 1:] >= padding[:, :-1]).all())
        return output.masked_fill(padding[..., None], 0) if at_the_end else output

    encoder.layers[-1].register_forward_hook(zeroed, with_kwargs=True)


def _own_copy(name: str, value: Any) -> Any:
    """A pass may write to a buffer, as a norm does to count its batches. A large one is a constant or a cache."""
    if type(value) is not Tensor or value.requires_grad or (value.numel() > MOST_NUMBERS and "cache" not in name):
        return value
    return torch.empty_like(value).copy_(value)


def _holds_a_module(value: Any) -> bool:
    if isinstance(value, type) or inspect.ismodule(value):
        return False
    return any(isinstance(each, nn.Module) for each in getattr(value, "__dict__", {}).values())


def names_in(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from names_in(constant)


def _contents(cell: CellType) -> Any:
    try:
        return cell.cell_contents
    except ValueError:
        return None
