import torch
from torch.testing import assert_close

from attention_lab.model import AddAndNorm, Config, FeedForward


def test_the_norm_comes_after_the_sum():
    block = AddAndNorm(Config(vocab_size=10, d_model=4, n_heads=1), "attention")
    # The two add up to [1, 0, 0, 0].
    output = block(torch.tensor([[[3.0, 1, 0, -2]]]), torch.tensor([[[-2.0, -1, 0, 2]]]))
    assert_close(output[0, 0], torch.tensor([1.732, -0.577, -0.577, -0.577]), atol=1e-3, rtol=0)


def test_dropout_spares_the_residual():
    block = AddAndNorm(Config(vocab_size=10, d_model=16, dropout=0.5), "attention")
    x, nothing = torch.randn(1, 3, 16), torch.zeros(1, 3, 16)
    assert_close(block(x, nothing), block.norm(x))
    assert not torch.allclose(block(nothing, x), block.norm(x))


def test_the_feed_forward_matches_a_sum_done_by_hand():
    layer = FeedForward(Config(vocab_size=10, d_model=2, n_heads=1, d_ff=2))
    values = {"w_1.weight": [[1, 1], [1, -1]], "w_1.bias": [1, 0], "w_2.weight": [[2, 9], [-1, 9]], "w_2.bias": [0, 1]}
    layer.load_state_dict({name: torch.tensor(value) for name, value in values.items()})
    # The hidden layer is max(0, [4, -1]).
    assert layer(torch.tensor([[[1.0, 2.0]]])).tolist() == [[[8, -3]]]
