import torch
from torch import nn

from attention_lab.model import attention


def split_heads(x, n_heads):
    return torch.stack(x.chunk(n_heads, dim=-1), dim=1)


def merge_heads(x):
    return torch.cat(x.unbind(1), dim=-1)


class MultiHeadAttention(nn.Module):
    def __init__(self, d_model, n_heads):
        super().__init__()
        self.d_k = d_model // n_heads
        for name in ("w_q", "w_k", "w_v", "w_o"):
            setattr(self, name, nn.Linear(d_model, d_model, bias=False))

    def forward(self, x, context, mask):
        heads = []
        for w_q, w_k, w_v in zip(*(w.weight.split(self.d_k) for w in (self.w_q, self.w_k, self.w_v)), strict=True):
            heads.append(attention(x @ w_q.T, context @ w_k.T, context @ w_v.T, mask)[0])
        return self.w_o(torch.cat(heads, dim=-1))
