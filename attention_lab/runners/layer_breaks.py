"""Lets whoever asked for some work pause it or end it between two layers, whatever the model and the experiment."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any

from attention_lab.model import Site, listening, tap


@dataclass
class _Checking:
    check: Callable[[], object]
    names = ("q", "break")

    def __call__(self, site: Site, x: Any) -> Any:
        self.check()
        return x


def layer_reached() -> None:
    """Give those who asked for the work a chance to pause or end it, where no layer is running."""
    tap("break", None)


def at_each_layer(check: Callable[[], object]) -> AbstractContextManager[None]:
    """Inside, and in this thread alone, every pass calls `check` at least once a layer. It may wait, or raise."""
    return listening(_Checking(check))
