"""A process for each file, a few at a time, each with a time limit, a memory cap and a folder of its own."""

import multiprocessing
import os
import pickle
import re
import shutil
import signal
import sys
from collections import deque
from collections.abc import Generator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from multiprocessing.connection import wait
from pathlib import Path
from tempfile import mkdtemp
from types import ModuleType
from typing import Any
from unittest import mock

import psutil

from attention_lab.locales import language
from attention_lab.model import InputError

from ..checker import report_on
from ..report import Report, Unsure
from ..submission import Submission
from .child import MOST_PRINTED_BYTES, PRINTED, STACK, VERDICTS, check_alone
from .handins import Handin

START_METHOD = "fork" if sys.platform == "linux" else "spawn"
"""A fork has torch imported already. Windows cannot fork, and on macOS the system's libraries may crash in one."""
AT_ONCE = min(os.cpu_count() or 1, 4)
WATCH_SECONDS = 0.05
"""Memory is watched from outside, since only Linux enforces a limit that a process sets for itself."""
MOST_PRINTED_LINES = 40


@dataclass(frozen=True)
class ProcessLimits:
    seconds: float
    gigabytes: float
    """On top of what this process holds, which has imported PyTorch too."""


def check_each(handins: Sequence[Handin], scratch: str, limits: ProcessLimits) -> Generator[Report, None, None]:
    """Yield the reports in order, each as soon as it is ready. Closing the generator ends the processes."""
    waiting, started = deque(handins), deque[_Check]()
    try:
        while waiting or started:
            while waiting and sum(not each.report for each in started) < AT_ONCE:
                started.append(_Check(waiting.popleft(), Path(mkdtemp(dir=scratch)), limits))
            running = [each for each in started if not each.report]
            wait([each.process.sentinel for each in running], timeout=WATCH_SECONDS)
            for each in running:
                if not each.process.is_alive() or each.is_too_large():
                    each.end()
            while started and (report := started[0].report):
                started.popleft()
                yield report
    finally:
        for each in started:
            if not each.report:
                each.end()


class _Check:
    def __init__(self, handin: Handin, folder: Path, limits: ProcessLimits) -> None:
        self.handin, self.folder, self.limits = handin, folder, limits
        self.most_bytes = psutil.Process().memory_info().rss + limits.gigabytes * 10**9
        self.report: Report | None = None
        for name in (VERDICTS, PRINTED, STACK):
            (folder / name).touch()
        context: Any = multiprocessing.get_context(START_METHOD)
        self.process = context.Process(target=check_alone, args=(handin, folder, language(), limits.seconds))
        # A spawned process would first run the caller's own script again.
        with mock.patch.dict(sys.modules, __main__=ModuleType("__main__")):
            self.process.start()

    def is_too_large(self) -> bool:
        """Whether it holds too much memory, with the programs that it started."""
        with suppress(psutil.Error):
            own = psutil.Process(self.process.pid)
            return sum(each.memory_info().rss for each in (own, *own.children(recursive=True))) > self.most_bytes
        return False

    def end(self) -> None:
        """End it, with whatever it started where the system has groups of processes, and make its report."""
        killed = self.process.is_alive()
        if sys.platform != "win32":
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self.process.pid, signal.SIGKILL)
        self.process.kill()
        self.process.join()
        self.process.close()
        try:
            self.report = replace(self._read(killed), path=self.handin.shown)
        except (InputError, OSError) as error:
            self.report = Report(self.handin.shown, [], problem=str(error))
        shutil.rmtree(self.folder, ignore_errors=True)

    def _read(self, killed: bool) -> Report:
        submission, found = Submission(self.handin.path), []
        with (self.folder / VERDICTS).open("rb") as file, suppress(EOFError, pickle.UnpicklingError):
            while True:
                found.append(pickle.load(file))
        stack = (self.folder / STACK).read_text("ascii", "replace")
        place = submission.locate((name, int(line)) for name, line in re.findall(r'File "(.*)", line (\d+)', stack))
        cause = "too_slow" if stack else "too_large" if killed else "process_ended"
        stopped = Unsure(cause, *(["stuck_at"] if place else []), **place, **vars(self.limits))
        printed = (self.folder / PRINTED).read_bytes()
        lines = printed.decode(errors="replace").rstrip().splitlines()
        if len(lines) > MOST_PRINTED_LINES or len(printed) == MOST_PRINTED_BYTES:
            lines[MOST_PRINTED_LINES:] = ["…"]
        return replace(report_on(submission, found, stopped), printed="\n".join(lines))
