"""A process for each file, a few at a time, each with a time limit, a memory cap and a folder of its own."""

import math
import multiprocessing
import os
import shutil
import signal
import sys
import time
from collections import deque
from collections.abc import Generator, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from multiprocessing.connection import wait
from pathlib import Path
from tempfile import mkdtemp
from types import ModuleType
from typing import Any

import psutil

from attention_lab.locales import language
from attention_lab.model import InputError

from ..checker import interrupted
from ..messages import message
from ..report import Report
from ..submission import Submission
from .child import Progress, check_alone
from .handins import Handin

START_METHOD = "fork" if sys.platform == "linux" else "spawn"
"""A fork has torch imported already. Windows cannot fork, and on macOS the system's libraries may crash in one."""
AT_ONCE = min(os.cpu_count() or 1, 4)
GRACE_SECONDS = 2
"""A process reports its own overrun, with the line. One that is stuck inside a single operation cannot."""
WATCH_SECONDS = 0.05
"""Memory is watched from outside, since only Linux enforces a limit that a process sets for itself."""


@dataclass(frozen=True)
class ProcessLimits:
    seconds: float
    gigabytes: float
    """On top of what the process holds once it has imported PyTorch."""


def check_each(handins: Sequence[Handin], scratch: Path, limits: ProcessLimits) -> Generator[Report, None, None]:
    """Yield the reports in order, each as soon as it is ready. Closing the generator ends the processes."""
    waiting, started = deque(handins), deque[_Check]()
    try:
        while waiting or started:
            while waiting and sum(not each.ended for each in started) < AT_ONCE:
                started.append(_Check(waiting.popleft(), Path(mkdtemp(dir=scratch)), limits))
            wait([each.pipe for each in started if not each.ended], timeout=WATCH_SECONDS)
            for each in started:
                each.listen()
            while started and started[0].ended:
                yield started.popleft().report()
    finally:
        for each in started:
            each.end()


class _Check:
    def __init__(self, handin: Handin, folder: Path, limits: ProcessLimits) -> None:
        context: Any = multiprocessing.get_context(START_METHOD)
        self.handin, self.folder, self.limits, self.progress = handin, folder, limits, Progress()
        self.deadline = self.most_bytes = math.inf
        self.ended, self.cause = False, "process_ended"
        self.pipe, theirs = context.Pipe(duplex=False)
        self.process = context.Process(target=check_alone, args=(handin, folder, language(), limits.seconds, theirs))
        with theirs, _main_hidden():
            self.process.start()

    def listen(self) -> None:
        if self.ended:
            return
        alive = self.process.is_alive()
        try:
            while self.pipe.poll():
                self.progress = self.pipe.recv()
                if self.deadline == math.inf:
                    # Importing torch, before the first message, is not the student's time or memory.
                    self.deadline = time.monotonic() + self.limits.seconds + GRACE_SECONDS
                    self.most_bytes = self.progress.start_bytes + self.limits.gigabytes * 10**9
        except (EOFError, OSError):
            alive = False
        if self.progress.stuck_at is not None or (alive and time.monotonic() > self.deadline):
            self.cause = "too_slow"
        elif alive and self._bytes() > self.most_bytes:
            self.cause = "too_large"
        if self.cause != "process_ended" or not alive or self.progress.report:
            self.end()

    def _bytes(self) -> int:
        """Return the memory that it holds, with that of the programs that it started."""
        with suppress(psutil.Error):
            own = psutil.Process(self.process.pid)
            return sum(each.memory_info().rss for each in (own, *own.children(recursive=True)))
        return 0

    def end(self) -> None:
        """End it with whatever it started, where the system has groups of processes."""
        if self.ended:
            return
        if sys.platform != "win32":
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self.process.pid, signal.SIGKILL)
        self.process.kill()
        self.process.join()
        self.process.close()
        self.pipe.close()
        shutil.rmtree(self.folder, ignore_errors=True)
        self.ended = True

    def report(self) -> Report:
        if not (report := self.progress.report):
            reason = message(self.cause, seconds=self.limits.seconds, gigabytes=self.limits.gigabytes)
            reason = f"{reason}\n{self.progress.stuck_at or ''}".strip()
            try:
                report = interrupted(Submission(self.handin.path), self.progress.findings, self.cause, reason)
            except InputError as error:
                report = Report(self.handin.path, [], problem=str(error))
        return replace(report, path=self.handin.shown, printed=self.progress.printed)


@contextmanager
def _main_hidden() -> Iterator[None]:
    """A spawned process would first run the caller's own script again."""
    main = sys.modules["__main__"]
    sys.modules["__main__"] = ModuleType("__main__")
    try:
        yield
    finally:
        sys.modules["__main__"] = main
