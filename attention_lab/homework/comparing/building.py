"""Builds a student's classes at our sizes, trying several values for each argument whose name says nothing."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property, partial
from heapq import nsmallest
from inspect import Parameter, signature
from itertools import islice, product
from operator import itemgetter
from typing import Any

import torch
from torch import nn

from attention_lab.model import Config, MultiHeadAttention

from ..source.names import setting_roles
from ..source.sizes import BASE, CONFIG, D_MODEL, SIZES, VALUES, AnyConfig
from .anatomy import BLOCKS, kind_of, matrices

MOST_TRIES = 80
DEFAULT = "default"
GUESSES = (*SIZES, "dropout", "config", "flag", "attention", "feed_forward")
"""What is tried for an argument whose name says nothing."""
SECOND_TRIES = {
    "d_model": ["d_ff", "d_k"],
    "d_k": ["d_model"],
    "d_ff": ["d_model"],
    "scale": ["inverse_scale"],
    "attention": ["flag"],
    "feed_forward": ["d_ff"],
    "n_layers": [f"{block}s" for block in BLOCKS],
    "activation": ["relu_module", "relu_class"],
    "flag": ["none", "true"],
}
Plan = dict[str, str]
"""The role of the value that each argument gets."""


def parameters(function: Callable[..., Any]) -> dict[str, Parameter]:
    """Return the parameters that can be given by name. A module's are those of its `forward`."""
    found = signature(function.forward if isinstance(function, nn.Module) else function).parameters
    return {name: each for name, each in found.items() if each.kind in (each.POSITIONAL_OR_KEYWORD, each.KEYWORD_ONLY)}


def plans(function: Callable[..., Any], guesses: Sequence[str] = GUESSES, loose: bool = False) -> list[Plan]:
    """Return ways to fill its arguments, likeliest first: those that follow the names, and use each size once.

    If `loose`, a name such as `size`, `seq` or `tokens` says nothing, as among a mask's arguments.
    """
    own = parameters(function)
    roles = setting_roles(own)
    if loose:
        roles = {name: role if role in ("pad", "device", "dtype", "n_heads") else None for name, role in roles.items()}
    guesses = sorted(guesses, key=lambda role: role in roles.values())
    options = [_options(each, roles[name], guesses) for name, each in own.items()]

    def cost(chosen: tuple[tuple[int, str], ...]) -> float:
        sizes = [role for _, role in chosen if role in SIZES]
        guessed = [role for (_, role), name in zip(chosen, own, strict=True) if role in SIZES and not roles[name]]
        return sum(rank for rank, _ in chosen) + 2 * sum(sizes.count(role) > 1 for role in guessed)

    width = 12 if len(own) < 6 else 5
    ranked = nsmallest(MOST_TRIES, islice(product(*(list(enumerate(each))[:width] for each in options)), 30_000), cost)
    return [{name: role for name, (_, role) in zip(own, each, strict=True) if role != DEFAULT} for each in ranked]


def is_clear(names: Iterable[str]) -> bool:
    """Whether each of these arguments has a name that says what it is."""
    return all(setting_roles(names).values())


def _options(parameter: Parameter, role: str | None, guesses: Sequence[str]) -> list[str]:
    default = parameter.default
    named = list(BLOCKS) if role == "block" else [role, *SECOND_TRIES.get(role, ())] if role else list(guesses)
    if default is parameter.empty:
        is_size = parameter.annotation not in (float, bool, "float", "bool")
        return named if role or is_size else ["dropout", "flag", "scale"]
    if type(default) is int and 1 < default != BASE and role not in ("expansion", "pad"):
        sizes = [each for each in named if each in SIZES]
        return [*sizes, DEFAULT] if role else [DEFAULT, *sizes]
    if role in ("dropout", "device", "config", "pad") and not isinstance(default, bool):
        return [role]
    if default is False and any(word in parameter.name.lower() for word in ("cross", "decoder")):
        return [DEFAULT, "true"]
    return [DEFAULT, *named] if role in SIZES and default in (None, 1) and default is not True else [DEFAULT]


