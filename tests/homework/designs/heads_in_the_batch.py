"""Heads folded into the batch axis, with each sentence's length for a mask.

Parts: MultiHeadAttention
"""

import torch
from torch import nn


class Folded(nn.Module):
    def __init__(self, key_size, query_size, value_size, num_hiddens, num_heads, dropout, bias=False):
        super().__init__()
        self.h, self.o = num_heads, nn.Linear(num_hiddens, num_hiddens, bias)
        self.q, self.k, self.v = (nn.Linear(size, num_hiddens, bias) for size in (query_size, key_size, value_size))

    def fold(self, x):
        # bug split_no_transpose: «.transpose(1, 2).flatten(0, 1)» → «.reshape(len(x) * self.h, x.size(1), -1)»
        return x.unflatten(-1, (self.h, -1)).transpose(1, 2).flatten(0, 1)

    def forward(self, queries, keys, values, valid_lens):
        q, k, v = self.fold(self.q(queries)), self.fold(self.k(keys)), self.fold(self.v(values))
        # bug mask_tiled: «repeat_interleave» → «repeat»
        beyond = torch.arange(k.size(1)) >= valid_lens.repeat_interleave(self.h)[:, None, None]
        weights = (q @ k.mT / q.size(-1) ** 0.5).masked_fill(beyond, -1e6).softmax(-1)
        return self.o((weights @ v).unflatten(0, (-1, self.h)).transpose(1, 2).flatten(2))
