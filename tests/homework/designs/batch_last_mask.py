"""The length on the first axis, a mask with the batch on its last, and names in Spanish.

Parts: positional_encoding MultiHeadAttention DecoderBlock
"""

import torch
from torch import nn
from torch.nn import functional


class Ondas(nn.Module):
    def __init__(self, d_model, max_len=50):
        super().__init__()
        angles = torch.arange(max_len)[:, None] / 10_000 ** (torch.arange(0, d_model, 2) / d_model)
        self.register_buffer("table", torch.stack([angles.sin(), angles.cos()], 2).view(max_len, 1, d_model))

    def forward(self, x):
        # bug unrepeatable: «, self.training» → «»
        return functional.dropout(x + self.table[: len(x)], 0.1, self.training)


class Atencion(nn.Module):
    def __init__(self, d_model, heads):
        super().__init__()
        self.heads = heads
        self.q, self.k, self.v, self.o = (nn.Linear(d_model, d_model) for _ in range(4))

    def forward(self, x, memory, mascara):
        q, k, v = (each.unflatten(2, (self.heads, -1)) for each in (self.q(x), self.k(memory), self.v(memory)))
        scores = torch.einsum("ibhd,jbhd->ijbh", q, k) / q.size(3) ** 0.5
        if mascara is not None:
            # bug mask_ignored: «masked_fill_» → «masked_fill»
            scores.masked_fill_(mascara[..., None] == 0, -torch.inf)
        return self.o(torch.einsum("ijbh,jbhd->ibhd", scores.softmax(1), v).flatten(2))


class Capa(nn.Module):
    def __init__(self, d_model, heads, d_ff):
        super().__init__()
        self.propia, self.cruzada = Atencion(d_model, heads), Atencion(d_model, heads)
        self.red = nn.Sequential(nn.Linear(d_model, d_ff), nn.ReLU(), nn.Linear(d_ff, d_model))
        self.normas = nn.ModuleList(nn.LayerNorm(d_model) for _ in range(3))

    def forward(self, y, memoria, mascara_futuro, mascara_relleno):
        y = self.normas[0](y + self.propia(y, y, mascara_futuro))
        # bug cross_unmasked: «mascara_relleno» → «None»
        y = self.normas[1](y + self.cruzada(y, memoria, mascara_relleno))
        return self.normas[2](y + self.red(y))
