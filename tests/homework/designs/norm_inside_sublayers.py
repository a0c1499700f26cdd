"""Each sublayer adds its own residual and norm, and returns its weights.

Parts: attention masked_attention MultiHeadAttention FeedForward EncoderBlock padding_mask
"""

import torch
from torch import nn


def pad_mask(seq_q, seq_k):
    return seq_k.eq(0).unsqueeze(1).expand(-1, seq_q.size(1), -1)


class Dot(nn.Module):
    def __init__(self, temperature):
        super().__init__()
        self.temperature = temperature

    def forward(self, Q, K, V, attn_mask):
        # bug scores_transposed: «Q @ K» → «K @ Q»
        scores = (Q @ K.mT / self.temperature).masked_fill_(attn_mask, -1e9)
        weights = nn.Softmax(dim=-1)(scores)
        return weights @ V, weights


class Many(nn.Module):
    def __init__(self, n_head, d_model, d_k, d_v):
        super().__init__()
        self.q, self.k, self.v = (nn.Linear(d_model, n_head * size) for size in (d_k, d_k, d_v))
        # bug scale_d_model: «d_k**» → «d_model**»
        self.dot = Dot(d_k**0.5)
        self.n_head, self.fc, self.norm = n_head, nn.Linear(n_head * d_v, d_model), nn.LayerNorm(d_model)

    def forward(self, q, k, v, attn_mask):
        heads = (x.unflatten(-1, (self.n_head, -1)).transpose(1, 2) for x in (self.q(q), self.k(k), self.v(v)))
        y, weights = self.dot(*heads, attn_mask.unsqueeze(1).repeat(1, self.n_head, 1, 1))
        # bug no_residual_attention: «q +» → «»
        return self.norm(q + self.fc(y.transpose(1, 2).flatten(2))), weights


class Each(nn.Module):
    def __init__(self, d_in, d_hid):
        super().__init__()
        self.a, self.b, self.norm = nn.Linear(d_in, d_hid), nn.Linear(d_hid, d_in), nn.LayerNorm(d_in)

    def forward(self, x):
        # bug no_relu: «torch.relu» → «»
        return self.norm(x + self.b(torch.relu(self.a(x))))


class Both(nn.Module):
    def __init__(self, d_model, d_inner, n_head, d_k, d_v):
        super().__init__()
        self.many, self.each = Many(n_head, d_model, d_k, d_v), Each(d_model, d_inner)

    def forward(self, enc_input, slf_attn_mask):
        y, weights = self.many(enc_input, enc_input, enc_input, slf_attn_mask)
        return self.each(y), weights
