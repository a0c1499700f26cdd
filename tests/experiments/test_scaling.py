import pytest
import torch

from attention_lab.experiments.scaling import scaling_curve, softmax_gradient


def test_the_gradient_is_the_size_of_autograds_jacobian():
    scores = torch.tensor([[0.3, -1, 2, 0], [9, 0, 0, -4]], dtype=torch.float64)
    jacobians = [torch.autograd.functional.jacobian(lambda row: row.softmax(dim=0), row) for row in scores]
    torch.testing.assert_close(softmax_gradient(scores.softmax(dim=1)), torch.stack([j.norm() for j in jacobians]))


def test_without_scaling_scores_spread_as_the_root_of_d_k_and_softmax_saturates():
    points = scaling_curve(scaled=False, sizes=(4, 64, 1024))
    assert [point.spread for point in points] == pytest.approx([2, 8, 32], rel=0.05)
    assert points[0].peak < 0.5 < 0.99 < points[2].peak
    assert 0 < points[2].gradient < points[0].gradient / 100


def test_with_scaling_d_k_makes_no_difference():
    small, large = scaling_curve(scaled=True, sizes=(16, 1024))
    assert (small.spread, large.spread) == pytest.approx((1, 1), rel=0.05)
    assert (small.peak, small.gradient) == pytest.approx((large.peak, large.gradient), rel=0.1)
