"""Which row of a table is its header, and which two columns hold the examples."""

import re
from collections.abc import Sequence
from pathlib import Path
from statistics import median_low

from attention_lab.locales import say
from attention_lab.model import InputError

from .layout import FileLayout
from .names import ANSWERS, CODES, KNOWN, OTHERS, TEXTS, languages_in, name_words
from .table import Row

TITLE_ROWS = 10
_STOPS = tuple(".!?…。！？")
_CREDIT = re.compile(r"CC[- ]?(BY|0)\b|Attribution:")
"""The third column of Tatoeba's deu.txt holds such credits."""


class Columns:
    """A table's `header`, if it has one, and the columns of its `text` and `answer`, as its first rows show them."""

    def __init__(self, path: Path, rows: list[Row], layout: FileLayout) -> None:
        self.path, self.layout = path, layout
        self.header = self._find_header(rows)
        self.names = self.header.cells if self.header else []
        self.above = rows.index(self.header) if self.header else 0
        # Files that were joined end to end have their header again.
        self.body = [row for row in rows[self.above :] if row.cells != self.names]
        if not self.body:
            raise InputError(say("data.empty", path=path))
        # This exceeds `width` if rows end with a separator and the header does not.
        self.usual_width = max(median_low(len(row.cells) for row in self.body), 2)
        self.width = len(self.names) or self.usual_width
        self.text, self.answer = (
            [self._index(name) for name in layout.columns] or self._of_languages() or self._likely()
        )
        if not self.header and layout.header is None and self._first_row_stands_out():
            raise self._doubt(self.body[0])

    def fits(self, cells: list[str]) -> bool:
        """Whether the row has the right cells. A separator inside a text pushes all later ones along."""
        needed = max(self.text, self.answer) + 1
        pushed = len(cells) > max(self.width, self.usual_width) and any(cells[needed:])
        return len(cells) >= needed and not pushed and not any(cells[self.width :])

    def _find_header(self, rows: list[Row]) -> Row | None:
        """Return the first row with the names that the user chose, or else with known ones. Line 0 has JSON's keys."""
        if not rows or (self.layout.header is False and rows[0].line):
            return None
        asked, chosen = self.layout.header, {name.casefold() for name in self.layout.columns if not name.isdecimal()}
        for index, row in enumerate(rows[:TITLE_ROWS]):
            named = chosen <= set(map(str.casefold, row.cells)) if chosen else _has_names(row, rows[index + 1 :][:1])
            if named or not row.line:
                # A word list fills the columns above "it, es". A title does not.
                if index and not (asked or chosen) and all(_filled(each) == _filled(row) for each in rows[:index]):
                    raise self._doubt(row)
                return row
        return next((row for row in rows if _filled(row) > 1), rows[0]) if asked or chosen else None

    def _index(self, name: str) -> int:
        names = [cell.casefold() for cell in self.names]
        # Under pandas' names 0 and 1, a number would otherwise mean two columns.
        numbered = name.isdecimal() and self.header and self.header.line and _is_numbering(self.names)
        if name.casefold() in names and not numbered:
            return names.index(name.casefold())
        if name.isdecimal() and 1 <= int(name) <= self.width:
            return int(name) - 1
        raise InputError(say("data.no_column", path=self.path, name=name, columns=self._listed(range(self.width))))

    def _of_languages(self) -> list[int]:
        """Return the column that is named for each of two languages, or none if either is missing or in doubt."""
        wanted = self.layout.languages
        found = [[i for i, name in enumerate(self.names) if code in languages_in(name, wanted)] for code in wanted]
        return [*found[0], *found[1]] if list(map(len, found)) == [1, 1] and found[0] != found[1] else []

    def _likely(self) -> list[int]:
        """Return the two columns that are left without the empty ones, credits, row numbers and unlikely names."""
        cells = [[cell for row in self.body for cell in row.cells[i : i + 1] if cell] for i in range(self.width)]
        filled = [i for i, each in enumerate(cells) if 2 * len(each) >= len(self.body) and not _are_credits(each)]
        if len(filled) < 2:
            raise InputError(say("data.one_column", path=self.path))
        left = _by_name({index: self.names[index] for index in filled}) if self.names else filled
        if len(left) > 2:
            left = [index for index in left if not _are_row_numbers(cells[index])]
        if len(left) != 2:
            raise InputError(say("data.which_columns", path=self.path, columns=self._listed(filled)))
        named = self.names and ANSWERS.intersection(name_words(self.names[left[1]]))
        first, second = (len(set(cells[index])) for index in left)
        return left[::-1] if self.layout.labelled and not named and first < second else left

    def _first_row_stands_out(self) -> bool:
        """Whether the first row is so unlike those under it that it may be a header, with names we do not know."""
        needed = max(self.text, self.answer) + 1
        pairs = [(cells[self.text], cells[self.answer]) for _, cells in self.body if len(cells) >= needed]
        if len(pairs) < 3 or not all(1 <= len(cell.split()) <= 3 for cell in pairs[0]):
            return False
        first, *others = pairs
        if self.layout.labelled:
            return len(pairs) >= 5 and first[1].casefold() not in {label.casefold() for _, label in others}
        a_language = any(len(cell) > 3 and cell.casefold() in CODES for cell in first)
        single_words = " " not in "".join(first) and 2 * sum(" " in source for source, _ in others) > len(others)
        over_sentences = sum(source.endswith(_STOPS) for source, _ in others) >= 0.9 * len(others)
        return (a_language or single_words or over_sentences) and not any(cell.endswith(_STOPS) for cell in first)

    def _doubt(self, row: Row) -> InputError:
        return InputError(say("data.maybe_header", path=self.path, line=row.line, row=", ".join(row.cells)))

    def _listed(self, indices: Sequence[int]) -> str:
        return ", ".join(f"{index + 1} ({self.names[index]})" if self.names else str(index + 1) for index in indices)


