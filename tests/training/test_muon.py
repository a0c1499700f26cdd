from concurrent.futures import ThreadPoolExecutor

import pytest
import torch
from torch.testing import assert_close

from attention_lab.training.muon import Muon, orthogonalise


def random(*shape, seed=0):
    return torch.randn(*shape, generator=torch.Generator().manual_seed(seed))


def after_steps(start, gradients, **settings):
    matrix = start.clone().requires_grad_()
    with ThreadPoolExecutor(1) as pool:
        optimiser = Muon([matrix], pool, **settings)
        for gradient in gradients:
            matrix.grad = gradient
            optimiser.step()
    return matrix.detach()


@pytest.mark.parametrize("scale", [1e-6, 1, 1e6])
@pytest.mark.parametrize("shape", [(16, 16), (16, 64)])
def test_singular_vectors_stay_and_singular_values_come_near_one(shape, scale):
    u, _, vh = torch.linalg.svd(random(*shape), full_matrices=False)
    matrix = u * torch.logspace(0, -1.5, 16) @ vh
    core = u.T @ orthogonalise(scale * matrix) @ vh.T
    assert_close(core, core.diag().diag(), atol=1e-3, rtol=0)
    assert core.diag().min() > 0.65 and core.diag().max() < 1.25


def test_a_zero_gradient_leaves_only_the_weight_decay():
    start = random(4, 6)
    assert_close(after_steps(start, [torch.zeros(4, 6)], lr=0.1, weight_decay=0.5), 0.95 * start)


@pytest.mark.parametrize("shape", [(16, 64), (64, 16)])
def test_a_step_goes_down_the_orthogonal_gradient_at_the_size_of_adamws(shape):
    gradient = random(*shape) * torch.logspace(0, -1, shape[1])
    moved = after_steps(torch.zeros(shape), [gradient], lr=0.01)
    u, _, vh = torch.linalg.svd(gradient, full_matrices=False)
    assert torch.cosine_similarity(moved.flatten(), -(u @ vh).flatten(), dim=0) > 0.97
    assert moved.square().mean().sqrt().item() == pytest.approx(0.2 * 0.01, rel=0.25)


def test_in_mixed_precision_a_step_is_nearly_the_same_and_the_weights_stay_float32():
    full, mixed = (after_steps(torch.zeros(64, 256), [random(64, 256)], mixed=each) for each in (False, True))
    assert mixed.dtype == torch.float32 and 0 < (mixed - full).norm() / full.norm() < 0.05


def test_momentum_looks_ahead():
    first, second, start = random(4, 9, seed=1), random(4, 9, seed=2), torch.zeros(4, 9)
    moved = after_steps(start, [first, second], lr=1, momentum=0.5) - after_steps(start, [first], lr=1, momentum=0.5)
    # The velocity is first / 4 + second / 2, and the step goes halfway from it to the second gradient.
    assert_close(moved, -0.2 * 3 * orthogonalise(first / 8 + 3 * second / 4), atol=1e-4, rtol=0)
