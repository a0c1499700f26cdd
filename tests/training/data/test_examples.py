import pytest

from attention_lab.model import BOS, EOS, InputError
from attention_lab.training.data.examples import fit
from attention_lab.training.learners.learner import Learner

LONG = "The cat chased the dog. " * 40


@pytest.fixture
def translating(tiny_translator, tiny_tokenizer):
    return Learner(tiny_translator, tiny_tokenizer)


def test_a_translator_leaves_out_and_counts_pairs_with_either_side_too_long(translating):
    fitted = fit(translating, [(LONG, "Tee"), ("tea", "Tee"), ("tea", LONG)])
    assert (fitted.pairs, len(fitted.examples)) == ([("tea", "Tee")], 1) and fitted.over_long.endswith("tokens: 2.")


def test_a_text_of_exactly_the_limit_is_kept(translating):
    pair = ("I like tea.", "Tee")
    translating.max_length = len(translating.encode(pair[0]))
    assert fit(translating, [pair]).pairs == [pair]
    translating.max_length -= 1
    with pytest.raises(InputError, match=f"limit of {translating.max_length} tokens"):
        fit(translating, [pair])


def test_a_classifier_keeps_the_start_of_a_long_text(tiny_classifier, tiny_tokenizer):
    fitted = fit(Learner(tiny_classifier, tiny_tokenizer), [(LONG, "Positive"), ("tea", "negative")])
    assert fitted.over_long.endswith("tokens: 1.") and [label for _, label in fitted.pairs] == ["positive", "negative"]
    assert fitted.examples[0].source == [BOS, *tiny_tokenizer.encode(LONG)[1:127], EOS]
    assert [example.probabilities for example in fitted.examples] == [[0, 1], [1, 0]]
