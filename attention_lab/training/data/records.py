"""JSON Lines, or a JSON list of objects, as the rows of a table."""

import json
import re
import unicodedata
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any

from attention_lab.locales import say
from attention_lab.model import InputError
from attention_lab.progress import announce

from .table import FIRST_ROWS, Row
from .text import ending, lines_of, tidy

# Numbers stay as they were written, since they are labels.
_DECODER = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=lambda _: None, strict=False)
_ONE_A_LINE = re.compile(r"\s*\{.*\}[ \t,]*(\n|\Z)")
_BETWEEN = re.compile(r"[\s,]*")
_HALF_A_CHARACTER = re.compile("[\ud800-\udfff]")


def is_json(path: Path, text: str) -> bool:
    return ending(path) in (".json", ".jsonl", ".ndjson") or bool(re.match(r'\s*\[?\s*\{\s*"[^"\n]*"\s*:', text))


def record_rows(path: Path, text: str, faults: list[str]) -> Iterator[Row]:
    """Yield the keys as a row on line 0, and then each record. A line that is no record gets a message in `faults`."""
    records = _records(path, text, faults)
    first = list(islice(records, FIRST_ROWS))
    keys = list(dict.fromkeys(key for _, fields in first for key in fields))
    if len(keys) < 2:
        raise InputError(faults[0] if faults else say("data.one_key" if first else "data.empty", path=path))
    yield Row(0, keys)
    yield from (Row(line, [fields.get(key, "") for key in keys]) for line, fields in chain(first, records))


def _records(path: Path, text: str, faults: list[str]) -> Iterator[tuple[int, dict[str, str]]]:
    values = _line_by_line(path, text, faults) if _ONE_A_LINE.match(text) else _laid_out(path, text)
    for line, value in values:
        if not isinstance(value, dict):
            faults.append(say("data.not_a_record", path=path, line=line))
        elif _HALF_A_CHARACTER.search("".join((fields := dict(_fields(value))).values())):
            faults.append(say("data.half_a_character", path=path, line=line))
        else:
            yield line, fields


def _line_by_line(path: Path, text: str, faults: list[str]) -> Iterator[tuple[int, Any]]:
    for number, line in enumerate(lines_of(text, path), start=1):
        try:
            if line.strip():
                yield number, _DECODER.decode(line.strip().removesuffix(","))
        except json.JSONDecodeError as error:
            faults.append(say("data.json", path=path, line=number, reason=error.msg))


def _laid_out(path: Path, text: str) -> Iterator[tuple[int, Any]]:
    """Yield the items of a list, or objects that follow one another, each with the line that it starts on."""
    announce(say("stage.reading", name=path.name), text.count("{"))
    listed = text.lstrip().startswith("[")
    counted, line, end = 0, 1, text.index("[") + 1 if listed else 0
    last = len(text.rstrip()) - (listed and text.rstrip().endswith("]"))
    while (gap := _BETWEEN.match(text, end)) and (start := gap.end()) < last:
        counted, line = start, line + text.count("\n", counted, start)
        try:
            value, end = _DECODER.raw_decode(text, start)
        except json.JSONDecodeError as error:
            raise InputError(say("data.json", path=path, line=error.lineno, reason=error.msg)) from error
        yield line, value
    if listed and last == len(text.rstrip()):
        raise InputError(say("data.open_list", path=path))


def _fields(record: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    """Yield a record's texts by key. An inner key is "outer.inner", but inside "translation" it stands alone."""
    for key, value in record.items():
        name = prefix + tidy(key).casefold()
        if isinstance(value, dict):
            yield from _fields(value, "" if name == "translation" else f"{name}.")
        elif isinstance(value, str | bool):
            text = value if isinstance(value, str) else json.dumps(value)
            yield name, unicodedata.normalize("NFC", tidy(text.replace("\0", " ")))
