from attention_lab.training.bundled.varied_english import (
    debates,
    dictionary_examples,
    richest,
    speeches,
    split_sentences,
)


def test_a_title_does_not_end_a_sentence():
    assert split_sentences(["Mr. Smith came home. Was he late? No."]) == ["Mr. Smith came home.", "Was he late?", "No."]


def test_only_whole_sentences_are_taken_from_the_dictionary(tmp_path):
    glosses = {"noun": '"a big dog"; "she has a café"', "verb": '"the dog barks"', "adj": '"the red door"'}
    for part, gloss in (glosses | {"adv": '"Go away!"'}).items():
        (tmp_path / f"data.{part}").write_text(f"001 word | a meaning; {gloss}\n", "latin-1")
    assert list(dictionary_examples(tmp_path)) == ["She has a café.", "The dog barks.", "Go away!"]


def test_speeches_start_in_1961(tmp_path):
    (tmp_path / "1960-A.txt").write_text("This one is old.")
    (tmp_path / "1961-B.txt").write_text("We meet today. We go on.\n")
    assert speeches(tmp_path) == ["We meet today.", "We go on."]


def test_debates_are_rejoined_and_respelled_or_left_out(tmp_path):
    rows = [
        ("Ich weiß , daß es groß ist .", "I know that it is large ."),
        ("Das ist die Ansicht des Rates .", "That is the Council ' s view ."),
        ("Das ist ein guter Beschluß .", "That is a good decision ."),
        ("( Beifall von der linken Seite )", "( Applause from the left side )"),
        ("Ja .", "I agree with all of that ."),
    ]
    (tmp_path / "alignment-de-en.txt").write_text("".join(f"{de}\n{en}\n0-0\n" for de, en in rows), "latin-1")
    assert debates(tmp_path) == [
        ("I know that it is large.", "Ich weiß, dass es groß ist."),
        ("That is the Council's view.", "Das ist die Ansicht des Rates."),
    ]


def test_the_richest_sentences_bring_words_that_are_not_known_or_chosen_yet():
    known, near, other = (
        "Dogs eat old bones.",
        ["Banks raise interest rates.", "Banks raise interest fees."],
        "We sing new songs.",
    )
    chosen = richest([[known, *near, other, "Too short.", "A list (of sorts) here."]], [known] * 50, count=10)
    assert chosen[1:4:2] == [other, known] and sorted(chosen[::2]) == sorted(near)
    assert richest([[known, other]], [known], count=1) == [other]
