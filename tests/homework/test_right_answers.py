"""The checker accepts two ways of writing each answer, and PyTorch's own layers agree that they are right."""

import math
from itertools import product
from types import SimpleNamespace

import pytest
import torch
from torch import nn
from torch.testing import assert_close

from attention_lab.homework.parts import positions
from attention_lab.model import Config

CONFIG = Config(vocab_size=8, d_model=16, n_heads=2, d_ff=24)
REAL = torch.tensor([[True] * 6, [True] * 4 + [False] * 2])
both_ways = pytest.mark.parametrize("way", ["first", "second"])


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


def copy_attention(ours, theirs):
    layers = (ours.w_q, ours.w_k, ours.w_v)
    theirs.in_proj_weight.data = torch.cat([layer.weight for layer in layers])
    if ours.w_q.bias is not None:
        theirs.in_proj_bias.data = torch.cat([layer.bias for layer in layers])
    theirs.out_proj = ours.w_o


def copy_block(ours, theirs, norms):
    copy_attention(ours.self_attention, theirs.self_attn)
    theirs.linear1, theirs.linear2 = ours.feed_forward.w_1, ours.feed_forward.w_2
    for number in range(1, norms + 1):
        norm = getattr(ours, f"norm_{number}")
        norm.weight.data, norm.bias.data = torch.randn(2, CONFIG.d_model)
        getattr(theirs, f"norm{number}").load_state_dict(norm.state_dict())


@pytest.mark.parametrize(("number", "way"), [*product(range(1, 7), ["first", "second"]), (7, "first"), (8, "first")])
def test_a_right_answer_passes_every_part_that_needs_no_training(findings, number, way):
    left = {part: each.keys for part, each in findings(number, way=way).items() if each.keys}
    assert left == ({"trained": ("untrained",)} if number > 6 else {})


@both_ways
def test_the_encoding_is_the_papers(answer, way):
    table = torch.as_tensor(answer(1, way).positional_encoding(9, 8))
    assert table[7, 2:4].tolist() == pytest.approx([math.sin(0.7), math.cos(0.7)], abs=1e-6)


@both_ways
def test_attention_is_torchs(answer, way):
    q, k, v, mask = torch.randn(2, 3, 5, 4), torch.randn(2, 3, 6, 4), torch.randn(2, 3, 6, 7), REAL[:, None, None]
    assert_close(answer(2, way).attention(q, k, v, mask)[0], nn.functional.scaled_dot_product_attention(q, k, v, mask))


@both_ways
def test_multi_head_attention_is_torchs(answer, way):
    ours, theirs = answer(3, way).MultiHeadAttention(16, 2), nn.MultiheadAttention(16, 2, batch_first=True)
    copy_attention(ours, theirs)
    x, context = torch.randn(2, 5, 16), torch.randn(2, 6, 16)
    assert_close(ours(x, context, REAL[:, None].expand(2, 5, 6)), theirs(x, context, context, ~REAL)[0])


@both_ways
def test_the_target_mask_is_torchs_causal_mask_without_the_padding(answer, way):
    earlier = nn.Transformer.generate_square_subsequent_mask(6) == 0
    assert torch.equal(answer(4, way).target_mask(5 * REAL)[:, 0], earlier & REAL[:, None])


@both_ways
def test_the_encoder_block_is_torchs(answer, way):
    ours = answer(5, way).EncoderBlock(CONFIG).eval()
    theirs = nn.TransformerEncoderLayer(16, 2, 24, 0.0, layer_norm_eps=ours.norm_1.eps, batch_first=True)
    copy_block(ours, theirs, norms=2)
    x = torch.randn(2, 6, 16)
    assert_close(ours(x, REAL[:, None, None]), theirs(x, src_key_padding_mask=~REAL))


@both_ways
def test_the_decoder_block_is_torchs(answer, way):
    ours, theirs = answer(6, way).DecoderBlock(CONFIG), nn.TransformerDecoderLayer(16, 2, 24, 0.0, batch_first=True)
    copy_block(ours, theirs, norms=3)
    copy_attention(ours.cross_attention, theirs.multihead_attn)
    x, memory, later = torch.randn(2, 5, 16), torch.randn(2, 6, 16), nn.Transformer.generate_square_subsequent_mask(5)
    assert_close(ours(x, memory, REAL[:, None, None]), theirs(x, memory, later, memory_key_padding_mask=~REAL))


def test_a_figure_with_matplotlibs_methods_is_read():
    def plot(encoding):
        image = SimpleNamespace(get_array=encoding.numpy)
        axes = SimpleNamespace(images=[image], collections=[], get_xlabel=lambda: "position", get_ylabel=lambda: "i")
        return SimpleNamespace(get_axes=lambda: [axes])

    with pytest.raises(positions.Mistake, match="titles are swapped"):
        positions.check_plot(SimpleNamespace(definition=plot, strict=True))
