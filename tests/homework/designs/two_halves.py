"""Attention with its output projection in a second class, and a draft beside it.

Parts: MultiHeadAttention
"""

from torch import nn


class Draft(nn.Module):
    def __init__(self, d_in, d_out):
        super().__init__()
        self.q, self.k, self.v = (nn.Linear(d_in, d_out) for _ in range(3))

    def forward(self, x):
        return (self.q(x) @ self.k(x).mT).softmax(-1) @ self.v(x)


class Inner(nn.Module):
    def __init__(self, config):
        super().__init__()
        self.heads = config.num_attention_heads
        self.query, self.key, self.value = (nn.Linear(config.hidden_size, config.hidden_size) for _ in range(3))

    def forward(self, hidden_states, attention_mask):
        layers = (self.query, self.key, self.value)
        q, k, v = (each(hidden_states).unflatten(-1, (self.heads, -1)).transpose(1, 2) for each in layers)
        # bug scale_none: « / k.size(-1) ** 0.5» → «»
        scores = q @ k.mT / k.size(-1) ** 0.5 + (1 - attention_mask[:, None, None]) * -1e4
        return (scores.softmax(-1) @ v).transpose(1, 2).flatten(2)


class Outer(nn.Module):
    def __init__(self, config):
        super().__init__()
        self.inner, self.dense = Inner(config), nn.Linear(config.hidden_size, config.hidden_size)

    def forward(self, hidden_states, attention_mask):
        return {"output": self.dense(self.inner(hidden_states, attention_mask))}
