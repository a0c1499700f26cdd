"""Exercise 6: the decoder (sections 3.1 and 3.2.3, and the right of figure 1).

A block has three sublayers, each wrapped as LayerNorm(x + Sublayer(x)):

1. Self-attention over the translation so far, in which no position sees a later one.
2. Cross attention, in which the translation asks and the encoder's output, `memory`, answers.
3. The feed-forward network.

You need no earlier exercise. These parts are finished, and dropout is left out:

    MultiHeadAttention(config)       called with (x, context, mask): queries from x, keys and values from context
    FeedForward(config)              called with (x)
    nn.LayerNorm(config.d_model)     called with (x)
    causal_mask(length, device)      [query, key], True where a query may look

    attention-lab check ex6_decoder.py
"""

import torch  # noqa: F401
from jaxtyping import Bool, Float
from torch import Tensor, nn

from attention_lab.model import Config, FeedForward, MultiHeadAttention, causal_mask  # noqa: F401


class DecoderBlock(nn.Module):
    def __init__(self, config: Config) -> None:
        """Make `self.self_attention`, `self.cross_attention` and `self.feed_forward`.

        Their norms are `self.norm_1`, `self.norm_2` and `self.norm_3`, in that order.
        """
        super().__init__()
        raise NotImplementedError

    def forward(
        self,
        x: Float[Tensor, "batch target d_model"],
        memory: Float[Tensor, "batch source d_model"],
        source_mask: Bool[Tensor, "batch 1 1 source"],
    ) -> Float[Tensor, "batch target d_model"]:
        """`source_mask` is False at the source's padding. The mask for self-attention is yours to make.

        A translation need not be as long as its source.
        """
        raise NotImplementedError


class Decoder(nn.Module):
    def __init__(self, config: Config) -> None:
        """Make `self.layers`: `config.decoder_layers` blocks, each with weights of its own that training can find."""
        super().__init__()
        raise NotImplementedError

    def forward(
        self,
        x: Float[Tensor, "batch target d_model"],
        memory: Float[Tensor, "batch source d_model"],
        source_mask: Bool[Tensor, "batch 1 1 source"],
    ) -> Float[Tensor, "batch target d_model"]:
        """Each block reads the output of the one before it, and all of them read the same memory."""
        raise NotImplementedError


# Questions
# 1. Change the last token of x, and then the last real token of memory. Which rows of the output change each time?
# 2. A translation is written one token at a time. Which keys and values could be kept from step to step?
