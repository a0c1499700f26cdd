from contextvars import copy_context

import numpy as np
import pytest
import torch

from attention_lab.training.dropout import BatchDropout, batch_generator


def dropped(module, x):
    context = copy_context()
    context.run(batch_generator.set, np.random.default_rng(0))
    return context.run(module, x)


@pytest.mark.parametrize("share", [0.1, 0.9])
def test_it_zeroes_that_share_and_scales_the_rest_as_pytorch_does(share):
    x = torch.ones(400, 500, requires_grad=True)
    ours, theirs = dropped(BatchDropout(share), x), torch.nn.Dropout(share)(x)
    torch.testing.assert_close(ours.unique(), theirs.unique())
    assert (ours == 0).float().mean().item() == pytest.approx(share, abs=0.003)
    assert torch.equal(torch.autograd.grad(ours.sum(), x)[0], ours)


def test_it_does_nothing_outside_training():
    assert torch.equal(dropped(BatchDropout(0.5).eval(), x := torch.randn(9, 9)), x)
