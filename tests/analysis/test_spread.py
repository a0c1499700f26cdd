import numpy as np
from numpy.testing import assert_allclose

from attention_lab import attention_distance, entropy
from attention_lab.analysis.spread import clearest_head

EVEN, SELF, MIRROR, FIRST = np.full((4, 4), 0.25), np.eye(4), np.eye(4)[::-1], np.eye(4)[[0] * 4]
HALF_BLIND = [[0.5, 0, 0.5, 0], [0] * 4, [0] * 4, [0, 0.5, 0, 0.5]]


def test_entropy_is_in_bits_and_leaves_out_blind_rows(made_run):
    attention = made_run("a b c d", encoder=[[EVEN, SELF], [HALF_BLIND, 0 * EVEN]]).attention["encoder"]
    assert_allclose(entropy(attention), [[2, 0], [1, 0]])


def test_distance_is_in_positions_and_leaves_out_blind_rows(made_run):
    attention = made_run("a b c d", encoder=[[EVEN, SELF, MIRROR], [HALF_BLIND, 0 * EVEN, FIRST]]).attention["encoder"]
    assert_allclose(attention_distance(attention), [[20 / 16, 0, 2], [1, 0, 1.5]])


def test_the_clearest_head_has_sharp_rows_that_differ(made_run):
    assert clearest_head(made_run("a b c d", encoder=[[FIRST, EVEN], [MIRROR, FIRST]]), "encoder") == (1, 0)
    assert clearest_head(made_run("a b c d", encoder=[[SELF, EVEN], [MIRROR, FIRST]]), "encoder") == (1, 0)


def test_cross_attention_opens_in_the_last_layer(made_run):
    run = made_run("a b c d", "<s> w x y z", cross=[[MIRROR, EVEN], [EVEN, (SELF + EVEN) / 2]])
    assert clearest_head(run, "cross") == (1, 1)
