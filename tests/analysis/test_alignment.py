import numpy as np
import pytest

from attention_lab import InputError, word_alignment

SOURCE, TARGET = "<s> red car </s>", "<s> Auto rot </s>"
# Rows read <s>, Auto and rot. Most weight rests on </s>, which is no word.
PREDICTS = 0.3 * np.eye(4)[[2, 1, 3]] + 0.7 * np.eye(4)[[3] * 3]
READS = PREDICTS[[2, 0, 1]]
RIGHT = [("Auto", "car"), ("rot", "red")]


def test_a_word_gets_the_row_that_reads_it_or_the_one_before(made_run):
    run = made_run(SOURCE, TARGET, cross=[[READS], [PREDICTS]])
    assert word_alignment(run, 0, "read").pairs == word_alignment(run, 1, "predicted").pairs == RIGHT
    assert word_alignment(run, 1, "read").pairs == [("Auto", "red")]


def test_heads_are_averaged(made_run):
    alignment = word_alignment(made_run(SOURCE, TARGET, cross=[[READS, PREDICTS]]))
    np.testing.assert_allclose(alignment.weights, [[0.15, 0.15], [0.15, 0]])


@pytest.mark.parametrize(("layers", "default"), [(6, 2), (3, 0), (1, 0)])
def test_the_default_is_the_papers_third_layer_of_six(made_run, layers, default):
    assert word_alignment(made_run(SOURCE, TARGET, cross=[[READS]] * layers)).layer == default


@pytest.mark.parametrize(
    ("options", "message"), [({"layer": -1}, "0 to 0"), ({"layer": 0.5}, "whole"), ({"rows": "x"}, "read, predicted")]
)
def test_a_choice_that_does_not_exist_is_refused(made_run, options, message):
    with pytest.raises(InputError, match=message):
        word_alignment(made_run(SOURCE, TARGET, cross=[[READS]]), **options)
