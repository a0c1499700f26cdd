import math
import random
import sys
from types import SimpleNamespace

import pytest
import torch

from attention_lab.training.bundled.distilbert_teacher import SOFTENING, negated, positive_shares, sentences_to_label


@pytest.mark.parametrize(
    ("sentence", "forms"),
    [
        ("This is good and it is long.", {"This is not good and it is long.", "This isn't good and it is long."}),
        ("I love what it is about.", {"I do not love what it is about.", "I don't love what it is about."}),
        ("It isn't good.", {None}),
        ("Nothing is good.", {None}),
        ("Who is good?", {None}),
        ("Good as it is.", {None}),
    ],
)
def test_only_a_plain_statement_is_negated_and_only_once(sentence, forms):
    assert {negated(sentence, random.Random(seed)) for seed in range(20)} == forms


def test_reviews_are_split_into_short_sentences_that_come_once_beside_their_negations():
    reviews = ["The plot was\tdull. Ask Mr. Smith! Awful.", "word " * 31, "The plot was dull."]
    chosen = sentences_to_label(reviews, iter(["Tom runs."]))
    plain = [sentence for sentence in chosen if "not" not in sentence and "n't" not in sentence]
    assert sorted(plain) == ["Ask Mr. Smith!", "The plot was dull.", "Tom runs."]
    assert len(chosen) > len(plain)
    assert chosen == sentences_to_label(reviews[::-1], ["Tom runs."])


class LengthTeacher(torch.nn.Module):
    """Its logit for POSITIVE, which comes first, is a tenth of the sentence's length."""

    config = SimpleNamespace(label2id={"POSITIVE": 0})
    device = torch.device("cpu")

    def forward(self, input_ids):
        return SimpleNamespace(logits=torch.tensor([[len(ids) / 10, 0] for ids in input_ids]))


def test_each_sentence_gets_its_own_softened_share_across_batches(monkeypatch):
    def offering(thing):
        return SimpleNamespace(from_pretrained=lambda *_, **__: thing)

    library = SimpleNamespace(
        AutoTokenizer=offering(lambda texts, **_: {"input_ids": texts}),
        AutoModelForSequenceClassification=offering(LengthTeacher()),
    )
    monkeypatch.setitem(sys.modules, "transformers", library)
    lengths = random.Random(0).sample(range(1, 71), 70)
    expected = [1 / (1 + math.exp(-length / 10 / SOFTENING)) for length in lengths]
    assert positive_shares(["x" * length for length in lengths]) == pytest.approx(expected)
