"""How the lab watches or changes a forward pass. It is no part of the Transformer: read `tap("name", x)` as `x`."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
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
    unheard: set[str] = field(default_factory=set)
    """The names that nobody wants. Most taps have one, and so cost next to nothing."""


# Each thread has its own. Nothing is stored on a module, so many people can share one model.
_audience: ContextVar[_Audience | None] = ContextVar("audience", default=None)


def tap(name: str, x: Value) -> Value:
    """Show `x` to whoever is listening, and return what they hand back. With nobody listening, return `x`."""
    audience = _audience.get()
    if audience is None or name in audience.unheard:
        return x
    site, heard = Site(audience.place, audience.layer, name), False
    for listener in audience.listeners:
        if not hasattr(listener, "names") or name in listener.names:
            x, heard = listener(site, x), True
    if not heard:
        audience.unheard.add(name)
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
