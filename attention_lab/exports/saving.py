"""Saves a Run in the format that the file's name ends with."""

from collections.abc import Callable
from os import PathLike
from pathlib import Path

from attention_lab.locales import say
from attention_lab.model import InputError
from attention_lab.runs.run import Run
from attention_lab.writing import check_writable, write_file

from .page import run_html
from .tables import run_csv, run_npz


def _png(run: Run) -> bytes:
    if not run.painting:
        raise InputError(say("painter.no_painting"))
    return run.painting.png()


FORMATS: dict[str, Callable[[Run], bytes]] = {
    ".html": lambda run: run_html(run).encode(),
    ".csv": run_csv,
    ".npz": run_npz,
    ".png": _png,
}


def check_name(path: Path) -> None:
    if path.suffix.lower() not in FORMATS:
        raise InputError(say("error.export_name", path=path, endings=", ".join(FORMATS)))


def save(run: Run, path: str | PathLike[str], *, overwrite: bool = False) -> None:
    """Save a Run as an interactive .html file, its weights as .csv or .npz, or a painter's picture as .png."""
    check_name(path := Path(path))
    check_writable(path, overwrite)
    write_file(path, FORMATS[path.suffix.lower()](run), overwrite)
