"""Q, K and V side by side within each head, and an additive mask.

Parts: MultiHeadAttention
"""

import torch
from torch import nn


class Layer(nn.Module):
    def __init__(self, input_dim, embed_dim, n_heads):
        super().__init__()
        self.n_heads, self.size = n_heads, embed_dim // n_heads
        self.inward, self.outward = nn.Linear(input_dim, 3 * embed_dim), nn.Linear(embed_dim, input_dim)

    def forward(self, x, bias=None, return_attention=False):
        q, k, v = self.inward(x).unflatten(-1, (self.n_heads, -1)).chunk(3, -1)
        # bug scale_none: « * self.size**-0.5» → «»
        # bug scale_multiplied: «-0.5» → «0.5»
        logits = torch.einsum("bihd,bjhd->bhij", q, k) * self.size**-0.5
        # bug no_softmax: «.softmax(-1)» → «»
        weights = (logits if bias is None else logits + bias).softmax(-1)
        # bug softmax_axis: «bhij» → «bhji»
        y = self.outward(torch.einsum("bhij,bjhd->bihd", weights, v).flatten(2))
        return (y, weights) if return_attention else y
