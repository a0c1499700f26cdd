"""Exercise 5: the encoder (sections 3.1 and 3.3, and the left of figure 1).

A block has two sublayers. Self-attention moves information between tokens, and a feed-forward network works on
each token alone. The paper wraps each one in the same way:

    LayerNorm(x + Sublayer(x))

The sum is the residual connection: it lets a sublayer add to a token's vector without having to rebuild it.
Dropout is left out here.

`config` has `d_model`, `d_ff`, `n_heads` and `encoder_layers`. Use the finished attention that is imported below:
make it with `MultiHeadAttention(config)`, and call it with `(x, context, mask)`. Queries come from `x`, keys and
values from `context`, and it returns one tensor.

    attention-lab check ex5_encoder.py
"""

import torch
from jaxtyping import Bool, Float
from torch import Tensor, nn

from attention_lab.model import Config, MultiHeadAttention  # noqa: F401


class LayerNorm(nn.Module):
    """weight · (x - mean) / √(variance + eps) + bias (Ba et al. 2016)."""

    def __init__(self, d_model: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.ones(d_model))
        self.bias = nn.Parameter(torch.zeros(d_model))
        self.eps = 1e-5

    def forward(self, x: Float[Tensor, "batch length d_model"]) -> Float[Tensor, "batch length d_model"]:
        """Each token has its own mean and variance. The variance divides by n, not by n - 1."""
        raise NotImplementedError


class FeedForward(nn.Module):
    """FFN(x) = max(0, x W_1 + b_1) W_2 + b_2 (equation 2)."""

    def __init__(self, config: Config) -> None:
        """Make two `nn.Linear` layers, `self.w_1` and `self.w_2`. Between them a token has d_ff numbers."""
        super().__init__()
        raise NotImplementedError

    def forward(self, x: Float[Tensor, "batch length d_model"]) -> Float[Tensor, "batch length d_model"]:
        raise NotImplementedError


class EncoderBlock(nn.Module):
    def __init__(self, config: Config) -> None:
        """Make `self.self_attention` with `self.norm_1`, and `self.feed_forward` with `self.norm_2`.

        If you are stuck above, `nn.LayerNorm` and `attention_lab.model.FeedForward` will do.
        """
        super().__init__()
        raise NotImplementedError

    def forward(
        self, x: Float[Tensor, "batch length d_model"], mask: Bool[Tensor, "batch 1 1 length"]
    ) -> Float[Tensor, "batch length d_model"]:
        """`mask` is False at padding, and already has the shape that attention wants."""
        raise NotImplementedError


class Encoder(nn.Module):
    def __init__(self, config: Config) -> None:
        """Make `self.layers`: `config.encoder_layers` blocks, each with weights of its own.

        An optimiser trains only what `self.parameters()` finds. Print how many that is.
        """
        super().__init__()
        raise NotImplementedError

    def forward(
        self, x: Float[Tensor, "batch length d_model"], mask: Bool[Tensor, "batch 1 1 length"]
    ) -> Float[Tensor, "batch length d_model"]:
        """Each block reads the output of the one before it."""
        raise NotImplementedError


# Questions
# 1. With d_ff = 4 × d_model, what share of a block's parameters is in the feed-forward network?
# 2. Many later models use x + Sublayer(LayerNorm(x)). What lies on the path from the last block back to the first
#    in each design, and why might that matter in a deep stack?
