"""The small sizes at which a student's parts are built, and how they take the place of the student's own."""

from collections.abc import Iterator
from contextlib import suppress
from inspect import isfunction
from types import FunctionType, ModuleType
from typing import Any

import torch
from torch import nn

from attention_lab.model import Config

from .names import setting_roles

D_MODEL, HEADS, D_K, D_FF, LAYERS, VOCABULARY = 24, 3, 8, 40, 2, 50
"""They all differ, so a matrix's shape says what it is for, and each wrong scale gives other numbers."""
SIZES = {"d_model": D_MODEL, "n_heads": HEADS, "d_ff": D_FF, "n_layers": LAYERS, "d_k": D_K}
SIZES |= {"length": 64, "vocab": VOCABULARY}
VALUES: dict[str, Any] = SIZES | {"dropout": 0.1, "device": torch.device("cpu"), "pad": 0, "expansion": 4, "eps": 1e-5}
VALUES |= {"scale": D_K**0.5, "inverse_scale": D_K**-0.5, "flag": False, "true": True, "none": None}
VALUES |= {"dtype": torch.float32, "activation": "relu", "index": 0}
CONFIG = Config(
    vocab_size=VOCABULARY, d_model=D_MODEL, n_heads=HEADS, d_ff=D_FF, encoder_layers=LAYERS, decoder_layers=LAYERS
)
BASE = 10_000
"""The positional encoding's base goes by names such as `n` and `max_wavelength`, and is no size."""


def shrink(namespace: dict[str, Any]) -> None:
    """Give our sizes to the constants of a file, and to those in its config classes, objects and dicts."""
    for holder in holders(namespace):
        settings = holder if isinstance(holder, dict) else vars(holder)
        numbers = [name for name, value in settings.items() if type(value) is int and isinstance(name, str)]
        for name, role in setting_roles(numbers).items():
            if role in SIZES and settings[name] > 1 and settings[name] != BASE and name not in ("n", "t", "l"):
                if isinstance(settings, dict):
                    settings[name] = SIZES[role]
                else:
                    setattr(holder, name, SIZES[role])
    for value in namespace.values():
        if isfunction(constructor := getattr(value, "__init__", None)) and constructor.__globals__ is namespace:
            _shrink_defaults(constructor)
    namespace |= {name: VALUES["device"] for name in ("device", "DEVICE") if name in namespace}


def _shrink_defaults(constructor: FunctionType) -> None:
    """A block often leaves its attention's `heads=8` or `dim_head=64` at the default, where no argument reaches it."""
    defaults, code = constructor.__defaults__ or (), constructor.__code__
    roles = setting_roles(code.co_varnames[code.co_argcount - len(defaults) : code.co_argcount]).values()
    constructor.__defaults__ = tuple(
        SIZES[role] if role in ("n_heads", "d_k") and type(value) is int and value > 1 else value
        for role, value in zip(roles, defaults, strict=True)
    )


def holders(namespace: dict[str, Any]) -> Iterator[Any]:
    """Yield the places where a file may keep its settings, and last of all the file's own constants."""
    for name, value in list(namespace.items()):
        kind = value if isinstance(value, type) else type(value)
        own = kind.__module__ in (namespace["__name__"], "types", "argparse") and hasattr(value, "__dict__")
        is_code = name.startswith("__") or issubclass(kind, nn.Module | FunctionType | ModuleType)
        if not is_code and (own or (kind is dict and len(value) < 50)):
            yield value
    yield namespace


class AnyConfig:
    """A config that has our sizes under whatever names are asked for, and the student's own other settings."""

    def __init__(self, namespace: dict[str, Any]) -> None:
        self._namespace = namespace

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        role = setting_roles([name])[name]
        for holder in holders(self._namespace):
            with suppress(KeyError, AttributeError):
                value = holder[name] if isinstance(holder, dict) else getattr(holder, name)
                if role not in ("device", "dropout") and not isinstance(value, property):
                    return value
        if role not in VALUES:
            raise AttributeError(name)
        return VALUES[role]

    __getitem__ = __getattr__

    def __deepcopy__(self, _: object) -> "AnyConfig":
        return self

    def get(self, name: str, default: object = None) -> Any:
        return getattr(self, name, default)
