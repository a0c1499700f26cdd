"""A file or a folder for each label, as a.pos with a.neg, or IMDB's pos/ and neg/."""

import re
from collections.abc import Sequence
from itertools import takewhile
from pathlib import Path
from statistics import mean

from attention_lab.locales import say
from attention_lab.model import InputError
from attention_lab.training.folder import LOCK, RUN

from .labels import label_key
from .text import ending, plain_name, read_text, tidy

SPLITS = {"train", "training", "valid", "validation", "val", "dev", "test", "testing"}
UNLABELLED = {"unsup", "unlabeled", "unlabelled"}
_CLUTTER = re.compile(r"\..*|__macosx|thumbs\.db|desktop\.ini|(readme|licen[cs]e)(\..*)?|.*\.readme\b.*", re.IGNORECASE)


def entries_of(folder: Path) -> list[Path]:
    """List a folder in the same order on every system, so that a run can be resumed on another."""
    try:
        return sorted((path for path in folder.iterdir() if not _CLUTTER.fullmatch(path.name)), key=lambda p: p.name)
    except OSError as error:
        raise InputError(say("error.unreadable", path=folder, reason=error.strerror)) from error


def named_labels(paths: Sequence[Path], known: Sequence[str]) -> list[tuple[Path, str]]:
    """Pair each file or folder with its label. A lone folder stands for the folders in it, or else for its files."""
    if len(paths) == 1 and paths[0].is_dir():
        # A model may be trained into a folder beside its data.
        if not (
            found := [each for each in entries_of(paths[0]) if not ((each / LOCK).exists() or (each / RUN).exists())]
        ):
            raise InputError(say("data.empty", path=paths[0]))
        paths = [path for path in found if path.is_dir()] or found
    names = _names(paths)
    if len(splits := [path for path, name in zip(paths, names, strict=True) if name.casefold() in SPLITS]) > 1:
        raise InputError(say("data.splits", first=splits[0], second=splits[1]))
    return [(path, _spelled_out(name, known)) for path, name in zip(paths, names, strict=True)]


def read_document(path: Path) -> str:
    """Read a file in a label's folder as one text, without the <br /> that IMDB's have between paragraphs."""
    if not (text := tidy(re.sub(r"<br\s*/?>", " ", read_text(path)))):
        raise InputError(say("data.empty", path=path))
    return text


def side_with_labels(paths: Sequence[Path], sides: Sequence[list[str]], known: Sequence[str]) -> int | None:
    """Return which of two files has the labels for the other's lines, or None if both hold texts."""
    names = [name.casefold() for name in _names(paths)]
    labels = [*known, "positive", "negative"]
    if all(label_key(_spelled_out(name, labels)) in map(label_key, labels) for name in names):
        return None
    repeats = [2 * len(set(side)) <= len(side) for side in ([line for line in each if line] for each in sides)]
    lengths = [mean(map(len, side[:1000])) for side in sides]
    # The first of these that is true of just one file decides.
    signs = [
        [bool({"label", "labels"} & set(re.split(r"[^a-z]", name))) for name in names],
        [all(" " not in line for line in side) for side in sides],
        repeats,
        [all(repeats) and 2 * length < max(lengths) for length in lengths],
    ]
    return next((sign.index(True) for sign in signs if sum(sign) == 1), None)


def _names(paths: Sequence[Path]) -> list[str]:
    """Return the part of each path's name that differs from the others'."""
    if any(path.is_dir() for path in paths):
        return [path.absolute().name if path.is_dir() else plain_name(path).stem for path in paths]
    endings = [ending(path)[1:] for path in paths]
    if not {"", "txt"} & set(endings) and (len(set(endings)) > 1 or len(paths) == 1):
        return endings
    names = [plain_name(path).stem if ending(path) == ".txt" else plain_name(path).name for path in paths]
    if len(set(names)) == 1 < len(names):
        return [path.absolute().parent.name for path in paths]
    parts = [re.split(r"([._ -])", name) for name in names]
    start = _shared([each[:-1] for each in parts])
    end = _shared([each[:start:-1] for each in parts])
    return ["".join(each[start : len(each) - end]) for each in parts]


def _shared(lists: list[list[str]]) -> int:
    """Count the items at the start that are the same in all."""
    return len(list(takewhile(lambda items: len(set(items)) == 1, zip(*lists, strict=False))))


def _spelled_out(name: str, labels: Sequence[str]) -> str:
    """Return the model's label that a short name stands for, such as "positive" for "pos"."""
    longer = {label_key(label): label for label in labels if label_key(label).startswith(label_key(name))}
    return next(iter(longer.values())) if len(longer) == 1 and len(name) >= 3 else name
