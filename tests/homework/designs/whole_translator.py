"""A whole model that makes its masks in methods, where True blocks.

Parts: positional_encoding MultiHeadAttention padding_mask causal_mask target_mask FeedForward EncoderBlock Encoder
DecoderBlock Decoder
"""

import math

import torch
from torch import nn


class Clock(nn.Module):
    def __init__(self, d_model, max_len=5000):
        super().__init__()
        # bug angle_multiplied: «-math» → «math»
        # bug exponent_halved: «arange(0, d_model, 2)» → «arange(d_model // 2)»
        speed = torch.exp(torch.arange(0, d_model, 2) * -math.log(1e4) / d_model)
        angle = torch.arange(max_len)[:, None] * speed
        # bug sin_cos_swapped: «angle.sin(), angle.cos()» → «angle.cos(), angle.sin()»
        self.register_buffer("table", torch.stack([angle.sin(), angle.cos()], -1).flatten(1))

    def forward(self, x):
        # bug positions_on_batch: «x.size(1)]» → «x.size(0), None]»
        return x + self.table[: x.size(1)]


class Look(nn.Module):
    def __init__(self, d_model, num_heads):
        super().__init__()
        self.h, self.d_k = num_heads, d_model // num_heads
        self.q, self.kv, self.o = (
            nn.Linear(d_model, d_model),
            nn.Linear(d_model, 2 * d_model),
            nn.Linear(d_model, d_model),
        )

    def forward(self, x, source=None, hidden=None):
        # bug context_ignored: «x if source is None else source» → «x»
        k, v = self.kv(x if source is None else source).chunk(2, -1)
        # bug equal_lengths: «-1, self.h» → «x.size(1), self.h»
        q, k, v = (each.reshape(len(x), -1, self.h, self.d_k).transpose(1, 2) for each in (self.q(x), k, v))
        scores = q @ k.mT / math.sqrt(self.d_k)
        # bug mask_disagrees: «(hidden,» → «(~hidden,»
        scores = scores if hidden is None else scores.masked_fill(hidden, -torch.inf)
        return self.o((scores.softmax(-1) @ v).transpose(1, 2).flatten(2))


class Convolutions(nn.Module):
    def __init__(self, d_model, d_ff):
        super().__init__()
        self.net = nn.Sequential(nn.Conv1d(d_model, d_ff, 1), nn.ReLU(), nn.Conv1d(d_ff, d_model, 1))

    def forward(self, x):
        return self.net(x.mT).mT


class Lower(nn.Module):
    def __init__(self, d_model, num_heads, d_ff):
        super().__init__()
        self.look, self.feed = Look(d_model, num_heads), Convolutions(d_model, d_ff)
        self.norms = nn.ModuleList(nn.LayerNorm(d_model) for _ in range(2))

    def forward(self, x, mask):
        # bug norm_before_sum: «self.norms[0](x +» → «x + self.norms[0](»
        x = self.norms[0](x + self.look(x, hidden=mask))
        return self.norms[1](x + self.feed(x))


class Upper(nn.Module):
    def __init__(self, d_model, num_heads, d_ff):
        super().__init__()
        self.own, self.cross = Look(d_model, num_heads), Look(d_model, num_heads)
        self.feed, self.norms = Convolutions(d_model, d_ff), nn.ModuleList(nn.LayerNorm(d_model) for _ in range(3))

    def forward(self, x, enc_out, tgt_mask, src_mask):
        x = self.norms[0](x + self.own(x, hidden=tgt_mask))
        # bug no_residual_cross: «x +» → «»
        # bug cross_sides_swapped: «x, enc_out» → «enc_out, x»
        x = self.norms[1](x + self.cross(x, enc_out, src_mask))
        # bug one_norm: «[2]» → «[1]»
        return self.norms[2](x + self.feed(x))


class Seq2Seq(nn.Module):
    def __init__(self, src_vocab, tgt_vocab, d_model=512, num_heads=8, num_layers=6, d_ff=2048, pad_idx=0):
        super().__init__()
        self.source, self.target = nn.Embedding(src_vocab, d_model), nn.Embedding(tgt_vocab, d_model)
        self.clock, self.words, self.pad_idx = Clock(d_model), nn.Linear(d_model, tgt_vocab), pad_idx
        self.lower = nn.ModuleList(Lower(d_model, num_heads, d_ff) for _ in range(num_layers))
        # bug plain_list: «nn.ModuleList» → «list»
        self.upper = nn.ModuleList(Upper(d_model, num_heads, d_ff) for _ in range(num_layers))

    def blanks(self, ids):
        # bug mask_disagrees: «==» → «!=»
        # bug mask_on_queries: «None, None, :» → «None, :, None»
        return (ids == self.pad_idx)[:, None, None, :]

    def blanks_or_future(self, ids):
        # bug causal_one_ahead: «triu(1)» → «triu(2)»
        # bug masks_or: « | » → « & »
        return self.blanks(ids) | torch.ones(ids.size(1), ids.size(1)).triu(1).bool()

    def forward(self, src, tgt):
        memory, y = self.clock(self.source(src)), self.clock(self.target(tgt))
        for layer in self.lower:
            memory = layer(memory, self.blanks(src))
        for layer in self.upper:
            # bug no_causal: «self.blanks_or_future» → «self.blanks»
            # bug stack_unused: «y, memory» → «y, self.source(src)»
            y = layer(y, memory, self.blanks_or_future(tgt), self.blanks(src))
        return self.words(y)
