"""Blocks that are handed their sublayers, and stacks that copy a block.

Parts: attention masked_attention MultiHeadAttention LayerNorm FeedForward EncoderBlock Encoder DecoderBlock Decoder
causal_mask
"""

from copy import deepcopy

import torch
from torch import nn


def copies(module, n):
    # bug stack_shared: «deepcopy(module)» → «module if isinstance(module, Reader | Writer) else deepcopy(module)»
    return nn.ModuleList(deepcopy(module) for _ in range(n))


def no_peeking(size):
    # bug causal_one_ahead: «diagonal=1» → «diagonal=2»
    # bug causal_hides_self: «diagonal=1» → «diagonal=0»
    return torch.triu(torch.ones(1, size, size), diagonal=1) == 0


def attention(query, key, value, mask=None, dropout=None):
    scores, m = query @ key.mT / key.size(-1) ** 0.5, 1 if mask is None else mask
    # bug mask_after_softmax: «.masked_fill(m == 0, -1e9)).softmax(-1)» → «).softmax(-1) * m»
    p = (scores if mask is None else scores.masked_fill(m == 0, -1e9)).softmax(-1)
    return (dropout(p) if dropout else p) @ value, p


class Standardise(nn.Module):
    def __init__(self, features, eps=1e-6):
        super().__init__()
        self.a, self.b, self.eps = nn.Parameter(torch.ones(features)), nn.Parameter(torch.zeros(features)), eps

    def forward(self, x):
        # bug norm_axis: «x.mean(-1, True)) / (x.std(-1,» → «x.mean(1, True)) / (x.std(1,»
        # bug norm_no_root: «x.std» → «x.var»
        # bug norm_no_weight: « + self.b» → «»
        return self.a * (x - x.mean(-1, True)) / (x.std(-1, keepdim=True) + self.eps) + self.b


class Around(nn.Module):
    def __init__(self, size, dropout):
        super().__init__()
        self.norm, self.dropout = Standardise(size), nn.Dropout(dropout)

    def forward(self, x, sublayer):
        # bug no_residual: «x +» → «»
        return x + self.dropout(sublayer(self.norm(x)))


class Heads(nn.Module):
    def __init__(self, h, d_model, dropout=0.1):
        super().__init__()
        self.h, self.linears, self.dropout = h, copies(nn.Linear(d_model, d_model), 4), nn.Dropout(dropout)

    def forward(self, query, key, value, mask=None):
        inputs = zip(self.linears, (query, key, value), strict=False)
        q, k, v = (linear(x).unflatten(-1, (self.h, -1)).transpose(1, 2) for linear, x in inputs)
        x, _ = attention(q, k, v, None if mask is None else mask.unsqueeze(1), self.dropout)
        return self.linears[3](x.transpose(1, 2).flatten(2))


class Pointwise(nn.Module):
    def __init__(self, d_model, d_ff, dropout=0.1):
        super().__init__()
        self.first, self.second = nn.Linear(d_model, d_ff), nn.Linear(d_ff, d_model)

    def forward(self, x):
        # bug relu_last: «relu())» → «relu()).relu()»
        return self.second(self.first(x).relu())


class Reader(nn.Module):
    def __init__(self, size, self_attn, feed_forward, dropout):
        super().__init__()
        self.attend, self.feed, self.around = self_attn, feed_forward, copies(Around(size, dropout), 2)
        self.size = size

    def forward(self, x, mask):
        # bug mask_ignored: «y, mask» → «y»
        return self.around[1](self.around[0](x, lambda y: self.attend(y, y, y, mask)), self.feed)


class Writer(nn.Module):
    def __init__(self, size, self_attn, src_attn, feed_forward, dropout):
        super().__init__()
        self.own, self.other, self.feed = self_attn, src_attn, feed_forward
        self.size, self.around = size, copies(Around(size, dropout), 3)

    def forward(self, x, memory, src_mask, tgt_mask):
        # bug source_mask_on_target: «tgt_mask» → «src_mask»
        # bug no_causal: «y, tgt_mask» → «y»
        x = self.around[0](x, lambda y: self.own(y, y, y, tgt_mask))
        # bug cross_causal: «src_mask» → «tgt_mask»
        # bug cross_from_target: «memory, memory» → «y, y»
        # bug cross_unmasked: «, src_mask» → «»
        # bug one_attention: «self.other» → «self.own»
        x = self.around[1](x, lambda y: self.other(y, memory, memory, src_mask))
        return self.around[2](x, self.feed)


class Readers(nn.Module):
    def __init__(self, layer, N):
        super().__init__()
        self.layers, self.norm = copies(layer, N), Standardise(layer.size)

    def forward(self, x, mask):
        for layer in self.layers:
            # bug mask_ignored: «x, mask» → «x, None»
            x = layer(x, mask)
        return self.norm(x)


class Writers(nn.Module):
    def __init__(self, features, layers):
        super().__init__()
        self.layers, self.norm = layers, Standardise(features)

    def forward(self, x, memory, src_mask, tgt_mask):
        y = x
        for layer in self.layers:
            # bug stack_not_chained: «layer(y» → «layer(x»
            y = layer(y, memory, src_mask, tgt_mask)
        return self.norm(y)
