"""The length on the first axis, and two masks where True blocks.

Parts: MultiHeadAttention
"""

import torch
from torch import nn


class Mha(nn.Module):
    def __init__(self, hidden_size, num_attention_heads, attention_dropout=0.0, kdim=None):
        super().__init__()
        self.h = num_attention_heads
        self.q, self.k, self.v, self.o = (nn.Linear(hidden_size, hidden_size) for _ in range(4))

    def forward(self, query, key, value, key_padding_mask=None, attn_mask=None):
        n, b, d = query.shape
        # bug batch_mixed: «view(len(x), b * self.h, -1).transpose(0, 1)» → «view(b * self.h, len(x), -1)»
        q, k, v = (x.view(len(x), b * self.h, -1).transpose(0, 1) for x in (self.q(query), self.k(key), self.v(value)))
        scores = torch.bmm(q, k.mT) / (d / self.h) ** 0.5
        if attn_mask is not None:
            # bug mask_ignored: «masked_fill_» → «masked_fill»
            scores.masked_fill_(attn_mask, -torch.inf)
        if key_padding_mask is not None:
            # bug mask_tiled: «repeat_interleave(self.h, 0)» → «repeat(self.h, 1)»
            scores = scores.masked_fill(key_padding_mask.repeat_interleave(self.h, 0)[:, None], -torch.inf)
        return self.o(torch.bmm(scores.softmax(-1), v).transpose(0, 1).reshape(n, b, d))
