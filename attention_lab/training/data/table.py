"""A table as numbered rows of cells."""

import csv
import re
from _csv import Reader
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from attention_lab.locales import say
from attention_lab.model import InputError

from .text import lines_of, tidy

SEPARATORS = {"tab": "\t", "comma": ",", "semicolon": ";", "pipe": "|"}
SAMPLE_ROWS = 500
FIRST_ROWS = 10_000
"""These settle a file's columns. The others are never all in memory as rows."""

# A quoted cell with both a tab and a line break is more likely two rows of one long quotation.
_TSV_FIELD = r'(?:"(?:[^"\t]|"")*+"|"(?:[^"\n]|"")*+"|[^"\t\n]*+)'
_SPREADSHEET_TSV = re.compile(rf"(?:{_TSV_FIELD}[\t\n])*+{_TSV_FIELD}")

csv.field_size_limit(10_000_000)


class Row(NamedTuple):
    line: int
    cells: list[str]


def table_rows(path: Path, text: str, separator: str | None) -> Iterator[Row]:
    """Yield the rows that hold anything, with the line that each starts on. `separator` is a key of SEPARATORS."""
    # Excel's way of naming the separator. The line stays, empty, so that the others keep their numbers.
    text = re.sub(r"\Asep=.(?=\n)", "", text)
    reader = _reader(text, SEPARATORS[separator or _separator(path, text)], path)
    line = 1
    try:
        for cells in reader:
            if any(tidied := [tidy(cell) for cell in cells]):
                yield Row(line, tidied)
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(say("data.quotes", path=path, line=line)) from error


def _reader(text: str, separator: str, path: Path | None = None) -> Reader:
    """Return a CSV reader. With no `path` it is only trying a separator, so it is lenient and draws no bar."""
    # Corpora with tabs rarely quote, and their sentences do start with quotation marks. A spreadsheet's do quote.
    quoted = separator != "\t" or _SPREADSHEET_TSV.fullmatch(text)
    quoting = csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE
    # Spaces at the end of a line would count as text after its closing quote.
    lines = (line.rstrip(" \n") + "\n" for line in lines_of(text, path))
    return csv.reader(lines, delimiter=separator, quoting=quoting, skipinitialspace=True, strict=bool(path))  # type: ignore[arg-type]


def _separator(path: Path, text: str) -> str:
    """Find the separator that cuts most rows into the same number of cells. A tab wins, as no sentence has one."""
    agreeing = {}
    for name, separator in SEPARATORS.items():
        rows = islice((row for row in _reader(text[:1_000_000], separator) if any(map(tidy, row))), SAMPLE_ROWS)
        widths = Counter(map(len, rows))
        agreeing[name] = max((n for width, n in widths.items() if width > 1), default=0) / max(widths.total(), 1)
    best = [name for name, share in agreeing.items() if share == max(agreeing.values())]
    if agreeing["tab"] >= 0.5 or not text.strip():
        return "tab"
    if not agreeing[best[0]]:
        raise InputError(say("data.one_column", path=path))
    if len(best) > 1:
        raise InputError(say("data.separator", path=path, first=best[0], second=best[1]))
    return best[0]
