import csv
import gzip
import io
import re
import unicodedata

import pytest

from attention_lab.model import InputError
from attention_lab.training.data import corpus as reading
from attention_lab.training.data.corpus import read_corpus, read_pairs
from attention_lab.training.data.layout import FileLayout
from attention_lab.training.data.table import table_rows
from attention_lab.training.data.text import read_text

PAIRS = [
    ("I like tea.", "Ich mag Tee."),
    ('"Run," she said.', "„Lauf“, sagte sie."),
    ("In 2020", "Grüße"),
    ('"Oh no."', '"Nein."'),
    ("It is late; go home.", "Es ist spät; geh heim."),
]
REVIEWS = [("Dull, slow.", "0"), ("Good fun.", "1"), ("A fine film.", "1"), ("So bad.", "0"), ("I loved it.", "1")]
TEXT = "".join(f"{source}\t{target}\n" for source, target in PAIRS)
ZIPPED = gzip.compress(TEXT.encode(), mtime=0)


def table(rows, **dialect):
    written = io.StringIO()
    csv.writer(written, **dialect).writerows(rows)
    return written.getvalue()


SAME = {
    "plain": TEXT,
    "byte order mark": "\ufeff" + TEXT,
    "files joined, each with a mark": "\ufeff" + TEXT.replace("\n", "\n\ufeff"),
    "Windows": TEXT.replace("\n", "\r\n"),
    "old Mac": TEXT.replace("\n", "\r"),
    "Excel for the Mac": table(
        [("I like\ntea.", "Ich mag Tee."), *PAIRS[1:]], lineterminator="\r", quoting=csv.QUOTE_ALL
    ),
    "line endings converted twice": TEXT.replace("\n", "\r\r\n"),
    "stray carriage returns": TEXT.replace(" ", "\r"),
    "Tatoeba's deu.txt": TEXT.replace("\n", "\tCC-BY 2.0 (France) Attribution: tatoeba.org #1 (a) & #2 (b)\n"),
    "Tatoeba's own export": "".join(f"{n}\t{source}\t{n + 70}\t{target}\n" for n, (source, target) in enumerate(PAIRS)),
    "no last newline": TEXT.rstrip(),
    "blank rows": "\n" + TEXT.replace("\n", "\n\n \t \n"),
    "spaces around fields": TEXT.replace("\t", " \t\xa0").replace("\n", " \n"),
    "decomposed accents": unicodedata.normalize("NFD", TEXT),
    "tab at the end": TEXT.replace("\n", "\t\n"),
    "CSV": table(PAIRS),
    "semicolons": table(PAIRS, delimiter=";"),
    "Excel's separator line": "sep=;\r\n" + table(PAIRS, delimiter=";"),
    "pipes": table(PAIRS, delimiter="|"),
    "everything quoted": table(PAIRS, quoting=csv.QUOTE_ALL),
    "a spreadsheet's TSV": table(PAIRS, delimiter="\t"),
    "a quoted tab and line break": table([("I like\ttea.", "Ich mag\nTee."), *PAIRS[1:]], delimiter="\t"),
    "header": table([("English", "German"), *PAIRS]),
    "header of phrases": table([("English words/sentences", "German words/sentences"), *PAIRS]),
    "header again": table([("src", "tgt"), *PAIRS[:2], ("src", "tgt"), *PAIRS[2:]]),
    "title": table([("My sentences",), (), ("source", "target"), *PAIRS]),
    "target first": table([("target", "source"), *(pair[::-1] for pair in PAIRS)]),
    "translation first": table([("translation", "English"), *(pair[::-1] for pair in PAIRS)]),
    "pandas": table([("", "en", "de"), *((row, *pair) for row, pair in enumerate(PAIRS))]),
    "notes": table([("en", "notes", "de"), *((source, "checked", target) for source, target in PAIRS)]),
}
LABELLED = {
    "no header": REVIEWS,
    "row numbers": [(row, *pair) for row, pair in enumerate(REVIEWS)],
    "label first": [pair[::-1] for pair in REVIEWS],
    "header": [("label", "id", "text"), *((label, row, text) for row, (text, label) in enumerate(REVIEWS))],
}


