"""A file as text, in which only a real line ending ends a line."""

import gzip
import re
import unicodedata
import zlib
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from attention_lab.locales import say
from attention_lab.model import InputError
from attention_lab.progress import follow

# Data sets are handed out in these too. Each has a message that says what to do with it.
NOT_TEXT = dict.fromkeys((".zip", ".tar", ".tgz", ".7z", ".bz2", ".xz", ".zst"), "data.archive")
NOT_TEXT |= dict.fromkeys((".xlsx", ".xls", ".ods"), "data.workbook") | {".parquet": "data.parquet"}


def plain_name(path: Path) -> Path:
    """Return the file's name without ".gz"."""
    return Path(path.stem if path.suffix.lower() == ".gz" else path.name)


def ending(path: Path) -> str:
    return plain_name(path).suffix.lower()


def read_text(path: Path) -> str:
    """Read a UTF-8 file, gzipped if its name ends in .gz. Every line ending becomes a line feed."""
    if ending(path) in NOT_TEXT:
        raise InputError(say(NOT_TEXT[ending(path)], path=path))
    opening: Any = gzip.open if path.suffix.lower() == ".gz" else open
    try:
        with opening(path, "rt", encoding="utf-8-sig", newline="") as file:
            text = file.read()
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise InputError(say("data.gzip", path=path, reason=error)) from error
    except OSError as error:
        raise InputError(say("error.unreadable", path=path, reason=error.strerror)) from error
    except UnicodeDecodeError as error:
        raise InputError(say("data.encoding", path=path, line=error.object.count(b"\n", 0, error.start) + 1)) from error
    if "\0" in text:
        raise InputError(say("data.encoding", path=path, line=text.count("\n", 0, text.index("\0")) + 1))
    # Files that were joined end to end have a byte order mark each.
    return _with_line_feeds(unicodedata.normalize("NFC", text.replace("\ufeff", "")))


def _with_line_feeds(text: str) -> str:
    """Where line feeds end the lines, a lone carriage return is a space: as an ending it would shift every pair."""
    text = text.replace("\r\n", "\n")
    if "\r" not in text:
        return text
    # Excel for the Mac ends a row with a carriage return, and has line feeds inside quoted cells.
    return text.replace("\r", " " if "\n" in re.sub(r'"[^"]*"', "", text).rstrip() else "\n")


def lines_of(text: str, path: Path | None = None) -> Iterable[str]:
    """Yield the lines, with a progress bar that names `path` if there is one."""
    # `splitlines` would also cut inside a sentence, at U+0085 or U+2028.
    lines = (match[0] for match in re.finditer(r".*\n|.+", text))
    return follow(lines, say("stage.reading", name=path.name), text.count("\n")) if path else lines


def read_lines(path: Path) -> list[str]:
    """Return the file's lines, up to the last that holds anything."""
    if not (text := read_text(path).rstrip()):
        raise InputError(say("data.empty", path=path))
    return [line.strip() for line in lines_of(text, path)]


def tidy(cell: str) -> str:
    tidied = " ".join(cell.split())
    # The same object where nothing changed, so that a corpus is not in memory twice.
    return cell if tidied == cell else tidied
