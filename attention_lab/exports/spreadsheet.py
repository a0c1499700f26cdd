"""Rows as a CSV or .xlsx file in which a string stays text and a number stays a number."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Mapping, Sequence

import xlsxwriter

Table = Iterable[Sequence[object]]

FORMULA_STARTS = ("=", "+", "-", "@", "＝", "＋", "－", "＠", "'")
CONSTANT = re.compile(r"true|false|истина|ложь|істина|хибність|wahr|falsch|#.+[!?a]", re.IGNORECASE)
DATE_OR_NUMBER_WORD = re.compile(
    r"[aetp]|am|pm|(jan|feb|mar|mär|apr|may|mai|jun|jul|aug|sep|oct|okt|nov|dec|dez"
    r"|янв|фев|мар|апр|ма[йя]|июн|июл|авг|сен|окт|ноя|дек|січ|лют|бер|кві|тра|чер|лип|сер|вер|жов|лис|гру)\w*",
    re.IGNORECASE,
)
"""The only words that a number, a time or a date can hold, in English, German, Russian and Ukrainian."""


def without_formula(label: str) -> str:
    """Put an apostrophe before what a spreadsheet would run as a formula. A token such as "2020" stays as it is."""
    return f"'{label}" if label.lstrip().startswith(FORMULA_STARTS) else label


def as_text(label: str) -> str:
    """Put an apostrophe before what a spreadsheet would read from a CSV as a formula, a number, a date or a truth."""
    bare = label.strip()
    words = re.findall(r"[^\W\d_]+", bare)
    numeric = any(each.isdigit() for each in bare) and all(map(DATE_OR_NUMBER_WORD.fullmatch, words))
    return f"'{label}" if numeric or CONSTANT.fullmatch(bare) else without_formula(label)


def to_csv(rows: Table, guard: Callable[[str], str] = as_text) -> bytes:
    """Return the rows as a CSV file. Every string goes through `guard`, and None is an empty cell."""
    written = io.StringIO()
    writer = csv.writer(written, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerows([guard(cell) if isinstance(cell, str) else cell for cell in row] for row in rows)
    # Without the byte-order mark, Excel misreads every letter outside ASCII.
    return written.getvalue().encode("utf-8-sig", "replace")


def to_xlsx(sheets: Mapping[str, Table]) -> bytes:
    """Return a workbook with a sheet for each name. Its cells have types, so no string needs an apostrophe."""
    written = io.BytesIO()
    with xlsxwriter.Workbook(written, {"in_memory": True}) as book:
        text, heading = book.add_format({"num_format": "@"}), book.add_format({"num_format": "@", "bold": True})
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for down, row in enumerate(rows):
                for across, cell in enumerate(row):
                    if isinstance(cell, int | float):
                        sheet.write_number(down, across, cell)
                    elif cell:
                        encodable = str(cell).encode(errors="replace").decode()
                        sheet.write_string(down, across, encodable, text if down else heading)
            sheet.freeze_panes(1, 0)
            sheet.autofit(400)
    return written.getvalue()
