import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose

from attention_lab import Head, InputError, Intervention, norm_weighted, rollout
from attention_lab.analysis.flow import layer_mean, written_values

RIGHT, SWAP, SELF = [[0, 1], [0, 1]], [[0, 1], [1, 0]], [[1, 0], [0, 1]]


def test_rollout_puts_the_later_layer_on_the_left(made_run):
    assert_allclose(rollout(made_run("a b", encoder=[[RIGHT], [SWAP]])), [[[0.5, 0.5], [0, 1]], [[0.25, 0.75]] * 2])


def test_in_rollout_a_blind_row_keeps_its_own_token(made_run):
    assert_allclose(rollout(made_run("a b", encoder=[[[[0, 0], [1, 0]]]])), [[[1, 0], [0.5, 0.5]]])


def test_in_rollout_a_head_that_is_off_passes_nothing_on(made_run):
    run = made_run("a b", encoder=[[SWAP, RIGHT]], off=[Head("encoder", 0, 1)])
    assert_allclose(rollout(run), [[[2 / 3, 1 / 3], [1 / 3, 2 / 3]]], atol=1e-6)


@pytest.mark.parametrize(("off", "mean"), [([], [[0.5] * 2] * 2), ([0], SELF), ([0, 1], [[0.5] * 2] * 2)])
def test_a_layers_mean_is_of_the_heads_that_are_on(made_run, off, mean):
    attention = made_run("a b", encoder=[[SWAP, SELF]], off=[Head("encoder", 0, h) for h in off]).attention["encoder"]
    assert_allclose(layer_mean(attention.weights, attention), [mean])


@pytest.mark.parametrize("kind", ["encoder", "decoder", "cross"])
def test_the_norm_weighted_vectors_sum_to_the_sublayers_output(tiny_translating, kind):
    run = tiny_translating.run("I like tea.", Intervention(heads_off=[Head(kind, 1, 2)]), details=True)
    attention = run.attention[kind]
    vectors = attention.weights[..., None] * written_values(attention)[:, :, None]
    for layer in range(2):
        total = vectors[layer].sum(axis=(0, 2)) + attention.details.bias[layer]
        assert_allclose(total, run.tensors[kind, layer, "attended"][0], atol=1e-4)
    assert_allclose(norm_weighted(attention), np.linalg.norm(vectors, axis=-1), atol=1e-5)


def test_a_cells_norm_is_what_w_o_makes_of_that_value_alone(tiny_classifying):
    run = tiny_classifying.run("I like tea", details=True)
    attention, concat = run.attention["encoder"], torch.zeros(32)
    concat[16:24] = torch.tensor(run.tensors["encoder", 1, "V"][0, 5, 16:24] * attention.weights[1, 2, 3, 5])
    written = tiny_classifying.model.encoder.layers[1].self_attention.w_o.weight @ concat
    assert norm_weighted(attention)[1, 2, 3, 5] == pytest.approx(written.norm().item(), rel=1e-4)


def test_norms_without_details_say_how_to_get_them(tiny_classifying):
    with pytest.raises(InputError, match="details=True"):
        norm_weighted(tiny_classifying.run("tea").attention["encoder"])
