"""What the commands write to a terminal or a log while they work."""

import io
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from tqdm import tqdm

from attention_lab.locales import say
from attention_lab.runners.base import Progress
from attention_lab.training.data.meter import Item, Meter

WORTH_SHOWING = 10_000
"""Fewer items than this are done in a moment."""


def print_any_character() -> None:
    """Escape what the output cannot encode. On Windows a log file has only the local code page's letters."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")


def progress_bar(**options: Any) -> tqdm:
    # In a log file each redraw is a new line.
    return tqdm(mininterval=0.2 if sys.stderr.isatty() else 30, maxinterval=60, **options)


@contextmanager
def counting(stage: str) -> Iterator[Progress]:
    """Draw a progress bar, and yield the function that moves it."""
    with progress_bar(desc=stage, total=1, bar_format=say("stage.bar")) as bar:

        def progress(done: int, total: int) -> None:
            bar.total = total
            bar.update(done - bar.n)

        yield progress


class StageBars(Meter, ExitStack):
    """Draws a bar for each long stage. On exit it closes any that a refusal cut short."""

    def follow(self, items: Iterable[Item], stage: str, total: int) -> Iterable[Item]:
        if total < WORTH_SHOWING:
            return items
        return self.enter_context(progress_bar(iterable=items, desc=stage, total=total, bar_format=say("stage.bar")))

    def announce(self, stage: str, total: int) -> None:
        if total >= WORTH_SHOWING:
            print(f"{stage}...", file=sys.stderr, flush=True)
