"""A training run's folder. It takes one run at a time, and a save changes all of the run's files or none."""

import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from attention_lab.locales import say
from attention_lab.model import InputError

CONFIG, STATE, RUN, REPLAY, LOSS_PLOT = "config.json", "training-state.pt", "run.json", "replay.json", "loss.html"
TOKENIZERS = ("tokenizer.model", "tokenizer.json", "tokenizer_config.json")
WRITTEN = (CONFIG, "model.safetensors", *TOKENIZERS, STATE, RUN, REPLAY, LOSS_PLOT)
"""The files that a run may write. All others in its folder are the user's."""
LOCK, BEING_WRITTEN, WHOLE = ".training.lock", ".saving", ".saved"


@contextmanager
def claimed(folder: Path) -> Iterator[None]:
    """Make the folder and hold its lock, which ends with the process. A new folder that stays empty is removed."""
    new = [each for each in (folder, *folder.parents) if not os.path.lexists(each)]
    lock = FileLock(folder / LOCK)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock.acquire(blocking=False)
        finish_save(folder)
    except Timeout as error:
        raise InputError(say("train.in_use", folder=folder)) from error
    except FileExistsError as error:
        raise InputError(say("train.not_a_folder", folder=folder)) from error
    except OSError as error:
        raise InputError(say("train.cannot_start", folder=folder, reason=error.strerror)) from error
    try:
        yield
    finally:
        # While it is still held: filelock takes no lock on a deleted file. On Windows it deletes the file itself.
        if sys.platform != "win32":
            with suppress(OSError):
                (folder / LOCK).unlink()
        lock.release()
        with suppress(OSError):
            for each in new:
                each.rmdir()


def holds_work(folder: Path) -> bool:
    return any((folder / name).exists() for name in WRITTEN)


@contextmanager
def one_save(folder: Path) -> Iterator[Path]:
    """Yield an empty folder to write in. Its files move into `folder` only when all of them are on the disk."""
    draft = folder / BEING_WRITTEN
    shutil.rmtree(draft, ignore_errors=True)
    draft.mkdir(parents=True)
    try:
        yield draft
        for path in draft.iterdir():
            with path.open("rb+") as file:
                os.fsync(file.fileno())
        draft.replace(folder / WHOLE)
    finally:
        shutil.rmtree(draft, ignore_errors=True)
        finish_save(folder)


def finish_save(folder: Path) -> None:
    """Move a whole save into place. If the process is killed on the way, the next call goes on from there."""
    if not (whole := folder / WHOLE).is_dir():
        return
    # A save that has a model has every file, so any other is left from a model of another kind.
    if (whole / CONFIG).exists():
        for name in set(WRITTEN) - {path.name for path in whole.iterdir()}:
            (folder / name).unlink(missing_ok=True)
        (whole / CONFIG).replace(folder / CONFIG)
    for path in list(whole.iterdir()):
        path.replace(folder / path.name)
    whole.rmdir()
