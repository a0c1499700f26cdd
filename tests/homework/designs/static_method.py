"""Attention as a static method, a mask from lengths, and 1 for blocked.

Parts: attention masked_attention MultiHeadAttention padding_mask positional_encoding
"""

import torch
from torch import nn


def from_lengths(lengths, max_len):
    return (torch.arange(max_len) >= lengths[:, None]).float()[:, None, None]


def halves(positions, dim):
    # bug exponent_floored: «2) /» → «2) //»
    angle = positions[:, None] / 10000 ** (torch.arange(0, dim, 2) / dim)
    return torch.cat([angle.sin(), angle.cos()], -1)


class Block(nn.Module):
    def __init__(self, d_model: int, h: int, dropout: float):
        super().__init__()
        self.h, self.dropout = h, nn.Dropout(dropout)
        self.q, self.k, self.v, self.o = (nn.Linear(d_model, d_model, bias=False) for _ in range(4))

    @staticmethod
    def weigh(query, key, value, mask, dropout):
        scores = query @ key.mT / query.shape[-1] ** 0.5
        if mask is not None:
            # bug mask_zero_score: «scores + mask * -1e9» → «scores * (1 - mask)»
            scores = scores + mask * -1e9
        return dropout(scores.softmax(-1)) @ value

    def forward(self, q, k, v, mask):
        # bug heads_not_split: «self.h» → «1»
        q, k, v = (x.unflatten(-1, (self.h, -1)).transpose(1, 2) for x in (self.q(q), self.k(k), self.v(v)))
        return self.o(Block.weigh(q, k, v, mask, self.dropout).transpose(1, 2).flatten(2))