@pytest.mark.parametrize("text", SAME.values(), ids=SAME)
def test_the_way_a_file_was_saved_changes_nothing(read, text):
    assert read(text).pairs == PAIRS


@pytest.mark.parametrize("rows", LABELLED.values(), ids=LABELLED)
def test_the_labels_are_found_in_any_column(read, rows):
    assert read(table(rows), labelled=True).pairs == REVIEWS


def test_rows_after_those_that_settle_the_columns_are_read_and_checked_alike(read, monkeypatch):
    monkeypatch.setattr(reading, "FIRST_ROWS", 2)
    corpus = read(SAME["header again"] + "Alone\n", skip_bad_rows=True)
    assert corpus.pairs == PAIRS and "line 8: expected 2 cells" in corpus.notes[-1]


def test_a_row_has_the_line_that_it_starts_on(tmp_path):
    (tmp_path / "a.csv").write_bytes(b'\n"a\nb",c\rd\ne,f')
    assert list(table_rows(tmp_path, read_text(tmp_path / "a.csv"), None)) == [(2, ["a b", "c d"]), (4, ["e", "f"])]


def test_a_gzipped_file_is_read(tmp_path):
    (tmp_path / "pairs.tsv.gz").write_bytes(ZIPPED)
    assert read_pairs(tmp_path / "pairs.tsv.gz") == PAIRS


def test_a_quotation_over_two_rows_does_not_join_them(read):
    assert read('"Stop.\tHalt.\nNow."\tJetzt.\n').pairs == [('"Stop.', "Halt."), ('Now."', "Jetzt.")]


def test_the_languages_choose_the_columns_and_the_direction(read):
    text = "German,French,English\nder Hund,le chien,the dog\n"
    assert read(text, languages=("en", "de")).pairs == [("the dog", "der Hund")]
    by_name = read(text, languages=("en", "de"), columns=("french", "1"))
    assert (by_name.pairs, by_name.languages) == ([("le chien", "der Hund")], ("fr", "de"))


@pytest.mark.parametrize(
    ("text", "labelled", "message", "layout", "first"),
    [
        (table([("Frage", "Antwort"), *PAIRS]), False, "line 1.*--header", {"header": True}, PAIRS[0]),
        (table([("body", "stars"), *REVIEWS]), True, "line 1.*--header", {"header": True}, REVIEWS[0]),
        ("dog\tHund\nit\tes\ncat\tKatze\n", False, "line 2.*--no-header", {"header": False}, ("dog", "Hund")),
        ("Go.\tGeh.\tVa.\n", False, "columns 1, 2, 3.*--columns", {"columns": ("1", "2")}, ("Go.", "Geh.")),
        ("Well, go;Geh\n", False, "comma.*semicolon.*--separator", {"separator": "semicolon"}, ("Well, go", "Geh")),
    ],
)
def test_an_ambiguous_file_is_refused_with_the_flag_that_settles_it(read, text, labelled, message, layout, first):
    with pytest.raises(InputError, match=message):
        read(text, labelled=labelled)
    assert read(text, labelled=labelled, **layout).pairs[0] == first


def test_the_header_and_the_rows_above_it_are_reported(read):
    header, above = read(SAME["title"]).notes
    assert 'line 3 is the header: learning "target" from "source"' in header and above.endswith("left out: 1.")


def test_bad_rows_stop_the_reading_or_are_counted_by_the_line_that_they_start_on(read):
    text = 'en,de\n"One\ntwo",Eins zwei\n\nWell, no,Nein\nAlone\nEmpty,\nYes,Ja\n'
    with pytest.raises(InputError, match=r"(?s)Bad rows: 3.*line 5: .*found 3.*line 6: .*found 1.*line 7: column 2"):
        read(text)
    corpus = read(text, skip_bad_rows=True)
    assert corpus.pairs == [("One two", "Eins zwei"), ("Yes", "Ja")]
    assert re.findall(r"line (\d)", corpus.notes[-1]) == ["5", "6", "7"]


def test_an_unquoted_comma_is_noticed_when_the_last_column_is_empty(read):
    with pytest.raises(InputError, match="line 3: expected 3 cells, but found 4"):
        read("text,label,notes\nGood.,1,\nDull, slow.,0,\nBad.,0,seen twice\n", labelled=True)


