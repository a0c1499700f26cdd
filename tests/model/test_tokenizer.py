import pytest
from hypothesis import given
from hypothesis import strategies as st

from attention_lab.model import BOS, EOS, PAD, InputError, Tokenizer, pad_batch

TEXTS = ["the cat saw the dog", "2020 1 7", "unbelievably Grüße 🙂", "Кіт женеться за собакою", "a <s> </s> %{z}"]


@pytest.mark.parametrize("text", TEXTS)
def test_any_text_comes_back_as_it_was_typed(tiny_tokenizer, text):
    assert tiny_tokenizer.decode(tiny_tokenizer.encode(text)) == text


@pytest.mark.parametrize("text", [*TEXTS, "I don’t like it…", "ﬁne  ½"])
def test_offsets_count_characters_and_cover_the_text_once(tiny_tokenizer, text):
    assert "".join(text[token.start : token.end] for token in tiny_tokenizer.read(text)) == text


def test_a_piece_points_at_its_own_letters_after_an_emoji(tiny_tokenizer):
    text = "🙂 the cat saw the dog"
    for token in tiny_tokenizer.read(text):
        if token.start >= 1 and not token.special:
            assert text[token.start : token.end] == token.piece.replace("▁", " ")


@given(st.text(max_size=30))
def test_reading_gives_the_encoded_ids_in_the_order_of_the_text(tiny_tokenizer, text):
    tokens = tiny_tokenizer.read(text)
    assert [token.id for token in tokens] == tiny_tokenizer.encode(text)
    edges = [0, *(edge for token in tokens for edge in (token.start, token.end)), len(text)]
    assert edges == sorted(edges)


@given(st.lists(st.integers(0, 300), max_size=20))
def test_whatever_a_model_writes_has_offsets_that_cover_its_text(tiny_tokenizer, ids):
    text, tokens = tiny_tokenizer.write(ids)
    assert text == tiny_tokenizer.decode(ids)
    assert [token.id for token in tokens] == ids
    assert "".join(text[token.start : token.end] for token in tokens) == text


def test_typing_a_special_token_does_not_make_one(tiny_tokenizer):
    first, *middle, last = tiny_tokenizer.read("<s> <pad> </s>")
    assert (first.id, last.id) == (BOS, EOS)
    assert first.special and last.special and not any(token.special for token in middle)


@pytest.mark.parametrize("text", ["", "   ", "\u200b", "\n"])
def test_blank_text_has_no_pieces(tiny_tokenizer, text):
    assert tiny_tokenizer.encode(text) == [BOS, EOS]


@pytest.mark.parametrize(("typed", "plain"), [("I don’t", "I don't"), ("„tea“", '"tea"'), (" tea\n", "tea")])
def test_curly_quotes_and_outer_space_change_no_id(tiny_tokenizer, typed, plain):
    assert tiny_tokenizer.encode(typed) == tiny_tokenizer.encode(plain)


@pytest.mark.parametrize("method", ["encode", "read"])
def test_half_an_emoji_gets_a_message(tiny_tokenizer, method):
    with pytest.raises(InputError, match="Character 5"):
        getattr(tiny_tokenizer, method)("tea \ud83d")


def test_a_tokenizer_is_rebuilt_from_its_bytes(tiny_tokenizer):
    assert Tokenizer(tiny_tokenizer.to_bytes()).read("I like tea") == tiny_tokenizer.read("I like tea")


def test_short_rows_are_padded_at_the_end():
    assert pad_batch([[5], [6, 7, 8]]).tolist() == [[5, PAD, PAD], [6, 7, 8]]
