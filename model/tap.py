"""How the lab watches or changes a forward pass. It is no part of the Transformer: read `tap("name", x)` as `x`."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import cache
from typing import Any, NamedTuple, TypeVar

Value = TypeVar("Value")


class Site(NamedTuple):
    """Where in the model a tensor goes by."""

    place: str
    """One of "encoder", "decoder", "cross" and "output"."""
    layer: int | None
    """None outside the layers."""
    name: str


Listener = Callable[[Site, Any], Any]
"""Is shown each tensor with its site, and returns the one that the model goes on with.

One that has an attribute `names` is shown only the tensors with those names, which saves time.
"""


@dataclass(slots=True)
class _Audience:
    listeners: tuple[Listener, ...]
    place: str = ""
    layer: int | None = None
    by_name: dict[str, list[Listener]] = field(default_factory=dict)
    """Who wants each name. For most it is nobody, so most taps cost next to nothing."""


# Each thread has its own. Nothing is stored on a module, so many people can share one model.
_audience: ContextVar[_Audience | None] = ContextVar("audience", default=None)
_site = cache(Site)


def tap(name: str, x: Value) -> Value:
    """Show `x` to whoever is listening, and return what they hand back. With nobody listening, return `x`."""
    if (audience := _audience.get()) is None:
        return x
    if (listeners := audience.by_name.get(name)) is None:
        listeners = [each for each in audience.listeners if name in getattr(each, "names", [name])]
        audience.by_name[name] = listeners
    for listener in listeners:
        x = listener(_site(audience.place, audience.layer, name), x)
    return x


def now_in(place: str, layer: int | None = None) -> None:
    """Say which part of the model the next taps belong to."""
    if audience := _audience.get():
        audience.place, audience.layer = place, layer


@contextmanager
def listening(*listeners: Listener) -> Iterator[None]:
    """Inside, each tap goes through `listeners` in order, and then through those of any block around this one."""
    outer = _audience.get()
    everyone = listeners + (outer.listeners if outer else ())
    token = _audience.set(_Audience(everyone) if everyone else None)
    try:
        yield
    finally:
        _audience.reset(token)
