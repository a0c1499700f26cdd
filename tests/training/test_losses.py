import pytest
import torch
from torch.nn.functional import cross_entropy
from torch.testing import assert_close

from attention_lab.model import PAD, pad_batch
from attention_lab.training.data.batches import Example
from attention_lab.training.learners.learner import Learner

TRANSLATIONS = [Example([2, 5, 6, 7, 3], [2, 8, 3]), Example([2, 9, 3], [2, 10, 10, 11, 3])]
REVIEWS = [Example([2, 5, 6, 3], probabilities=(0, 1)), Example([2, 9, 3], probabilities=(0.7, 0.3))]


def summed_loss(model, batch, smoothing):
    return Learner(model, None).summed_loss(batch, smoothing)


def assert_same_with_gradients(loss, expected, model):
    assert_close(loss, expected, atol=1e-4, rtol=1e-5)
    # Divided, as in training, so that the backward pass has to use the gradient that it is handed.
    ours, theirs = (torch.autograd.grad(value / 6, list(model.parameters())) for value in (loss, expected))
    assert_close(ours, theirs, atol=1e-4, rtol=1e-4)


@pytest.mark.parametrize("smoothing", [0.0, 0.1, 0.9])
def test_the_translation_loss_matches_pytorch(tiny_translator, smoothing, monkeypatch):
    monkeypatch.setattr("attention_lab.training.losses.ROWS_AT_ONCE", 4)
    source, target = pad_batch([e.source for e in TRANSLATIONS]), pad_batch([e.target for e in TRANSLATIONS])
    logits = tiny_translator(source, target[:, :-1])
    expected = cross_entropy(logits.mT, target[:, 1:], ignore_index=PAD, reduction="sum", label_smoothing=smoothing)
    assert_same_with_gradients(summed_loss(tiny_translator, TRANSLATIONS, smoothing), expected, tiny_translator)


@pytest.mark.parametrize("smoothing", [0.0, 0.1])
def test_the_classification_loss_takes_soft_labels(tiny_classifier, smoothing):
    log_p = tiny_classifier(pad_batch([e.source for e in REVIEWS])).log_softmax(dim=-1)
    labels = (1 - smoothing) * torch.tensor([e.probabilities for e in REVIEWS]) + smoothing / 2
    expected = -(labels * log_p).sum()
    assert_same_with_gradients(summed_loss(tiny_classifier, REVIEWS, smoothing), expected, tiny_classifier)


def test_padding_adds_no_loss(tiny_translator):
    alone = sum(summed_loss(tiny_translator, [example], 0.1) for example in TRANSLATIONS)
    assert_close(summed_loss(tiny_translator, TRANSLATIONS, 0.1), alone, atol=1e-4, rtol=1e-5)


def test_every_token_after_the_first_is_a_prediction_and_so_is_every_label():
    assert [example.predictions for example in TRANSLATIONS + REVIEWS] == [2, 4, 1, 1]
