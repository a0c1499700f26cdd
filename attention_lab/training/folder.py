"""The folder of a training run: whose it is, and whether it may be written."""

import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from attention_lab.locales import say
from attention_lab.model import InputError
from attention_lab.versions import read_versioned

from .saves import CONFIG, RUN, STATE, WHOLE, WRITTEN, finish_save
from .settings import flag

RUN_VERSION = 1
MAY_CHANGE = ("steps", "epochs", "save_every", "precision")
LOCK = ".training.lock"


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Hold the folder's lock, and finish any save that a kill cut short. The lock ends with its process."""
    lock = FileLock(folder / LOCK)
    try:
        # Long enough for another command's `refuse_if_locked` to let go.
        lock.acquire(timeout=0.2)
    except Timeout as error:
        raise InputError(say("train.in_use", folder=folder)) from error
    try:
        finish_save(folder)
        yield
    finally:
        # While it is still held: filelock takes no lock on a deleted file. On Windows it deletes the file itself.
        if sys.platform != "win32":
            with suppress(OSError):
                (folder / LOCK).unlink()
        lock.release()


def refuse_if_locked(folder: Path) -> None:
    with suppress(OSError):
        if (folder / LOCK).exists() or (folder / WHOLE).exists():
            with locked(folder):
                pass


def last_written(folder: Path) -> dict[str, int]:
    """Return when each of the run's files was last written."""
    times = {}
    for name in WRITTEN:
        with suppress(OSError):
            times[name] = (folder / name).stat().st_mtime_ns
    return times


def check_folder(folder: Path, description: dict[str, Any], resume: bool, overwrite: bool) -> None:
    """Refuse a folder that holds other work. `description` has the run's settings and a digest of its data."""
    if folder.exists() and not folder.is_dir():
        raise InputError(say("train.not_a_folder", folder=folder))
    if overwrite or not any((folder / name).exists() for name in WRITTEN):
        return
    if not (folder / RUN).exists():
        raise InputError(say("train.taken", folder=folder))
    if not resume:
        raise InputError(say("train.earlier_run", folder=folder))
    before = earlier_run(folder)
    if before.get("data") != description["data"]:
        raise InputError(say("train.other_data", folder=folder))
    for name, now in json.loads(json.dumps(description)).items():
        # A run that recorded no languages may now find them in its files' names.
        if name == "languages" and not before.get(name):
            continue
        if name not in MAY_CHANGE and before.get(name) != now:
            was = say("train.unset") if before.get(name) in (None, []) else before[name]
            was = " ".join(was) if isinstance(was, list) else was
            raise InputError(say("train.other_settings", folder=folder, flag=flag(name), before=was))
    if not (folder / STATE).exists() and (folder / CONFIG).exists() and before.get("saved"):
        raise InputError(say("train.no_state", path=folder / STATE))


def earlier_run(folder: Path) -> dict[str, Any]:
    """Return what the folder's run.json holds, or nothing if it has none."""
    return read_versioned(folder / RUN, RUN_VERSION) if (folder / RUN).exists() else {}
