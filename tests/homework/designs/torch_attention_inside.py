"""Blocks around nn.MultiheadAttention, length first, with four masks.

Parts: EncoderBlock DecoderBlock causal_mask positional_encoding
"""

import torch
from torch import nn


class Waves(nn.Module):
    def __init__(self, emb_size, dropout, maxlen=200):
        super().__init__()
        # bug wrong_base: «10000» → «1000»
        # bug position_from_one: «(maxlen)» → «(1, maxlen)»
        angle = torch.arange(maxlen)[:, None] / 10000 ** (torch.arange(0, emb_size, 2) / emb_size)
        self.table = torch.zeros(len(angle), 1, emb_size)
        self.table[:, 0, ::2], self.table[:, 0, 1::2] = angle.sin(), angle.cos()

    def forward(self, token_embedding):
        return token_embedding + self.table[: len(token_embedding)]


def square(sz):
    # bug causal_hides_self: «triu(1)» → «triu()»
    return torch.full((sz, sz), -torch.inf).triu(1)


class Enc(nn.Module):
    def __init__(self, d_model, nhead, dim_feedforward=2048, dropout=0.1):
        super().__init__()
        self.mha, self.n1, self.n2 = (
            nn.MultiheadAttention(d_model, nhead, dropout),
            nn.LayerNorm(d_model),
            nn.LayerNorm(d_model),
        )
        self.l1, self.l2 = nn.Linear(d_model, dim_feedforward), nn.Linear(dim_feedforward, d_model)

    def forward(self, src, src_mask=None, src_key_padding_mask=None):
        src = self.n1(src + self.mha(src, src, src, src_key_padding_mask, attn_mask=src_mask)[0])
        # bug no_relu: «.relu()» → «»
        # bug no_residual_feed: «src +» → «»
        return self.n2(src + self.l2(self.l1(src).relu()))


class Dec(nn.Module):
    def __init__(self, d_model, nhead, dim_feedforward=2048):
        super().__init__()
        self.a, self.b = nn.MultiheadAttention(d_model, nhead), nn.MultiheadAttention(d_model, nhead)
        self.l1, self.l2 = nn.Linear(d_model, dim_feedforward), nn.Linear(dim_feedforward, d_model)
        self.n1, self.n2, self.n3 = (nn.LayerNorm(d_model) for _ in range(3))

    def forward(
        self, tgt, memory, tgt_mask=None, memory_mask=None, tgt_key_padding_mask=None, memory_key_padding_mask=None
    ):
        # bug no_causal: «, attn_mask=tgt_mask» → «»
        x = self.n1(tgt + self.a(tgt, tgt, tgt, tgt_key_padding_mask, attn_mask=tgt_mask)[0])
        # bug cross_stale_queries: «self.b(x» → «self.b(tgt»
        # bug cross_causal: «=memory_mask» → «=tgt_mask»
        x = self.n2(x + self.b(x, memory, memory, memory_key_padding_mask, attn_mask=memory_mask)[0])
        return self.n3(x + self.l2(self.l1(x).relu()))
