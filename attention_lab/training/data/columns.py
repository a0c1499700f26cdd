"""Which rows of a table are examples, and which two columns hold them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import median_low

from attention_lab.locales import say
from attention_lab.model import InputError

from .names import ANSWERS, CODES, KNOWN, OTHERS, TEXTS
from .table import Row

TITLE_ROWS = 10
_STOPS = tuple(".!?…。！？")
_CREDIT = re.compile(r"CC[- ]?(BY|0)\b|Attribution:")


@dataclass(frozen=True)
class Columns:
    header: Row | None
    rows: list[Row]
    """The rows under the header."""
    text: int
    answer: int
    width: int
    usual_width: int
    """The usual number of cells in a row. It exceeds `width` if rows end with a separator and the header does not."""

    def fits(self, cells: list[str]) -> bool:
        """Whether the row has the right cells. A separator inside a text pushes all later ones along."""
        needed = max(self.text, self.answer) + 1
        pushed = len(cells) > max(self.width, self.usual_width) and any(cells[needed:])
        return len(cells) >= needed and not pushed and not any(cells[self.width :])

    @property
    def languages(self) -> tuple[str, ...]:
        """The codes of both columns, if the header names them."""
        return column_languages(self.header.cells[self.text], self.header.cells[self.answer]) if self.header else ()


def language_code(word: str, wanted: Sequence[str] = ()) -> str | None:
    """Return the code of the language that a word names. Any code in `wanted` counts, even an unknown one."""
    return word if word in wanted else CODES.get(word)


def column_languages(text: str, answer: str) -> tuple[str, ...]:
    codes = [CODES[word] for name in (text, answer) for word in sorted(_words(name)) if word in CODES]
    return tuple(codes) if len(codes) == 2 else ()


def find_columns(
    path: Path, rows: list[Row], labelled: bool, header: bool | None, chosen: Sequence[str], languages: Sequence[str]
) -> Columns:
    """Find the header and the two columns to learn from. With `header=None`, known names mark the header."""
    start = None if header is False else _header_index(rows, header, chosen)
    names = None if start is None else rows[start]
    if names and start and header is None and not _named(chosen) and _are_examples(rows[:start], names):
        raise InputError(say("data.maybe_header", path=path, line=names.line, row=", ".join(names.cells)))
    # Files that were joined end to end have their header again.
    body = [row for row in rows[0 if start is None else start + 1 :] if not names or row.cells != names.cells]
    if not body:
        raise InputError(say("data.empty", path=path))
    usual_width = max(median_low(len(row.cells) for row in body), 2)
    width = len(names.cells) if names else usual_width
    text, answer = choose_columns(path, names, body, width, labelled, chosen, languages)
    if names is None and header is None and _first_row_stands_out(body, text, answer, labelled):
        raise InputError(say("data.maybe_header", path=path, line=body[0].line, row=", ".join(body[0].cells)))
    return Columns(names, body, text, answer, width, usual_width)


def choose_columns(
    path: Path,
    header: Row | None,
    body: list[Row],
    width: int,
    labelled: bool,
    chosen: Sequence[str],
    languages: Sequence[str],
) -> Sequence[int]:
    """Return the text's column and the answer's: those `chosen`, those of the `languages`, or the likely ones."""
    if chosen:
        return [_index(path, name, header, width) for name in chosen]
    if header and len(by_language := _language_columns(header, languages)) == 2:
        return by_language
    filled = [index for index in range(width) if 2 * len(_column(body, index)) >= len(body)]
    filled = [index for index in filled if not _are_credits(_column(body, index))]
    if len(filled) < 2:
        raise InputError(say("data.one_column", path=path))
    left = _by_name(header, filled) if header else filled
    if len(left) > 2:
        left = [index for index in left if not _are_row_numbers(_column(body, index))]
    if len(left) != 2:
        raise InputError(say("data.which_columns", path=path, columns=_listed(header, filled)))
    named = header and _words(header.cells[left[1]]) & ANSWERS
    first, second = (len(set(_column(body, index))) for index in left)
    return left[::-1] if labelled and not named and first < second else left


def _column(body: list[Row], index: int) -> list[str]:
    return [cell for row in body for cell in row.cells[index : index + 1] if cell]


def _words(cell: str) -> set[str]:
    return set(re.findall(r"[^\W\d_]+", cell.casefold()))


def _named(chosen: Sequence[str]) -> set[str]:
    return {name.casefold() for name in chosen if not name.isdecimal()}


def _are_examples(above: list[Row], header: Row) -> bool:
    """Whether the rows above the header fill its columns, as a word list does above "it, es". A title does not."""
    return all(sum(map(bool, row.cells)) == sum(map(bool, header.cells)) for row in above)


def _language_columns(header: Row, languages: Sequence[str]) -> list[int]:
    """Return the column that is named for each language, or no columns if any is missing or in doubt."""
    codes = [{language_code(word, languages) for word in _words(cell)} for cell in header.cells]
    found = [[index for index, named in enumerate(codes) if language in named] for language in languages]
    return [each[0] for each in found] if all(len(each) == 1 for each in found) and found[:1] != found[1:] else []


def _header_index(rows: list[Row], header: bool | None, chosen: Sequence[str]) -> int | None:
    named = _named(chosen)
    for index, row in enumerate(rows[:TITLE_ROWS]):
        known = [cell for cell in row.cells if re.fullmatch(r"[\w /()-]+", cell) and set() < _words(cell) <= KNOWN]
        numbering = _is_numbering(row) and not all("".join(each.cells).isdecimal() for each in rows[index + 1 :][:1])
        if named <= {cell.casefold() for cell in row.cells} if named else len(known) >= 2 or numbering:
            return index
    wide = (index for index, row in enumerate(rows) if sum(map(bool, row.cells)) > 1)
    return next(wide, 0) if header or named else None


def _is_numbering(row: Row) -> bool:
    """Whether these are the names that a program gives to unnamed columns: ",0,1", "V1,V2" or "Column1,Column2"."""
    names = [re.fullmatch(r"(v|x|col|column|)[ _]?(\d{1,3})", cell.casefold()) for cell in row.cells if cell]
    numbers = [int(name[2]) - bool(name[1]) for name in names if name]
    return len(names) > 1 and numbers == list(range(len(names)))


def _index(path: Path, name: str, header: Row | None, width: int) -> int:
    names = [cell.casefold() for cell in header.cells] if header else []
    # Under pandas' names 0 and 1, a number would otherwise mean two columns.
    names = [] if header and header.line and name.isdecimal() and _is_numbering(header) else names
    if name.casefold() in names:
        return names.index(name.casefold())
    if name.isdecimal() and 1 <= int(name) <= width:
        return int(name) - 1
    raise InputError(say("data.no_column", path=path, name=name, columns=_listed(header, range(width))))


def _by_name(header: Row, filled: list[int]) -> list[int]:
    """Return the columns that their names leave in question. If there are two, the text's is first."""
    words = {index: _words(header.cells[index]) for index in filled}
    answers = [index for index in filled if words[index] & ANSWERS]
    texts = [index for index in filled if words[index] & TEXTS and not words[index] & (ANSWERS | OTHERS)]
    if texts:
        # "label_text" beside "label" has the names for its numbers.
        answers = [index for index in answers if words[index] & {"text", "name"}] or answers
    if len(texts) == len(answers) == 1:
        return [*texts, *answers]
    # pandas writes its row numbers under an empty name.
    filled = [index for index in filled if header.cells[index] and not words[index] & OTHERS]
    filled = languages if len(languages := [i for i in filled if words[i] & set(CODES)]) == 2 else filled
    return filled[::-1] if len(filled) == 2 and answers == filled[:1] else filled


