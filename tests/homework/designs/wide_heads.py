"""Every head as wide as the model.

Parts: MultiHeadAttention EncoderBlock
"""

from torch import nn


class WideAttention(nn.Module):
    def __init__(self, emb, heads=8):
        super().__init__()
        self.heads, self.unify = heads, nn.Linear(heads * emb, emb)
        self.k, self.q, self.v = (nn.Linear(emb, heads * emb, bias=False) for _ in range(3))

    def forward(self, x):
        q, k, v = (f(x).unflatten(2, (self.heads, -1)).transpose(1, 2) for f in (self.q, self.k, self.v))
        # bug scale_none: « / x.size(2) ** 0.5» → «»
        # bug softmax_twice: «softmax(3)» → «softmax(3).softmax(3)»
        weights = (q @ k.mT / x.size(2) ** 0.5).softmax(3)
        return self.unify((weights @ v).transpose(1, 2).flatten(2))


class Stage(nn.Module):
    def __init__(self, emb, heads, ff_hidden_mult=4):
        super().__init__()
        self.attention, self.one, self.two = WideAttention(emb, heads), nn.LayerNorm(emb), nn.LayerNorm(emb)
        self.ff = nn.Sequential(nn.Linear(emb, ff_hidden_mult * emb), nn.ReLU(), nn.Linear(ff_hidden_mult * emb, emb))

    def forward(self, x):
        # bug no_norm: «self.one» → «»
        x = self.one(self.attention(x) + x)
        return self.two(self.ff(x) + x)
