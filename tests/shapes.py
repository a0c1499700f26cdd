"""Holds every call into model/ to the shapes in its annotations."""

import functools
import inspect
import sys
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch

import jaxtyping
from torch import Tensor

# Config checks its own fields, with the messages that users see; a type checker would speak first.
MODULES = {path.stem for path in (Path(__file__).parents[1] / "model").glob("*.py")} - {"__init__", "config"}
# jaxtyping 0.3.11 cannot import a module on Python 3.15, so there the shapes go unchecked.
CHECKED = [f"attention_lab.model.{name}" for name in MODULES if sys.version_info < (3, 15)]
BEARTYPE = "beartype.beartype(conf=beartype.BeartypeConf(is_pep484_tower=True))"
jaxtyped = jaxtyping.jaxtyped


def once_for_each_shape(function, typechecker):
    """A check takes as long as a tiny model's arithmetic, so a call like one that has passed is not checked again."""
    if not inspect.isfunction(function) or "jaxtyping" not in str(function.__annotations__):
        return function
    checked, passed = jaxtyped(function, typechecker=typechecker), set()

    @functools.wraps(function)
    def call(*args, **kwargs):
        values = (*args, *kwargs.values())
        kinds = (*kwargs, *[(each.shape, each.dtype) if type(each) is Tensor else type(each) for each in values])
        result = (function if kinds in passed else checked)(*args, **kwargs)
        passed.add(kinds)
        return result

    return call


@contextmanager
def checking_shapes():
    """The modules of model/ that are first imported inside this are checked from then on."""
    decorator = patch("jaxtyping.jaxtyped", lambda **options: functools.partial(once_for_each_shape, **options))
    with decorator, jaxtyping.install_import_hook(CHECKED, BEARTYPE):
        yield