class Build:
    """One way to make a class, and a module that was made so."""

    def __init__(self, construct: Callable[[], nn.Module], plan: Plan) -> None:
        self._construct, self.plan = construct, plan
        self.module = construct().eval()
        _size_lazy_layers(self.module)
        self.unlisted = _register_lists(self.module)
        """Whether it keeps layers in a plain Python list, where `parameters()` does not find them."""

    @cached_property
    def kind(self) -> str:
        return kind_of(self.module)

    def make(self) -> nn.Module:
        """Return a new module, whose weights may be changed."""
        return Build(self._construct, self.plan).module


class Builder:
    def __init__(self, namespace: dict[str, Any], classes: Sequence[type]) -> None:
        self.namespace, self.classes = namespace, classes
        self.errors: dict[type, BaseException] = {}
        """The first error of each class that could not be built."""
        self._builds: dict[type, list[Build]] = {}

    def builds(self, kind: type) -> list[Build]:
        if kind not in self._builds:
            # A class that is being built is not offered as an argument to itself.
            self._builds[kind], named = [], is_clear(parameters(kind))
            self._builds[kind] = list(islice(self._each_build(kind), 8 if named else 16))
        return self._builds[kind]

    def arguments(self, plan: Mapping[str, str], **others: object) -> dict[str, Any]:
        return {name: others[role] if role in others else self._value(role) for name, role in plan.items()}

    def _each_build(self, kind: type) -> Iterator[Build]:
        for plan in plans(kind):
            try:
                build = Build(partial(self._construct, kind, plan), plan)
                if not (own := matrices(build.module)) or any(D_MODEL in each.shape for each in own):
                    yield build
            except (Exception, SystemExit) as error:
                self.errors.setdefault(kind, error)

    def _construct(self, kind: type, plan: Plan) -> nn.Module:
        return kind(**self.arguments(plan))

    def _value(self, role: str) -> Any:
        if role in VALUES:
            return VALUES[role]
        if role in (f"{block}s" for block in BLOCKS):
            return nn.ModuleList(self._value(role[:-1]) for _ in range(SIZES["n_layers"]))
        if role == "config" and any(each is Config or each is MultiHeadAttention for each in self.namespace.values()):
            return CONFIG
        ready = {"config": AnyConfig(self.namespace), "relu_module": nn.ReLU(), "relu_class": nn.ReLU}
        if role in ready or role == "norm":
            return ready.get(role, nn.LayerNorm(D_MODEL))
        # A class that needs a part of this rank or higher cannot be one, and must not be built before it.
        higher = {"block", "n_layers", *(() if role in BLOCKS else ("attention", "feed_forward"))}
        kinds = [kind for kind in self.classes if higher.isdisjoint(setting_roles(parameters(kind)).values())]
        for _, build in sorted((each for kind in kinds for each in enumerate(self.builds(kind))), key=itemgetter(0)):
            if build.kind == role:
                return build.make()
        raise LookupError(role)


def _size_lazy_layers(module: nn.Module) -> None:
    """Give each nn.LazyLinear its weights. One that writes d_model is taken to read what the one before it wrote."""
    width = D_MODEL
    for layer in [each for each in module.modules() if isinstance(each, nn.LazyLinear)]:
        width = len(layer(torch.zeros(width if layer.out_features == D_MODEL else D_MODEL)))


def _register_lists(module: nn.Module) -> bool:
    """Register the layers that only a plain list holds, so that they can be seen. Return whether there were any."""
    known, found = set(module.modules()), False
    for owner in list(known):
        for name, value in list(vars(owner).items()):
            listed = [each for each in value if isinstance(each, nn.Module)] if isinstance(value, list | tuple) else []
            if any(each not in known and list(each.parameters()) for each in listed):
                owner.add_module(f"{name}_listed", nn.ModuleList(listed))
                found = True
    return found
