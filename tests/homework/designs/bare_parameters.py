"""No nn.Linear at all, and a softmax by hand.

Parts: MultiHeadAttention FeedForward LayerNorm
"""

import torch
from torch import nn


class Attn(nn.Module):
    def __init__(self, cfg):
        super().__init__()
        h, d = cfg["n_heads"], cfg["emb_dim"]
        self.Q, self.K, self.V = (nn.Parameter(torch.randn(h, d, d // h)) for _ in range(3))
        self.O, self.b = nn.Parameter(torch.randn(h, d // h, d)), nn.Parameter(torch.zeros(h, d // h))

    def forward(self, resid, keep):
        # bug projection_reused: «self.K» → «self.Q»
        q, k, v = (torch.einsum("bnd,hde->bhne", resid, each) for each in (self.Q, self.K, self.V))
        # bug scale_length: «q.size(-1)» → «q.size(-2)»
        powers = ((q + self.b[:, None]) @ k.mT / q.size(-1) ** 0.5).exp() * keep[:, None, None, :]
        return torch.einsum("bhne,hed->bnd", powers / powers.sum(-1, keepdim=True) @ v, self.O)


class Mlp(nn.Module):
    def __init__(self, cfg):
        super().__init__()
        self.up = nn.Parameter(torch.randn(cfg["emb_dim"], cfg["d_mlp"]))
        self.down = nn.Parameter(torch.randn(cfg["d_mlp"], cfg["emb_dim"]))

    def forward(self, x):
        # bug no_relu: «(x @ self.up).clamp(min=0)» → «x.clamp(min=0) @ self.up»
        return (x @ self.up).clamp(min=0) @ self.down


class Ln(nn.Module):
    def __init__(self, cfg):
        super().__init__()
        self.w = nn.Parameter(torch.ones(cfg["emb_dim"]))

    def forward(self, x):
        # bug norm_no_mean: «(x - x.mean(-1, keepdim=True))» → «x»
        return self.w * (x - x.mean(-1, keepdim=True)) / (x.var(-1, False, True) + 1e-5).sqrt()
