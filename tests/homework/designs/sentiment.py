"""A classifier with attention written inside its block.

Parts: EncoderBlock Encoder positional_encoding
"""

import numpy as np
import torch
from torch import nn


def table(n, d):
    # bug exponent_by_column: «2 * (j // 2)» → «j»
    angles = np.array([[p / 10000 ** (2 * (j // 2) / d) for j in range(d)] for p in range(n)])
    angles[:, ::2], angles[:, 1::2] = np.sin(angles[:, ::2]), np.cos(angles[:, 1::2])
    return angles


class Block(nn.Module):
    def __init__(self, dim, heads):
        super().__init__()
        # bug batch_order: «, batch_first=True» → «»
        self.attention = nn.MultiheadAttention(dim, heads, batch_first=True)
        self.mlp = nn.Sequential(nn.Linear(dim, 2 * dim), nn.SiLU(), nn.Linear(2 * dim, dim))
        self.before, self.between = nn.LayerNorm(dim), nn.LayerNorm(dim)

    def forward(self, x, padding=None):
        y = self.before(x)
        x = x + self.attention(y, y, y, key_padding_mask=padding, need_weights=False)[0]
        return x + self.mlp(self.between(x))


class Reviews(nn.Module):
    def __init__(self, vocab_size, dim, heads, depth):
        super().__init__()
        self.words, self.blocks = nn.Embedding(vocab_size, dim), nn.ModuleList(Block(dim, heads) for _ in range(depth))

    def forward(self, ids):
        x = self.words(ids)
        x = x + torch.tensor(table(*x.shape[1:])).float()
        # bug stack_first_only: «self.blocks» → «self.blocks[:-1]»
        for block in self.blocks:
            x = block(x)
        return x.mean(1)
