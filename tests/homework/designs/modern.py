"""RMSNorm, a gated network, and keys shared between heads.

Parts: LayerNorm MultiHeadAttention FeedForward EncoderBlock
"""

import torch
from torch import nn


class Rms(nn.Module):
    def __init__(self, dim, eps=1e-6):
        super().__init__()
        self.weight, self.eps = nn.Parameter(torch.ones(dim)), eps

    def forward(self, x):
        return self.weight * x * torch.rsqrt(x.pow(2).mean(-1, keepdim=True) + self.eps)


class OneKey(nn.Module):
    def __init__(self, args):
        super().__init__()
        self.size = args.dim // args.n_heads
        self.q, self.o = nn.Linear(args.dim, args.dim), nn.Linear(args.dim, args.dim)
        self.k, self.v = nn.Linear(args.dim, self.size), nn.Linear(args.dim, self.size)

    def forward(self, x, mask=None, cache=None):
        q = self.q(x).unflatten(-1, (-1, self.size)).transpose(1, 2)
        root, mask = self.size**0.5, 0 if mask is None else mask
        # bug scale_after_softmax: «/ root + mask).softmax(-1)» → «+ mask).softmax(-1) / root»
        weights = (q @ self.k(x)[:, None].mT / root + mask).softmax(-1)
        return self.o((weights @ self.v(x)[:, None]).transpose(1, 2).flatten(2))


class Gated(nn.Module):
    def __init__(self, dim, hidden_dim):
        super().__init__()
        self.gate, self.up, self.down = (
            nn.Linear(dim, hidden_dim),
            nn.Linear(dim, hidden_dim),
            nn.Linear(hidden_dim, dim),
        )

    def forward(self, x):
        return self.down(nn.functional.silu(self.gate(x)) * self.up(x))


class Layer(nn.Module):
    def __init__(self, layer_id, args):
        super().__init__()
        self.attention, self.gated = OneKey(args), Gated(args.dim, 4 * args.dim)
        self.first, self.second = Rms(args.dim), Rms(args.dim)

    def forward(self, x, mask):
        x = x + self.attention(self.first(x), mask)
        # bug no_residual_feed: «x +» → «»
        return x + self.gated(self.second(x))
