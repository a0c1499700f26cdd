"""Small projections after the split, values first, and a decoder block around an encoder block.

Parts: MultiHeadAttention EncoderBlock DecoderBlock
"""

import torch
from torch import nn


class SelfAttention(nn.Module):
    def __init__(self, embed_size, heads):
        super().__init__()
        self.heads, self.size = heads, embed_size // heads
        self.v, self.k, self.q = (nn.Linear(self.size, self.size, bias=False) for _ in range(3))
        self.out = nn.Linear(embed_size, embed_size)

    def forward(self, values, keys, query, mask):
        v, k, q = (f(x.unflatten(-1, (self.heads, -1))) for f, x in ((self.v, values), (self.k, keys), (self.q, query)))
        energy = torch.einsum("nqhd,nkhd->nhqk", q, k).masked_fill(mask == 0, -1e20)
        # bug scale_d_model: «self.size**» → «(self.size * self.heads) **»
        # bug softmax_axis: «dim=3» → «dim=1»
        weights = torch.softmax(energy / self.size**0.5, dim=3)
        return self.out(torch.einsum("nhqk,nkhd->nqhd", weights, v).flatten(2))


class Shared(nn.Module):
    def __init__(self, embed_size, heads, forward_expansion):
        super().__init__()
        inner = forward_expansion * embed_size
        self.attention, self.n1, self.n2 = (
            SelfAttention(embed_size, heads),
            nn.LayerNorm(embed_size),
            nn.LayerNorm(embed_size),
        )
        self.feed = nn.Sequential(nn.Linear(embed_size, inner), nn.ReLU(), nn.Linear(inner, embed_size))

    def forward(self, value, key, query, mask):
        x = self.n1(self.attention(value, key, query, mask) + query)
        return self.n2(self.feed(x) + x)


class Decoding(nn.Module):
    def __init__(self, embed_size, heads, forward_expansion, device):
        super().__init__()
        self.attention, self.norm = SelfAttention(embed_size, heads), nn.LayerNorm(embed_size)
        self.rest = Shared(embed_size, heads, forward_expansion)

    def forward(self, x, value, key, src_mask, trg_mask):
        # bug no_residual_attention: « + x» → «»
        query = self.norm(self.attention(x, x, x, trg_mask) + x)
        # bug cross_causal: «src_mask» → «trg_mask»
        return self.rest(value, key, query, src_mask)
