import math
import sys

import pytest
import torch
from jaxtyping import TypeCheckError
from torch.testing import assert_close

from attention_lab.model import KeyValues, attention, listening, masked_softmax

EVERYWHERE = torch.tensor([True])


@pytest.mark.skipif(sys.version_info >= (3, 15), reason="jaxtyping's import hook does not work there")
def test_a_wrong_shape_is_caught_while_the_tests_run(tiny_translator):
    with pytest.raises(TypeCheckError, match="parameter 'v'"):
        attention(torch.ones(2, 3), torch.ones(4, 3), torch.ones(5, 3), EVERYWHERE)
    with pytest.raises(TypeCheckError, match="parameter 'source'"):
        tiny_translator.encode(torch.tensor([2, 5, 3]))


def test_attention_matches_a_sum_done_by_hand():
    # Divided by √4, the scores are ln 3 and 0, so the weights are 3/4 and 1/4.
    q = torch.tensor([[2.0, 0, 0, 0]])
    k = torch.tensor([[math.log(3), 0, 0, 0], [0, 5, 0, 0]])
    v = torch.tensor([[4.0, 0], [0, 8]])
    output, weights = attention(q, k, v)
    assert_close(weights, torch.tensor([[0.75, 0.25]]))
    assert_close(output, torch.tensor([[3.0, 2.0]]))


def test_a_blocked_key_gets_exactly_zero_however_low_the_other_scores_are():
    weights = masked_softmax(torch.tensor([-1e12, 1e12, -1e12]), torch.tensor([True, False, True]))
    assert weights.tolist() == [0.5, 0.0, 0.5]


def test_a_row_with_every_key_blocked_is_zeros_with_finite_gradients():
    q, k, v = (torch.randn(3, 4, requires_grad=True) for _ in range(3))
    output, weights = attention(q, k, v, torch.tensor([[True], [False], [True]]).expand(3, 3))
    assert not weights[1].any() and not output[1].any()
    assert_close(weights[[0, 2]], attention(q, k, v, EVERYWHERE)[1][[0, 2]])
    gradients = torch.autograd.grad(output.square().sum(), (q, k, v))
    assert all(gradient.isfinite().all() and gradient.any() for gradient in gradients)
    assert not gradients[0][1].any()


def test_a_nan_score_is_not_hidden():
    assert masked_softmax(torch.tensor([math.nan, 0.0]), EVERYWHERE).isnan().all()


@pytest.mark.parametrize("keys", [1, 4, 7])
def test_outputs_weights_and_gradients_match_pytorch(
    tiny_translator, oracle, recorder, assert_same_with_gradients, keys
):
    ours = tiny_translator.decoder.layers[0].cross_attention
    x, context = torch.randn(2, 4, 32, requires_grad=True), torch.randn(2, keys, 32, requires_grad=True)
    mask = torch.rand(2, 4, 4, keys) < 0.6
    mask[..., 0] = True
    with listening(recorder):
        output = ours(x, context, mask)
    expected, weights = oracle(ours, x, context, context, attn_mask=~mask.flatten(0, 1), average_attn_weights=False)
    assert_close(recorder.seen["", None, "weights"], weights)
    assert_same_with_gradients(output, expected, [x, context, *ours.parameters()])


def test_a_filled_cache_stands_in_for_the_context(tiny_translator):
    layer, cache = tiny_translator.decoder.layers[0].cross_attention, KeyValues()
    x, context = torch.randn(1, 2, 32), torch.randn(1, 5, 32)
    assert_close(layer(x, context, EVERYWHERE, cache), layer(x, None, EVERYWHERE, cache))


def test_with_no_mask_every_key_is_read(tiny_translator):
    layer, x = tiny_translator.encoder.layers[0].self_attention, torch.randn(2, 5, 32)
    assert_close(layer(x, x), layer(x, x, EVERYWHERE))
