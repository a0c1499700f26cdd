"""Progress bars on standard error."""

import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

from tqdm import tqdm

from attention_lab.locales import say

Progress = Callable[[int, int], object]
"""A function that is told how much of some long work is done, and how much there is in all."""
Item = TypeVar("Item")

WORTH_SHOWING = 10_000
"""Fewer items than this are done in a moment."""


def progress_bar(**options: Any) -> tqdm:
    # In a log file each redraw is a new line.
    return tqdm(mininterval=0.2 if sys.stderr.isatty() else 30, maxinterval=60, **options)


@contextmanager
def counting(**options: Any) -> Iterator[Progress]:
    """Draw a bar with these options of tqdm's, and yield the function that moves it."""
    with progress_bar(**options) as bar:

        def progress(done: int, total: int) -> None:
            bar.total = total
            bar.update(done - bar.n)

        yield progress


def follow(items: Iterable[Item], stage: str, total: int) -> Iterable[Item]:
    """Return the `total` items of a stage. If they are many, they move a bar as they are read."""
    if total < WORTH_SHOWING:
        return items
    return progress_bar(iterable=items, desc=stage, total=total, bar_format=say("stage.bar"))


def announce(stage: str, total: int) -> None:
    """Report the start of a stage that cannot count its way through its `total` items."""
    if total >= WORTH_SHOWING:
        print(f"{stage}...", file=sys.stderr, flush=True)
