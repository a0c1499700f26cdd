import re
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from attention_lab.model import InputError
from attention_lab.training.data.parallel import first_shifted_line

TEXT = "Tea.\tTee.\nGo.\tGeh.\n"


def sentences(count, seed=0):
    """A translation is about as long as its source."""
    rng = Random(seed)
    lengths = [rng.randint(15, 120) for _ in range(count)]
    return ["e" * length for length in lengths], ["d" * int(length * rng.uniform(0.9, 1.4)) for length in lengths]


def test_parallel_files_go_together_line_by_line(read):
    sides = '\ufeffen\r\n"So\x85good\u2028now,\r\n\r\nYes.\r\n\r\n', "de\nSo gut,\n\nJa."
    assert read(*sides, header=True).pairs == [('"So good now,', "So gut,"), ("Yes.", "Ja.")]
    assert read(*sides).pairs[0] == ("en", "de")


@pytest.mark.parametrize(
    ("texts", "message"),
    [
        (("1\n2\n3\n", "1\n2\n"), "a has 3 lines and .*b has 2"),
        (("1\n2\n3\n", "1\n\n3\n"), "b, line 2 is empty"),
        (("1\n", ""), "b has no rows"),
        ((TEXT, TEXT), "look like tables"),
        (("1", "2", "3"), "not 3 files"),
    ],
)
def test_files_that_are_not_parallel_are_refused(read, texts, message):
    with pytest.raises(InputError, match=message):
        read(*texts)


@pytest.mark.parametrize("stray", ["\r", "\r\r", "\x0b", "\x0c", "\x1c", "\x85", "\u2028", "\u2029"])
@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_a_stray_line_break_inside_a_sentence_shifts_nothing(read, stray, ending):
    def side(word, broken):
        return "".join(f"{word}{stray if n == broken else ' '}{n}{ending}" for n in range(30))

    assert read(side("one", 3), side("eins", 27)).pairs == [(f"one {n}", f"eins {n}") for n in range(30)]


@pytest.mark.parametrize(
    "names", [("t.de", "t.en"), ("v7.de-en.de", "v7.de-en.en"), ("German.txt", "English.txt"), ("t.deu.txt", "t.eng")]
)
def test_the_files_names_give_the_languages_and_those_asked_for_give_the_direction(read, names):
    files = dict(zip(names, ("Tee", "tea"), strict=True))
    as_given, asked = read(files=files), read(files=files, languages=("en", "de"))
    assert (as_given.pairs, as_given.languages) == ([("Tee", "tea")], ("de", "en"))
    assert (asked.pairs, asked.languages) == ([("tea", "Tee")], ("en", "de"))


def test_two_csv_files_of_equal_length_are_not_paired_row_by_row(read):
    with pytest.raises(InputError, match="look like tables"):
        read(files=dict.fromkeys(("train.csv", "test.csv"), TEXT.replace("\t", ",")))


@pytest.mark.parametrize("lost", [1, 3])
def test_files_of_equal_length_that_fall_out_of_step_are_refused_with_the_line(read, lost):
    sources, targets = sentences(300)
    assert read("\n".join(sources), "\n".join(targets)).notes == []
    del sources[100 : 100 + lost], targets[200 : 200 + lost]
    with pytest.raises(InputError, match="--in-step") as refusal:
        read("\n".join(sources), "\n".join(targets))
    assert len(read("\n".join(sources), "\n".join(targets), in_step=True).pairs) == 300 - lost
    assert 95 <= int(re.search(r"out of step at about line (\d+)", str(refusal.value))[1]) <= 110


@given(st.integers(0, 1000), st.integers(1, 2000))
def test_files_that_are_in_step_pass(seed, count):
    assert first_shifted_line(*sentences(count, seed)) is None