def test_a_label_that_the_model_lacks_is_a_bad_row(read):
    text, known = "Good.\tYES\nHm.\tmaybe\nBad.\tno\n", {"labelled": True, "labels": ("no", "yes")}
    with pytest.raises(InputError, match="line 2: the model has no label 'maybe'"):
        read(text, **known)
    assert read(text, skip_bad_rows=True, **known).pairs == [("Good.", "YES"), ("Bad.", "no")]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("pairs.tsv", b"a\tb\n\nc,d\ne\tf\n", "line 3: expected 2 cells, but found 1"),
        ("pairs.tsv", b"a\tb\r\nc\td\te\r\n", "line 2: expected 2 cells, but found 3"),
        ("pairs.tsv", b"a\tb\nc\t \n", "line 2: column 2 is empty"),
        ("pairs.csv", b'a,b\n"c,d\ne,f\n', "line 2: .*quotation mark"),
        ("deu.txt", b"Geh.\tCC-BY 2.0 (France) Attribution: tatoeba.org\n", "only one column"),
        ("pairs.txt", b"One.\nTwo.\n", "only one column"),
        ("pairs.tsv", TEXT.encode("cp1252"), "line 2: .*UTF-8"),
        ("pairs.tsv", TEXT.encode("utf-16"), "line 1: .*UTF-8"),
        ("pairs.tsv", "a\tb".encode("utf-16-le"), "line 1: .*UTF-8"),
        ("pairs.tsv", b"", "no rows"),
        ("pairs.tsv", b"\n\t\n", "no rows"),
        ("pairs.csv", b"source,target\n", "no rows"),
        ("deu-eng.zip", b"PK", "archive. Unpack it"),
        ("aclImdb_v1.tar.gz", ZIPPED, "archive. Unpack it"),
        ("train.parquet", b"PAR1", "Save it as JSON Lines"),
        ("pairs.XLSX", b"PK", "CSV UTF-8"),
        ("pairs.tsv.gz", ZIPPED[:30], "truncated"),
        ("pairs.tsv.gz", ZIPPED[:10] + b"\xff" * 30, "not a gzip file"),
        ("pairs.tsv.gz", TEXT.encode(), "not a gzip file"),
    ],
    ids=lambda value: "" if isinstance(value, bytes) else value,
)
def test_a_bad_file_is_named_with_the_line_and_the_cause(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=f"{re.escape(str(tmp_path / name))}.*{message}"):
        read_corpus([tmp_path / name], FileLayout())


@pytest.mark.parametrize("name", ["missing.tsv", "."])
def test_a_path_that_is_no_file_is_named(tmp_path, name):
    with pytest.raises(InputError, match=f"{re.escape(str(tmp_path / name))} cannot be read"):
        read_pairs(tmp_path / name)


@pytest.mark.parametrize(
    ("header", "languages"),
    [
        ("Englisch;Deutsch", ("en", "de")),
        ("Англійська;Українська", ("en", "uk")),
        ("Английский язык;Немецкий язык", ("en", "de")),
        ("Речення;Переклад", ()),
        ("0;1", ()),
        ("Column1;Column2", ()),
    ],
)
def test_a_header_in_another_language_or_by_a_program_is_known_even_over_single_words(read, header, languages):
    corpus = read(f"{header}\ndog;Hund\ncat;Katze\n")
    assert (corpus.pairs, corpus.languages) == ([("dog", "Hund"), ("cat", "Katze")], languages)


@pytest.mark.parametrize(("rows", "labelled"), [(PAIRS, False), (REVIEWS, True)])
def test_pandas_row_and_column_numbers_are_no_example(read, rows, labelled):
    text = table([["My data"], ("", 0, 1), *((number, *row) for number, row in enumerate(rows))])
    assert read(text, labelled=labelled).pairs == read(text, labelled=labelled, columns=("2", "3")).pairs == rows


@pytest.mark.parametrize(
    "text", ["English;Swahili\ndog;mbwa\ncat;paka\n", "Meine Sätze;Their words\nGeh.;Go.\nLauf!;Run!\n"]
)
def test_a_first_row_that_is_unlike_the_others_is_asked_about(read, text):
    with pytest.raises(InputError, match="may be a header"):
        read(text)
