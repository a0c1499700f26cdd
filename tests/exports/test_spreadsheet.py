import csv
import io

import openpyxl
import pytest

from attention_lab.exports.spreadsheet import to_csv, to_xlsx

MISREAD = ["May 5", "5 травня", "TRUE", "false", "1/2", "007", "=1+1", "{=A1}", "1e5", "12:30 PM", "50%", "#N/A", "@a"]
PLAIN = ["Ann Lee", "Студентка Ї", "May", "Student 1", "layer 0, head 3", "https://example.org"]


def read_csv(content):
    return list(csv.reader(io.StringIO(content.decode("utf-8-sig")), quoting=csv.QUOTE_NONNUMERIC))


@pytest.mark.parametrize("text", [each for each in MISREAD if each != "{=A1}"])
def test_a_csv_guards_text_that_a_spreadsheet_would_convert(text):
    assert read_csv(to_csv([[text, 7, -0.5]])) == [[f"'{text}", 7, -0.5]]


def test_a_csv_leaves_other_text_alone():
    assert read_csv(to_csv([[*PLAIN, None]])) == [[*PLAIN, ""]]


def test_a_workbook_holds_text_as_text_and_numbers_as_numbers():
    content = to_xlsx({"Marks": [["name", "mark"], *([text, 0] for text in MISREAD + PLAIN), [None, ""]], "More": []})
    book = openpyxl.load_workbook(io.BytesIO(content))
    assert book.sheetnames == ["Marks", "More"]
    cells = [[(cell.value, cell.data_type) for cell in row] for row in book["Marks"].iter_rows(min_row=2)]
    assert cells == [[(text, "s"), (0, "n")] for text in MISREAD + PLAIN]
