"""A dataclass config, PyTorch's own kernel and a hand-written GELU.

Parts: MultiHeadAttention FeedForward EncoderBlock Encoder LayerNorm
"""

from copy import deepcopy
from dataclasses import dataclass

import torch
from torch import nn


@dataclass
class Settings:
    n_embd: int = 768
    n_head: int = 12
    n_layer: int = 12
    dropout: float = 0.0
    with_offsets: bool = True


class Scale(nn.Module):
    def __init__(self, ndim, bias):
        super().__init__()
        self.gain = nn.Parameter(torch.ones(ndim))

    def forward(self, input):
        return nn.functional.layer_norm(input, self.gain.shape, self.gain)


class Causal(nn.Module):
    def __init__(self, config):
        super().__init__()
        self.three = nn.Linear(config.n_embd, 3 * config.n_embd, config.with_offsets)
        self.one, self.config = nn.Linear(config.n_embd, config.n_embd), config

    def forward(self, x):
        q, k, v = (each.unflatten(2, (self.config.n_head, -1)) for each in self.three(x).chunk(3, 2))
        # bug split_no_transpose: «k.transpose(1, 2)» → «k.reshape(len(x), self.config.n_head, x.size(1), -1)»
        q, k, v = q.transpose(1, 2), k.transpose(1, 2), v.transpose(1, 2)
        # bug unrepeatable: « * self.training» → «»
        rate = self.config.dropout * self.training
        # bug scale_none: «True» → «True, scale=1»
        y = nn.functional.scaled_dot_product_attention(q, k, v, dropout_p=rate, is_causal=True)
        return self.one(y.transpose(1, 2).flatten(2))


class Wide(nn.Module):
    def __init__(self, config):
        super().__init__()
        self.up, self.down = nn.Linear(config.n_embd, 4 * config.n_embd), nn.Linear(4 * config.n_embd, config.n_embd)

    def forward(self, x):
        x = self.up(x)
        return self.down(0.5 * x * (1 + torch.tanh(0.7978845608 * (x + 0.044715 * x**3))))


class Unit(nn.Module):
    def __init__(self, config):
        super().__init__()
        self.n1, self.n2 = Scale(config.n_embd, False), Scale(config.n_embd, False)
        self.causal, self.wide = Causal(config), Wide(config)

    def forward(self, x):
        # bug residual_normed: «x + self.causal» → «self.n1(x) + self.causal»
        y = x + self.causal(self.n1(x))
        # bug residual_stale: «y +» → «x +»
        # bug no_norm: «self.n2(y)» → «y»
        return y + self.wide(self.n2(y))


class Tower(nn.Module):
    def __init__(self, config):
        super().__init__()
        self.pattern = Unit(config)
        self.parts = nn.ModuleDict({"h": nn.ModuleList(deepcopy(self.pattern) for _ in range(config.n_layer))})

    def forward(self, x):
        for unit in self.parts.h:
            # bug stack_unused: «x = unit» → «unit»
            x = unit(x)
        return x
