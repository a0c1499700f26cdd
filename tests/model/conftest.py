"""A listener that records, and PyTorch's own layers with our weights in them: the oracle."""

import pytest
import torch
from torch import nn

from attention_lab.model import DecoderLayer, Encoder, EncoderLayer, MultiHeadAttention, pad_batch
from attention_lab.runners.recording import Recorder


def under_torch_names(module):
    """Our parameters as PyTorch names and stacks them. They stay in the graph, so gradients reach ours."""
    if isinstance(module, MultiHeadAttention):
        projections = (module.w_q, module.w_k, module.w_v)
        return {
            "in_proj_weight": torch.cat([projection.weight for projection in projections]),
            "in_proj_bias": torch.cat([projection.bias for projection in projections]),
            "out_proj.weight": module.w_o.weight,
            "out_proj.bias": module.w_o.bias,
        }
    if isinstance(module, nn.Linear | nn.LayerNorm):
        return dict(module.named_parameters())
    if isinstance(module, EncoderLayer | DecoderLayer):
        parts = {"self_attn": module.self_attention, "norm1": module.after_self.norm}
        parts |= {"linear1": module.feed_forward.w_1, "linear2": module.feed_forward.w_2}
        if isinstance(module, EncoderLayer):
            parts |= {"norm2": module.after_feed.norm}
        else:
            parts |= {"multihead_attn": module.cross_attention, "norm2": module.after_cross.norm}
            parts |= {"norm3": module.after_feed.norm}
    else:
        parts = {f"layers.{index}": layer for index, layer in enumerate(module.layers)}
    return {f"{key}.{name}": value for key, part in parts.items() for name, value in under_torch_names(part).items()}


@pytest.fixture
def recorder():
    return Recorder()


@pytest.fixture
def oracle(tiny_translator):
    """Calls PyTorch's counterpart of one of our modules. In PyTorch's masks, True means blocked."""
    config = tiny_translator.config
    sizes = {"d_model": config.d_model, "nhead": config.n_heads, "dim_feedforward": config.d_ff}

    def call(ours, *args, **kwargs):
        if isinstance(ours, MultiHeadAttention):
            theirs = nn.MultiheadAttention(config.d_model, config.n_heads, batch_first=True)
        elif isinstance(ours, Encoder):
            layer = nn.TransformerEncoderLayer(**sizes, dropout=0.0, batch_first=True)
            theirs = nn.TransformerEncoder(layer, len(ours.layers), enable_nested_tensor=False)
        else:
            layer = nn.TransformerDecoderLayer(**sizes, dropout=0.0, batch_first=True)
            theirs = nn.TransformerDecoder(layer, len(ours.layers))
        return torch.func.functional_call(theirs, under_torch_names(ours), args, kwargs, strict=True)

    return call


@pytest.fixture
def assert_same_with_gradients():
    def check(ours, theirs, inputs):
        torch.testing.assert_close(ours, theirs, atol=1e-4, rtol=1e-4)
        # A plain sum would do little: a layer norm's outputs have nearly the same sum whatever goes in.
        direction = torch.randn_like(ours)
        ours, theirs = (torch.autograd.grad(output, inputs, direction) for output in (ours, theirs))
        torch.testing.assert_close(ours, theirs, atol=5e-4, rtol=1e-3)

    return check


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


@pytest.fixture
def source():
    return pad_batch([[2, 270, 280, 290, 300, 310, 3], [2, 275, 285, 3]])


@pytest.fixture
def target():
    return pad_batch([[2, 271, 281], [2, 276, 286, 296, 306]])
