"""Inside the process that checks one file. It keeps students apart from each other's accidents, and is no sandbox."""

import io
import os
import shutil
import sys
import tempfile
import threading
import traceback
import warnings
from contextlib import suppress
from dataclasses import dataclass, field, replace
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

import plotly.io
import psutil
import torch

from attention_lab.locales import speaking

from ..checker import check
from ..messages import message
from ..report import Report, Verdict
from ..submission import Submission
from .handins import Handin
from .owners import own_name

MOST_PRINTED_BYTES, MOST_PRINTED_LINES = 4000, 40
MOST_COPIED_BYTES = 100 * 10**6
"""Of a student's other files, the smallest are copied beside the hand-in, up to this much."""


@dataclass(frozen=True)
class Progress:
    """Sent before each part, so that the marks so far outlive the process."""

    findings: list[Verdict] = field(default_factory=list)
    printed: str = ""
    start_bytes: int = 0
    """The memory that the process held before any of the student's code ran."""
    report: Report | None = None
    """Set once every part is checked."""
    stuck_at: str | None = None
    """Set once the time is up, to a sentence on where the student's code was."""


def check_alone(handin: Handin, folder: Path, language: str, seconds: float, pipe: Connection) -> None:
    """Check a copy of the hand-in in `folder`, and send the progress through the pipe."""
    submission = Submission(_copy(handin, folder))
    printed, progress, sending = _detach(submission.path), Progress(), threading.Lock()

    def send(**changes: Any) -> None:
        nonlocal progress
        with sending:
            progress = replace(progress, printed=printed.start(), **changes)
            pipe.send(progress)

    def give_up() -> None:
        stack = traceback.walk_stack(sys._current_frames()[threading.main_thread().ident or 0])
        try:
            with speaking(language):
                place = submission.locate(reversed(list(stack)))
                send(stuck_at=message("stuck_at", **place) if place else "")
        finally:
            os._exit(1)

    timer = threading.Timer(seconds, give_up)
    timer.daemon = True
    send(start_bytes=psutil.Process().memory_info().rss)
    timer.start()
    with speaking(language):
        report = check(submission, lambda findings: send(findings=findings[:]), handin.path.parent)
    send(report=report)
    os._exit(0)


def _copy(handin: Handin, folder: Path) -> Path:
    """What the code then writes, even beside its own file, reaches neither the class's folder nor a classmate."""
    room = MOST_COPIED_BYTES
    for size, name, path in sorted((path.stat().st_size, name, path) for name, path in handin.neighbours.items()):
        if (room := room - size) >= 0:
            with suppress(OSError):
                shutil.copyfile(path, folder / name)
    with suppress(OSError):
        shutil.copyfile(handin.path, folder / own_name(handin.path))
    return Path(shutil.copyfile(handin.path, folder / handin.path.name))


class _Printed(io.BytesIO):
    """Keeps only the start, however long a loop goes on printing."""

    def write(self, data: Any) -> int:
        super().write(data[: max(0, MOST_PRINTED_BYTES - self.tell())])
        return len(data)

    def close(self) -> None:
        """Stay open: it is read after the student's code has had it."""

    def start(self) -> str:
        lines = self.getvalue().decode(errors="replace").rstrip().splitlines()
        cut = len(lines) > MOST_PRINTED_LINES or self.tell() == MOST_PRINTED_BYTES
        return "\n".join(lines[:MOST_PRINTED_LINES] + ["…"] * cut)


def _detach(path: Path) -> _Printed:
    """Leave the keyboard, the terminal, the screen and the GPU behind, and work in the file's folder."""
    if sys.platform != "win32":
        os.setsid()
    nothing, printed = os.open(os.devnull, os.O_RDWR), _Printed()
    for descriptor in (0, 1, 2):
        os.dup2(nothing, descriptor)
    sys.stdin = io.TextIOWrapper(io.BytesIO())
    sys.stdout = sys.stderr = io.TextIOWrapper(printed, "utf-8", "backslashreplace", write_through=True)
    # Windows deletes a variable that is set to "", and no variable hides Apple's GPU.
    os.environ |= {"MPLBACKEND": "Agg", "CUDA_VISIBLE_DEVICES": "-1"}
    for backend in (torch.cuda, torch.mps, torch.backends.mps, torch.xpu, torch.accelerator):
        vars(backend)["is_available"] = lambda: False
    plotly.io.show = lambda *_, **__: None
    warnings.simplefilter("ignore")
    # After a fork, the parent's pool of threads is not there.
    torch.set_num_threads(1)
    os.chdir(path.parent)
    tempfile.tempdir = str(path.parent)
    sys.argv, sys.dont_write_bytecode = [str(path)], True
    return printed
