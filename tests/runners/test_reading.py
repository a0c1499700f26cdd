import pytest

from attention_lab import InputError
from attention_lab.runners.reading import has_foreign_script, read_sentence


@pytest.mark.parametrize("text", ["", "   ", "\u200b", "\n\t", "\ufeff\u200d"])
def test_a_box_that_looks_empty_gets_a_prompt(tiny_tokenizer, text):
    with pytest.raises(InputError, match="Type a sentence"):
        read_sentence(text, tiny_tokenizer, 128)


def test_too_long_a_text_is_refused_with_the_count_and_the_limit(tiny_classifying):
    text = "very " * 600 + "good"
    with pytest.raises(InputError, match=f"{len(tiny_classifying.tokenizer.encode(text))} tokens.* 128"):
        tiny_classifying.run(text)
    with pytest.raises(InputError, match=r"100,000 characters.* 128"):
        tiny_classifying.run("very " * 20_000)


def test_the_limit_counts_special_tokens(tiny_tokenizer):
    assert len(read_sentence("tea tea", tiny_tokenizer, 4)) == 4
    with pytest.raises(InputError, match="4 tokens"):
        read_sentence("tea tea", tiny_tokenizer, 3)


@pytest.mark.parametrize(("text", "message"), [(None, "must be text"), (b"tea", "bytes"), ("tea \ud83d", "Unicode")])
def test_what_is_not_text_is_refused(tiny_tokenizer, text, message):
    with pytest.raises(InputError, match=message):
        read_sentence(text, tiny_tokenizer, 128)


def test_a_trailing_newline_changes_nothing(tiny_tokenizer):
    assert read_sentence("the cat\r\n", tiny_tokenizer, 128) == read_sentence("the cat", tiny_tokenizer, 128)


def test_a_typed_special_token_is_only_text(tiny_tokenizer):
    sentence = read_sentence("<s> </s> <pad>", tiny_tokenizer, 128)
    assert [piece.special for piece in sentence.pieces] == [True, *[False] * (len(sentence) - 2), True]


def test_another_script_runs_with_a_notice_and_readable_labels(tiny_classifying):
    run = tiny_classifying.run("Кіт женеться за собакою")
    assert "English only" in run.notices["english_only"]
    assert run.source.labels[2:4] == ["К 1/2", "К 2/2"]
    assert not any("0x" in label for label in run.source.labels)


@pytest.mark.parametrize("text", ["unbelievably Grüße 🙂", "2020 1 7", "the value of π is small"])
def test_accents_numbers_and_one_symbol_are_not_another_script(text):
    assert not has_foreign_script(text)
