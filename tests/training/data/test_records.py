import json

import pytest

from attention_lab.model import InputError
from attention_lab.training.data import corpus, records

PAIRS = [("I like tea.", "Ich mag Tee."), ('"Run," she said.', "„Lauf“, sagte sie."), ("Greetings", "Grüße")]
RECORDS = [{"en": english, "de": german} for english, german in PAIRS]


def lines(records, **options):
    return "".join(json.dumps(record, **options) + "\n" for record in records)


SAME = {
    "flat": lines(RECORDS),
    "Hugging Face": lines({"id": str(n), "translation": record} for n, record in enumerate(RECORDS)),
    "not escaped, on Windows": "\ufeff" + lines(RECORDS, ensure_ascii=False).replace("\n", "\r\n\r\n"),
    "keys in another order and case": lines([RECORDS[0], *({"DE": de, "En": en} for en, de in PAIRS[1:])]),
    "answer first": lines({"target": {"text": de}, "source": {"text": en}, "tags": ["a"]} for en, de in PAIRS),
    "a list": json.dumps(RECORDS),
    "an indented list": json.dumps(RECORDS, indent=2),
    "indented objects": lines(RECORDS, indent=2),
    "escaped spaces and accents": lines(RECORDS).replace("I like", "I\\n\\u0000like").replace("\\u00fc", "u\\u0308"),
}


@pytest.mark.parametrize("text", SAME.values(), ids=SAME)
def test_the_way_json_was_written_changes_nothing(read, text, monkeypatch):
    monkeypatch.setattr(corpus, "FIRST_ROWS", 2)
    monkeypatch.setattr(records, "FIRST_ROWS", 2)
    assert read(text).pairs == PAIRS


def test_the_languages_or_the_columns_choose_the_keys(read):
    text = lines([{"translation": {"cs": "pes", "de": "Hund", "en": "dog"}}])
    assert read(text, languages=("en", "cs")).pairs == read(text, columns=("EN", "1")).pairs == [("dog", "pes")]
    assert read(lines(RECORDS)).languages == ("en", "de")


@pytest.mark.parametrize(
    ("fields", "label"),
    [({"label": 0}, "0"), ({"label": True}, "true"), ({"label": 1, "label_text": "joy", "idx": 7}, "joy")],
)
def test_a_label_may_be_a_number_and_its_name_is_preferred(read, fields, label):
    assert read(lines([{**fields, "text": "Good."}]), labelled=True).pairs == [("Good.", label)]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('{"en": "Go", "de": ', "is not valid JSON"),
        ('["Go", "Geh"]', "is not a JSON object"),
        ('{"en": "Go", "de": null}', 'has no text or number under "de"'),
        ('{"en": NaN, "de": "Geh"}', 'has no text or number under "en"'),
        ('{"en": "Go", "de": ["Geh", "Lauf"]}', 'has no text or number under "de"'),
        ('{"en": "\\ud83d", "de": "Geh"}', "has half of an escaped character"),
    ],
)
def test_a_bad_record_is_named_by_its_line_and_can_be_skipped(read, line, message):
    text = f"{lines(RECORDS[:1])}\n{line}\n{lines(RECORDS[1:])}"
    with pytest.raises(InputError, match=f"line 3 {message}"):
        read(text)
    assert read(text, skip_bad_rows=True).pairs == PAIRS


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (json.dumps(RECORDS)[:-1], "truncated"),
        (json.dumps(RECORDS, indent=2)[:70], "line 7 is not valid JSON"),
        (json.dumps([*RECORDS[:2], {"en": "Go"}], indent=2), "line 10 has no text"),
        (json.dumps({"data": RECORDS}), "an object of its own"),
        ("[]", "no rows"),
        ("", "no rows"),
    ],
)
def test_a_json_file_that_cannot_be_used_gets_its_cause(read, text, message):
    with pytest.raises(InputError, match=message):
        read(files={"pairs.json": text})
