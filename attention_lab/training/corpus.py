"""Reading a corpus: one example a line, as two tab-separated fields with no header and no quoting."""

import gzip
import re
import zlib
from pathlib import Path

from attention_lab.model import InputError

Pair = tuple[str, str]

# How a spreadsheet writes a field: in quotes, with the quotes inside it doubled.
_QUOTED = re.compile(r'"(?:[^"]|"")*"')


def read_pairs(path: Path) -> list[Pair]:
    """The file is UTF-8, and gzipped if its name ends in .gz. Blank rows are skipped, and fields are stripped."""
    pairs = []
    # Bytes split at line endings only; text would also split inside a sentence, at U+0085 or U+2028.
    for number, line in enumerate(_read_bytes(path).splitlines(), start=1):
        try:
            if pair := _parse(line):
                pairs.append(pair)
        except UnicodeDecodeError as error:
            raise InputError(f"{path}, line {number}: this is not UTF-8 text. Save the file as UTF-8.") from error
        except InputError as error:
            raise InputError(f"{path}, line {number}: {error}") from error
    if not pairs:
        raise InputError(f"{path} has no rows.")
    if all(_QUOTED.fullmatch(field) for pair in pairs for field in pair):
        raise InputError(f"{path} has every field in quotes. Save it without quoting.")
    return pairs


def _read_bytes(path: Path) -> bytes:
    try:
        content = path.read_bytes()
        return gzip.decompress(content) if path.suffix.lower() == ".gz" else content
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise InputError(f"{path} is truncated or is not a gzip file ({error}).") from error
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from error


def _parse(line: bytes) -> Pair | None:
    text = line.decode("utf-8-sig")
    if "\0" in text:
        raise InputError("this has NUL bytes, as UTF-16 does. Save the file as UTF-8.")
    fields = [field.strip() for field in text.split("\t")]
    if not any(fields):
        return None
    if len(fields) != 2:
        raise InputError(f"expected 2 fields with a tab between them, but found {len(fields)}.")
    if not all(fields):
        raise InputError(f"field {fields.index('') + 1} is empty.")
    if any('""' in field and _QUOTED.fullmatch(field) for field in fields):
        raise InputError("a field has a spreadsheet's doubled quotes. Save the file without quoting.")
    return fields[0], fields[1]
