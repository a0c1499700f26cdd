"""Calls a student's code, and refuses a result of the wrong type or shape."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, TypeVar

import numpy as np
import torch
from torch import Tensor

from ..messages import message
from ..report import Mistake, Unexplained, Unsure

T = TypeVar("T")


def call(function: Callable[..., Any], /, *arguments: object, strict: Any = False, **named: object) -> Any:
    """Call the student's code on copies of the tensors. If `strict`, it must leave them unchanged."""
    given = [each for each in (*arguments, *named.values()) if isinstance(each, Tensor)]
    # Self-attention is often told from cross attention by `query is key`.
    copies = {id(each): each.clone() for each in given}
    try:
        result = function(
            *(copies.get(id(each), each) for each in arguments),
            **{name: copies.get(id(each), each) for name, each in named.items()},
        )
    except Exception as error:
        if given:
            error.add_note(message("called_with", shapes=", ".join(str(list(each.shape)) for each in given)))
        raise
    if strict and not all(torch.equal(each, copies[id(each)]) for each in given):
        raise Mistake("in_place")
    return result


def successes(attempt: Callable[[Any], T], options: Iterable[object]) -> Iterator[T]:
    """Yield what the attempt gives with each option. If it crashes with all of them, raise the first error."""
    failure, ran = None, False
    for option in options:
        try:
            result = attempt(option)
        except Exception as error:
            failure = failure or error
        else:
            ran = True
            yield result
    if not ran:
        raise failure or Unsure("cannot_call", reason="")


def members(got: Any) -> list[Any]:
    """Return the things in a result, which may be one or several. NumPy's arrays become tensors."""
    several = got.values() if isinstance(got, dict) else got if isinstance(got, tuple | list) else ()
    return [torch.from_numpy(each.copy()) if isinstance(each, np.ndarray) else each for each in several or [got]]


def expect(got: object, kind: type[T], name: str) -> T:
    if got is None:
        raise Unexplained("returned_nothing")
    if not isinstance(got, kind):
        raise Unexplained("type", got=type(got).__name__, expected=message(f"type.{name}"))
    return got


def tensor(got: object) -> Tensor:
    return expect(got, Tensor, "tensor")


def shaped(got: object, shape: Sequence[int], axes: str = "batch, length, d_model") -> Tensor:
    if (actual := list(tensor(got).shape)) != list(shape):
        raise Unexplained("shape", got=actual, expected=list(shape), axes=axes)
    return tensor(got)


def two(got: object, name: str) -> tuple[Any, ...]:
    """Return a tuple or a list of two things. `name` is the message that says which two."""
    if len(both := expect(tuple(got) if isinstance(got, list) else got, tuple, name)) != 2:
        raise Mistake("not_two")
    return both
