"""One block class with a switch, stacks that embed, and masks made together.

Parts: MultiHeadAttention EncoderBlock DecoderBlock Encoder Decoder padding_mask causal_mask target_mask
positional_encoding
"""

import math

import torch
from torch import nn


def create_masks(src, trg, pad=0):
    # bug causal_backwards: «tril» → «triu»
    earlier = torch.tril(torch.ones(1, trg.size(1), trg.size(1), dtype=torch.uint8))
    # bug masks_or: « & » → « | »
    return (src != pad).unsqueeze(-2), (trg != pad).unsqueeze(-2) & earlier


class Embedder(nn.Module):
    def __init__(self, vocab_size, d_model, max_seq_len=80):
        super().__init__()
        self.words, self.table = nn.Embedding(vocab_size, d_model), torch.zeros(max_seq_len, d_model)
        for pos in range(max_seq_len):
            for i in range(0, d_model, 2):
                angle = pos / 10000 ** (i / d_model)
                # bug sin_only: «math.cos» → «math.sin»
                self.table[pos, i], self.table[pos, i + 1] = math.sin(angle), math.cos(angle)

    def forward(self, tokens):
        return self.words(tokens) * self.words.embedding_dim**0.5 + self.table[: tokens.size(1)]


class Att(nn.Module):
    def __init__(self, hid_dim, n_heads, device):
        super().__init__()
        self.h, self.scale = n_heads, torch.tensor([hid_dim / n_heads]).sqrt().to(device)
        self.q, self.k, self.v, self.o = (nn.Linear(hid_dim, hid_dim) for _ in range(4))

    def forward(self, q, k, v, mask):
        q, k, v = (x.view(len(x), x.size(1), self.h, -1) for x in (self.q(q), self.k(k), self.v(v)))
        # bug split_no_transpose: «k.permute(0, 2, 3, 1)» → «k.view(len(k), self.h, -1, k.size(1))»
        # bug split_no_transpose: «k.permute(0, 2, 3, 1)» → «k.mT»
        energy = q.transpose(1, 2) @ k.permute(0, 2, 3, 1) / self.scale
        weights = energy.masked_fill(mask[:, None] == 0, -1e10).softmax(-1)
        return self.o((weights @ v.transpose(1, 2)).transpose(1, 2).flatten(2)), weights


class Layer(nn.Module):
    def __init__(self, hid_dim, n_heads, pf_dim, device, is_decoder=False):
        super().__init__()
        self.own, self.cross = Att(hid_dim, n_heads, device), Att(hid_dim, n_heads, device) if is_decoder else None
        self.feed = nn.Sequential(nn.Linear(hid_dim, pf_dim), nn.ReLU(), nn.Linear(pf_dim, hid_dim))
        self.norms = nn.ModuleList(nn.LayerNorm(hid_dim) for _ in range(2 + is_decoder))

    def forward(self, x, mask, enc_src=None, src_mask=None):
        x = self.norms[0](x + self.own(x, x, x, mask)[0])
        if self.cross:
            # bug cross_skipped: «x = self» → «_ = self»
            x = self.norms[2](x + self.cross(x, enc_src, enc_src, src_mask)[0])
        return self.norms[1](x + self.feed(x))


class Stack(nn.Module):
    def __init__(self, input_dim, hid_dim, n_layers, n_heads, pf_dim, device, is_decoder=False):
        super().__init__()
        self.embed = Embedder(input_dim, hid_dim)
        self.layers = nn.ModuleList(Layer(hid_dim, n_heads, pf_dim, device, is_decoder) for _ in range(n_layers))

    def forward(self, ids, mask, enc_src=None, src_mask=None):
        x = y = self.embed(ids)
        for layer in self.layers:
            # bug stack_not_chained: «layer(y» → «layer(x»
            y = layer(y, mask, enc_src, src_mask)
        return x * 0 + y