def _are_row_numbers(cells: list[str]) -> bool:
    return all(map(str.isdecimal, cells)) and 2 * len(set(cells)) > len(cells)


def _are_credits(cells: list[str]) -> bool:
    """Whether the cells hold licence credits, as the third column of Tatoeba's deu.txt does."""
    return 2 * sum(bool(_CREDIT.match(cell)) for cell in cells) > len(cells)


def _first_row_stands_out(body: list[Row], text: int, answer: int, labelled: bool) -> bool:
    """Whether the first row may be a header with names that we do not know, because it is unlike the rows under it."""
    pairs = [(row.cells[text], row.cells[answer]) for row in body if len(row.cells) > max(text, answer)]
    if len(pairs) < 3 or not all(pairs[0]):
        return False
    first, *others = pairs
    if any(len(cell.split()) > 3 for cell in first):
        return False
    if labelled:
        return len(pairs) >= 5 and first[1].casefold() not in {label.casefold() for _, label in others}
    if any(cell.endswith(_STOPS) for cell in first):
        return False
    a_language = any(len(cell) > 3 and cell.casefold() in CODES for cell in first)
    single_words = " " not in "".join(first) and 2 * sum(" " in source for source, _ in others) > len(others)
    return a_language or single_words or sum(source.endswith(_STOPS) for source, _ in others) >= 0.9 * len(others)


def _listed(header: Row | None, indices: Sequence[int]) -> str:
    return ", ".join(f"{index + 1} ({header.cells[index]})" if header else str(index + 1) for index in indices)
