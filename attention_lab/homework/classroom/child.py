"""Inside the process that checks one file. It keeps students apart from each other's accidents, and is no sandbox."""

import faulthandler
import io
import os
import pickle
import shutil
import sys
import tempfile
import threading
import warnings
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

import plotly.io
import torch

from attention_lab.locales import speaking

from ..checker import verdicts
from ..submission import Submission
from .handins import Handin
from .owners import own_name

VERDICTS, PRINTED, STACK = "verdicts", "printed", "stack"
"""The files in which the process leaves its results as they come, so that they outlive it."""
MOST_PRINTED_BYTES = 4000
MOST_COPIED_BYTES = 100 * 10**6
"""Of a student's other files, the smallest are copied beside the hand-in, up to this much."""


def check_alone(handin: Handin, folder: Path, language: str, seconds: float) -> None:
    """Check a copy of the hand-in. When the time is up, write where the code was, and exit."""
    submission = Submission(_copy(handin, folder / "work"))
    _detach(submission.path, _Capped(folder / PRINTED, "w"))
    with speaking(language), (folder / STACK).open("w") as stack, (folder / VERDICTS).open("wb", buffering=0) as file:
        timer = threading.Timer(seconds, _give_up, [stack])
        timer.daemon = True
        timer.start()
        # This timer needs no interpreter lock, so it also ends a single endless operation. It comes second, since
        # without that lock it may read a running loop's frames half written.
        faulthandler.dump_traceback_later(seconds + 1, exit=True, file=stack)
        for verdict in verdicts(submission, handin.path.parent):
            pickle.dump(verdict, file)
    os._exit(0)


def _give_up(stack: IO[str]) -> None:
    faulthandler.dump_traceback(stack)
    os._exit(1)


def _copy(handin: Handin, folder: Path) -> Path:
    """What the code then writes, even beside its own file, reaches neither the class's folder nor a classmate."""
    folder.mkdir()
    room = MOST_COPIED_BYTES
    for size, name, path in sorted((path.stat().st_size, name, path) for name, path in handin.neighbours.items()):
        if (room := room - size) >= 0:
            with suppress(OSError):
                shutil.copyfile(path, folder / name)
    with suppress(OSError):
        shutil.copyfile(handin.path, folder / own_name(handin.path))
    return Path(shutil.copyfile(handin.path, folder / handin.path.name))


class _Capped(io.FileIO):
    """Keeps only the start, however long a loop goes on printing."""

    def write(self, data: Any) -> int:
        super().write(data[: MOST_PRINTED_BYTES - self.tell()])
        return len(data)


def _detach(path: Path, printed: _Capped) -> None:
    """Leave the keyboard, the terminal, the screen and the GPU behind, and work in the file's folder."""
    if sys.platform != "win32":
        os.setsid()
    nothing = os.open(os.devnull, os.O_RDWR)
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
