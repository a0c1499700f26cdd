"""Names in Ukrainian, and arguments whose names say nothing.

Parts: positional_encoding attention masked_attention MultiHeadAttention causal_mask padding_mask EncoderBlock
"""

import torch
from torch import nn


def хвилі(скільки, ширина):
    # bug exponent_doubled: «2) /» → «2) * 2 /»
    кут = torch.arange(скільки)[:, None] / 10000 ** (torch.arange(0, ширина, 2) / ширина)
    return torch.stack([кут.sin(), кут.cos()], 2).view(скільки, ширина)


def трикутник(скільки):
    # bug causal_hides_self: «>=» → «>»
    return torch.arange(скільки)[:, None] >= torch.arange(скільки)


def справжні(речення):
    return речення > 0


def увага(a, b, c, m=None):
    # bug scale_d_k: « ** 0.5» → «»
    s = a @ b.mT / a.size(-1) ** 0.5
    # bug mix_keys: «@ c» → «@ b»
    return (s if m is None else torch.where(m, s, -1e9)).softmax(-1) @ c


class Голови(nn.Module):
    def __init__(self, скільки, ширина):
        super().__init__()
        self.n, self.w = скільки, nn.ModuleList(nn.Linear(ширина, ширина) for _ in range(4))

    def forward(self, хто, кого, де):
        q, k, v = (self.w[i](x).unflatten(2, (self.n, -1)).transpose(1, 2) for i, x in enumerate((хто, кого, кого)))
        # bug merge_no_transpose: «.transpose(1, 2).flatten(2)» → «.reshape(хто.shape)»
        return self.w[3](увага(q, k, v, де).transpose(1, 2).flatten(2))


class Блок(nn.Module):
    def __init__(self, a, b, c):
        super().__init__()
        self.g, self.f = Голови(c, b), nn.Sequential(nn.Linear(b, a), nn.ReLU(), nn.Linear(a, b))
        self.x, self.y = nn.LayerNorm(b), nn.LayerNorm(b)

    def forward(self, u, w):
        v = self.x(u + self.g(u, u, w))
        # bug feed_stale: «self.f(v)» → «self.f(u)»
        return self.y(v + self.f(v))