def _filled(row: Row) -> int:
    return sum(map(bool, row.cells))


def _has_names(row: Row, below: list[Row]) -> bool:
    """Whether two cells are names that we know, or the row numbers its columns and the next is not all digits."""
    known = [cell for cell in row.cells if re.fullmatch(r"[\w /()-]+", cell) and set() < set(name_words(cell)) <= KNOWN]
    return len(known) >= 2 or (_is_numbering(row.cells) and not all("".join(each.cells).isdecimal() for each in below))


def _is_numbering(cells: list[str]) -> bool:
    """Whether these are the names that a program gives to unnamed columns: ",0,1", "V1,V2" or "Column1,Column2"."""
    names = [re.fullmatch(r"(v|x|col|column|)[ _]?(\d{1,3})", cell.casefold()) for cell in cells if cell]
    numbers = [int(name[2]) - bool(name[1]) for name in names if name]
    return len(names) > 1 and numbers == list(range(len(names)))


def _by_name(names: dict[int, str]) -> list[int]:
    """Return the columns that their names leave in question. If there are two, the text's is first."""
    words = {index: set(name_words(name)) for index, name in names.items()}
    answers = [index for index in names if words[index] & ANSWERS]
    texts = [index for index in names if words[index] & TEXTS and not words[index] & (ANSWERS | OTHERS)]
    if texts:
        # "label_text" beside "label" has the names for its numbers.
        answers = [index for index in answers if words[index] & {"text", "name"}] or answers
    if len(texts) == len(answers) == 1:
        return [*texts, *answers]
    # pandas writes its row numbers under an empty name.
    left = [index for index, name in names.items() if name and not words[index] & OTHERS]
    left = languages if len(languages := [index for index in left if words[index] & set(CODES)]) == 2 else left
    return left[::-1] if len(left) == 2 and answers == left[:1] else left


def _are_row_numbers(cells: list[str]) -> bool:
    return all(map(str.isdecimal, cells)) and 2 * len(set(cells)) > len(cells)


def _are_credits(cells: list[str]) -> bool:
    return 2 * sum(bool(_CREDIT.match(cell)) for cell in cells) > len(cells)
