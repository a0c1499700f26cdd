"""Checks of an argument that a caller gave. Each returns it, or raises an InputError that names it and its limits."""

from collections.abc import Iterable
from numbers import Integral, Real
from typing import Any

from attention_lab.locales import say
from attention_lab.model import InputError


def whole(name: str, value: object) -> int:
    """Return a whole number as a plain int. NumPy's would sort differently, wrap around, and not go into JSON."""
    if isinstance(value, bool) or not isinstance(value, Integral):
        raise InputError(say("error.whole", name=name, value=repr(value)))
    return int(value)


def in_range(name: str, value: Any, low: float, high: float) -> float:
    """Return a number from `low` to `high`, both included."""
    if not isinstance(value, Real) or not low <= value <= high:  # type: ignore[operator]
        shown = value if isinstance(value, Real) else repr(value)
        raise InputError(say("error.range", name=name, value=shown, low=low, high=high))
    return float(value)


def whole_in_range(name: str, value: object, low: int, high: int) -> int:
    in_range(name, number := whole(name, value), low, high)
    return number


def one_of(name: str, value: Any, choices: Iterable[object]) -> Any:
    if value not in (listed := list(choices)):
        raise InputError(say("error.choice", name=name, value=repr(value), choices=", ".join(map(str, listed))))
    return value


def listed(name: str, given: Any, member: type = object, called: str = "str") -> list[Any]:
    """Return any iterable but a string as a list, if all its items are of that type. Messages call them `called`."""
    items = list(given) if isinstance(given, Iterable) and not isinstance(given, str) else None
    if items is None or not all(isinstance(each, member) for each in items):
        raise InputError(say("error.list", name=name, member=called if member is object else member.__name__))
    return items
