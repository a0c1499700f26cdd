"""How far the work before the first step has come."""

from collections.abc import Iterable
from typing import TypeVar

Item = TypeVar("Item")


class Meter:
    """Is told how reading progresses, and shows nothing. The commands have one that draws bars."""

    def follow(self, items: Iterable[Item], stage: str, total: int) -> Iterable[Item]:
        return items

    def announce(self, stage: str, total: int) -> None:
        """Report the start of a stage that cannot count its way through its `total` items."""


SILENT = Meter()
