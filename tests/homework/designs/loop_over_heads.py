"""A Python loop over the heads' slices, and a flag for the causal mask.

Parts: MultiHeadAttention DecoderBlock
"""

import torch
from torch import nn


class Slices(nn.Module):
    def __init__(self, width=512, nh=8):
        super().__init__()
        self.nh, self.w = nh, nn.ModuleDict({name: nn.Linear(width, width) for name in "qkvo"})

    def forward(self, x, y, causal=False):
        outputs = []
        # bug no_w_qk: «self.w.k(y)» → «y»
        for q, k, v in zip(*(each.chunk(self.nh, -1) for each in (self.w.q(x), self.w.k(y), self.w.v(y))), strict=True):
            scores = q @ k.mT / k.size(-1) ** 0.5
            # bug causal_one_ahead: «triu(1)» → «triu(2)»
            future = torch.ones_like(scores).triu(1) * causal
            outputs.append((scores - 1e9 * future).softmax(-1) @ v)
        return self.w.o(torch.cat(outputs, -1))


class AddNorm(nn.Module):
    def __init__(self, width):
        super().__init__()
        self.norm = nn.LayerNorm(width)

    def forward(self, x, y):
        return self.norm(x + y)


class Speaker(nn.Module):
    def __init__(self, width=512, nh=8, inner=2048):
        super().__init__()
        self.own, self.other = Slices(width, nh), Slices(width, nh)
        self.feed = nn.Sequential(nn.Linear(width, inner), nn.LeakyReLU(), nn.Linear(inner, width))
        self.add = nn.ModuleList(AddNorm(width) for _ in range(3))

    def forward(self, y, z):
        # bug no_causal: «, causal=True» → «»
        y = self.add[0](y, self.own(y, y, causal=True))
        # bug cross_causal: «y, z)» → «y, z, True)»
        # bug cross_from_target: «y, z)» → «y, y)»
        y = self.add[1](y, self.other(y, z))
        return self.add[2](y, self.feed(y))
