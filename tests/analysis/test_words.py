import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from attention_lab import by_word
from attention_lab.analysis.words import Group, merge, merge_mask, words_of
from attention_lab.runners.reading import read_sentence
from attention_lab.runs.sentence import Piece, Sentence

MARKUP = 'a <b>big</b> & <br> <a href="/x">dog</a> %{z} <extra>'


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("the cat saw the dog", "the cat saw the dog"),
        ("2020 1 7", "2020 1 7"),
        (MARKUP, MARKUP),
        ("I don’t like it…", "I don’t like it …"),
        ("unbelievably Grüße 🙂", "unbelievably Grüße 🙂"),
        ("Кіт женеться за собакою", "Кіт женеться за собакою"),
        ("Tea, 3.5 cups?!", "Tea , 3.5 cups ?!"),
        ("我喜欢喝茶。你呢？", "我 喜 欢 喝 茶 。 你 呢 ？"),
        ("私はteaが「好き」 cat", "私 は tea が 「 好 き 」 cat"),
        ("ดื่มชา", "ดื่ ม ช า"),
        ("나는 차를 마신다.", "나는 차를 마신다 ."),
        ("هل تحب الشاي؟", "هل تحب الشاي ؟"),
        ("ﬁne  ½\u00a0tea\u200bcat", "ﬁne ½ tea cat"),
        ("cat\u200e dog\ufeff tea", "cat dog tea"),
        ("a \x01 cats \u200f 🙂", "a cats 🙂"),
    ],
)
def test_words_are_as_typed_and_rows_still_sum_to_1(tiny_classifying, text, words):
    weights, queries, keys = by_word(tiny_classifying.run(text).attention["encoder"])
    assert queries == keys == ["<s>", *words.split(), "</s>"]
    assert_allclose(weights.sum(axis=-1), 1, atol=1e-5)


@given(
    st.lists(st.sampled_from(["cats", "dog", "Grüße", "🙂", "don’t", "Кіт", "7"]), min_size=1, max_size=5),
    st.sampled_from([" ", "  ", "\n", "\u200b", "\u00a0", " \u200e ", "\ufeff "]),
)
def test_a_word_has_the_pieces_that_it_has_alone(tiny_tokenizer, words, gap):
    typed = read_sentence(gap.join(words), tiny_tokenizer, 128)
    for sentence in (typed, Sentence.of(*tiny_tokenizer.write(typed.ids))):
        found = [[sentence.ids[index] for index in word.pieces] for word in words_of(sentence)[1:-1]]
        assert found == [tiny_tokenizer.encode(word)[1:-1] for word in words]


@given(st.data())
def test_every_piece_that_a_model_could_write_is_in_exactly_one_word(tiny_tokenizer, data):
    ids = data.draw(st.lists(st.integers(0, len(tiny_tokenizer) - 1), min_size=1, max_size=12))
    words = words_of(Sentence.of(*tiny_tokenizer.write(ids)))
    assert [index for word in words for index in word.pieces] == list(range(len(ids)))
    assert all(word.label for word in words)


@pytest.mark.parametrize(
    ("spans", "words"),
    [
        ([(0, 1), (1, 3), (3, 4), (4, 5)], ["我", "喜欢", "茶", "。"]),
        ([(0, 1), (0, 1), (1, 2), (1, 3), (2, 3), (3, 4), (4, 5)], ["我", "喜欢", "茶", "。"]),
    ],
    ids=["a token of two characters", "bytes, and a token with some of two characters"],
)
def test_without_spaces_no_token_is_cut_and_no_character_is_shown_twice(spans, words):
    sentence = Sentence("我喜欢茶。", tuple(Piece(9, "?", *span, special=False) for span in spans))
    assert [word.label for word in words_of(sentence)] == words


GROUPS = [Group("a", (0,), False), Group("bc", (1, 2), False)]


def test_keys_are_summed_and_queries_averaged():
    weights = np.array([[0.2, 0.3, 0.5], [1, 0, 0], [0.4, 0.4, 0.2]], dtype=np.float32)
    assert_allclose(merge(weights, GROUPS, GROUPS), [[0.2, 0.8], [0.7, 0.3]], atol=1e-6)


def test_a_word_is_blocked_only_if_all_its_pieces_are():
    assert merge_mask(np.eye(3, dtype=bool), GROUPS, GROUPS).tolist() == [[True, False], [False, True]]


def test_the_mark_that_ends_a_message_stands_apart_from_its_word():
    spans = [(0, 5, False), (5, 9, False), (9, 10, False), (10, 20, True), (20, 22, False), (22, 23, False)]
    text = "Which key?<|im_end|>No."
    pieces = tuple(Piece(0, text[start:end].strip(), start, end, special) for start, end, special in spans)
    assert [word.label for word in words_of(Sentence(text, pieces))] == ["Which", "key", "?", "<|im_end|>", "No", "."]
