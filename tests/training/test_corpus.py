import gzip
import re

import pytest

from attention_lab.model import InputError
from attention_lab.training.corpus import read_pairs

PAIRS = [
    ("I like tea.", "Ich mag Tee."),
    ('"Run," she said.', "„Lauf“, sagte sie."),
    ("2020", "Grüße"),
    ('"No."', '"Nein."'),
]
TEXT = "".join(f"{source}\t{target}\n" for source, target in PAIRS)
ZIPPED = gzip.compress(TEXT.encode(), mtime=0)
SAME = {
    "plain": TEXT,
    "byte order mark": "\ufeff" + TEXT,
    "files joined, each with a mark": "\ufeff" + TEXT.replace("\n", "\n\ufeff"),
    "Windows": TEXT.replace("\n", "\r\n"),
    "old Mac": TEXT.replace("\n", "\r"),
    "no last newline": TEXT.rstrip(),
    "blank rows": "\n" + TEXT.replace("\n", "\n\n \t \n"),
    "spaces around fields": TEXT.replace("\t", " \t\xa0").replace("\n", " \n"),
}


@pytest.mark.parametrize("name", ["pairs.tsv", "pairs.tsv.gz"])
@pytest.mark.parametrize("text", SAME.values(), ids=SAME)
def test_the_way_a_file_was_saved_changes_nothing(tmp_path, name, text):
    (tmp_path / name).write_bytes(gzip.compress(text.encode()) if name.endswith(".gz") else text.encode())
    assert read_pairs(tmp_path / name) == PAIRS


def test_a_unicode_separator_stays_inside_its_sentence(tmp_path):
    (tmp_path / "pairs.tsv").write_bytes("so\x85 good\u2028really\tpositive\n".encode())
    assert read_pairs(tmp_path / "pairs.tsv") == [("so\x85 good\u2028really", "positive")]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("pairs.tsv", b"a\tb\n\nc,d\n", "line 3: expected 2 fields.*found 1"),
        ("pairs.tsv", b"a\tb\r\nc\td\te\r\n", "line 2: expected 2 fields.*found 3"),
        ("pairs.tsv", b"a\tb\nc\t \n", "line 2: field 2 is empty"),
        ("pairs.tsv", b"\tb\n", "line 1: field 1 is empty"),
        ("pairs.tsv", TEXT.encode("cp1252"), "line 2: .*UTF-8"),
        ("pairs.tsv", TEXT.encode("utf-16"), "line 1: .*UTF-8"),
        ("pairs.tsv", TEXT.encode("utf-16-le"), "line 1: .*UTF-8"),
        ("pairs.tsv", ZIPPED, "line 1: .*UTF-8"),
        ("pairs.tsv", b'"a"\t"b"\n"c"\t"d"\n', "every field in quotes"),
        ("pairs.tsv", b'a\tb\n"Say ""no""."\td\n', "line 2: .*doubled quotes"),
        ("pairs.tsv", b"", "no rows"),
        ("pairs.tsv", b"\n\t\n", "no rows"),
        ("pairs.tsv.gz", b"", "no rows"),
        ("pairs.tsv.gz", ZIPPED[:30], "truncated"),
        ("pairs.tsv.gz", ZIPPED[:-1], "truncated"),
        ("pairs.tsv.gz", ZIPPED[:10] + b"\xff" * 30, "not a gzip file"),
        ("pairs.tsv.gz", TEXT.encode(), "not a gzip file"),
    ],
    ids=lambda value: "" if isinstance(value, bytes) else value,
)
def test_a_bad_file_is_named_with_the_line_and_the_cause(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=f"{re.escape(str(tmp_path / name))}.*{message}"):
        read_pairs(tmp_path / name)


@pytest.mark.parametrize("name", ["missing.tsv", "."])
def test_a_path_that_is_no_file_is_named(tmp_path, name):
    with pytest.raises(InputError, match=f"{re.escape(str(tmp_path / name))} cannot be read"):
        read_pairs(tmp_path / name)
