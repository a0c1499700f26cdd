"""A save changes all of a run's files or none, so the folder never holds parts of two models."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

CONFIG, STATE, RUN, REPLAY, LOSS_PLOT = "config.json", "training-state.pt", "run.json", "replay.json", "loss.html"
TOKENIZERS = ("tokenizer.model", "tokenizer.json", "tokenizer_config.json")
WRITTEN = (CONFIG, "model.safetensors", *TOKENIZERS, STATE, RUN, REPLAY, LOSS_PLOT)
"""The files that a run may write. All others in its folder are the user's."""
BEING_WRITTEN, WHOLE = ".saving", ".saved"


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
