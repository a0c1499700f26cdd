import numpy as np

from attention_lab import alignment_accuracy
from attention_lab.experiments import aligning


def test_accuracy_is_the_share_of_known_pairs_that_each_choice_finds(tiny_translating, made_run, monkeypatch):
    run = made_run("<s> red car </s>", "<s> Auto rot </s>", cross=[[np.eye(4)[[1, 2, 1]]], [np.eye(4)[[2, 2, 2]]]])
    monkeypatch.setattr(aligning, "survey_runs", lambda model: [(run, [("car", "Auto"), ("red", "rot")])])
    expected = {(0, "read"): 1, (0, "predicted"): 0, (1, "read"): 0.5, (1, "predicted"): 0.5}
    assert alignment_accuracy(tiny_translating) == expected


def test_a_classifier_has_none(tiny_classifying):
    assert alignment_accuracy(tiny_classifying) == {}
