import math

import pytest
from numpy.testing import assert_allclose

from attention_lab.experiments.by_hand import work_by_hand

Q = [[1, 0, 0, 0], [0, 2, 0, 0], [0, 0, 0, 0]]
K = [[0, 1, 0, 0], [2, 0, 0, 0], [0, 0, 1, 0]]
V = [[3, 0], [0, 3], [3, 3]]
E = math.e


@pytest.mark.parametrize(
    ("causal", "powers"), [(False, [[1, E, 1], [E, 1, 1], [1, 1, 1]]), (True, [[1, 0, 0], [E, 1, 0], [1, 1, 1]])]
)
def test_the_working_is_what_a_pencil_gives(causal, powers):
    worked = work_by_hand(Q, K, V, causal)
    assert (worked.dots, worked.divisor) == ([[0, 2, 0], [2, 0, 0], [0, 0, 0]], 2)
    assert worked.scores == [[0, 1, 0], [1, 0, 0], [0, 0, 0]]
    assert worked.mask == [[power > 0 for power in row] for row in powers]
    weights = [[power / sum(row) for power in row] for row in powers]
    assert_allclose(worked.weights, weights)
    assert_allclose(worked.output, [[3 * (a + c), 3 * (b + c)] for a, b, c in weights])
