"""Transformers in the styles that courses teach. None knows of the lab. `bug` plants one mistake."""

import math

import numpy as np
import torch
import torch.nn.functional as F
from torch import nn

WORDS = ["<unk>", "<pad>", "<s>", "</s>", *"abcdefghijklmnop"]
SIZE, PAD, START, END = len(WORDS), 1, 2, 3
WIDTH, HEADS, D_K, LAYERS, LONGEST = 24, 3, 8, 2, 16


def sinusoids():
    angle = torch.arange(LONGEST)[:, None] / 10_000 ** (torch.arange(0, WIDTH, 2) / WIDTH)
    return torch.stack([angle.sin(), angle.cos()], dim=-1).flatten(1)


def feed_forward():
    return nn.Sequential(nn.Linear(WIDTH, 32), nn.ReLU(), nn.Dropout(0.1), nn.Linear(32, WIDTH))


def lower_triangle(length):
    return torch.ones(length, length).tril().bool()


class Projections(nn.Module):
    """`forward` keeps its last weights as [batch, head, query, key] in `attn`, as students do to plot them."""

    def __init__(self, bug=None):
        super().__init__()
        self.q, self.k, self.v, self.o = (nn.Linear(WIDTH, WIDTH) for _ in range(4))
        self.bug, self.attn = bug, None

    def split(self, x, context):
        """[batch, length, head, d_k]"""
        return [each.unflatten(-1, (HEADS, D_K)) for each in (self.q(x), self.k(context), self.v(context))]

    def heads(self, x, context):
        return [each.transpose(1, 2) for each in self.split(x, context)]

    def merge(self, heads):
        return self.o(heads.transpose(1, 2).contiguous().view(len(heads), -1, WIDTH))


class Matmul(Projections):
    def forward(self, x, context, mask):
        q, k, v = self.heads(x, context)
        if self.bug in ("split", "split_and_merge"):
            q, k, v = (each.view(len(x), HEADS, -1, D_K) for each in (self.q(x), self.k(context), self.v(context)))
        divisor = {"d_model": math.sqrt(WIDTH), "unscaled": 1, "multiplied": D_K**-0.5}.get(self.bug, math.sqrt(D_K))
        scores = torch.matmul(q, k.reshape(k.mT.shape) if self.bug == "keys_viewed" else k.transpose(-2, -1)) / divisor
        if self.bug == "inverted":
            scores = scores.masked_fill(mask, -math.inf)
        elif self.bug == "inverted_finite":
            scores = scores.masked_fill(mask, -1e9)
        elif self.bug == "mask_dropped":
            scores.masked_fill(~mask, -1e9)
        elif self.bug == "mask_weak":
            scores = scores.masked_fill(~mask, -1e-9)
        elif self.bug != "mask_after":
            scores = scores.masked_fill(mask == 0, -1e9)
        self.attn = scores.softmax(dim={"over_queries": -2, "over_heads": 1}.get(self.bug, -1))
        if self.bug == "mask_after":
            self.attn = self.attn * mask
        heads = torch.matmul(F.dropout(self.attn, 0.1, self.training), v)
        if self.bug in ("merge", "split_and_merge"):
            return self.o(heads.reshape(len(x), -1, WIDTH))
        return self.merge(heads)


class Einsum(Projections):
    """The mask comes before the scaling."""

    def forward(self, x, context, mask):
        q, k, v = self.split(x, context)
        energy = torch.einsum("nqhd,nkhd->nhqk", [q, k]).masked_fill(mask == 0, float("-1e20"))
        self.attn = torch.softmax(energy / ((WIDTH if self.bug == "d_model" else D_K) ** (1 / 2)), dim=3)
        return self.o(torch.einsum("nhql,nlhd->nqhd", [self.attn, v]).reshape(len(x), -1, WIDTH))


class TokensFirst(Projections):
    """Its scores are [query, key, batch, head], so the right softmax is over axis 1."""

    def forward(self, x, context, mask):
        q, k, v = (each.transpose(0, 1) for each in self.split(x, context))
        scores = torch.einsum("ibhd,jbhd->ijbh", q, k)
        scores *= 1 / math.sqrt(D_K)
        weights = nn.Softmax(dim=1)(scores.masked_fill(~mask.permute(2, 3, 0, 1), -math.inf))
        self.attn = weights.permute(2, 3, 0, 1)
        return self.o(torch.einsum("ijbh,jbhd->bihd", weights, v).flatten(2))


class Columns(Projections):
    """A token is a column: V softmax(Kᵀ Q)."""

    def forward(self, x, context, mask):
        q, k, v = (each.mT for each in self.heads(x, context))
        weights = torch.where(mask.mT, k.mT @ q / D_K**0.5, -1e4).softmax(dim=-2)
        self.attn = weights.mT
        return self.merge((v @ weights).mT)


class Bmm(Projections):
    """The heads are folded into the batch, q is scaled first, and the mask is added in place."""

    def forward(self, x, context, mask):
        q, k, v = (each.reshape(len(x) * HEADS, -1, D_K) for each in self.heads(x, context))
        scores = torch.bmm(q * (WIDTH if self.bug == "d_model" else D_K) ** -0.5, k.transpose(1, 2))
        scores += (~mask[:, 0]).repeat_interleave(HEADS if len(mask) > 1 else 1, dim=0).float() * torch.finfo(
            torch.float32
        ).min
        weights = F.softmax(scores, dim=-1)
        self.attn = weights.unflatten(0, (-1, HEADS))
        return self.merge(torch.bmm(weights, v).unflatten(0, (-1, HEADS)))


class ByHand(Projections):
    def forward(self, x, context, mask):
        q, k, v = self.heads(x, context)
        scores = (torch.einsum("... q d, ... k d -> ... q k", q, k) / np.float32(D_K) ** 0.5).masked_fill(
            ~mask, -math.inf
        )
        raised = torch.exp(scores - scores.max(dim=-1, keepdim=True).values)
        self.attn = raised / raised.sum(dim=-1).unsqueeze(-1)
        return self.merge(self.attn @ v)


class Rotary(Projections):
    def forward(self, x, context, mask):
        q, k, v = self.heads(x, context)
        q, k = self.turn(q * D_K**-0.5), self.turn(k)
        self.attn = (q @ k.mT).masked_fill(~mask, -math.inf).softmax(-1)
        return self.merge(self.attn @ v)

    def turn(self, x):
        angle = (torch.arange(x.size(2))[:, None] / 100 ** torch.linspace(0, 1, D_K // 2)).repeat(1, 2)
        first, second = x.chunk(2, dim=-1)
        return x * angle.cos() + torch.cat([-second, first], dim=-1) * angle.sin()


class LikeT5(Projections):
    """No division: W_Q starts smaller instead. With `relative`, positions are a bias that starts at zero."""

    def __init__(self, bug=None, relative=False):
        super().__init__(bug)
        self.q.weight.data /= D_K**0.5
        self.q.bias.data /= D_K**0.5
        self.distances = nn.Parameter(torch.zeros(HEADS, 2 * LONGEST)) if relative else None

    def forward(self, x, context, mask):
        q, k, v = self.heads(x, context)
        scores = q @ k.mT
        if self.distances is not None:
            scores = scores + self.distances[:, torch.arange(q.size(2))[:, None] - torch.arange(k.size(2)) + LONGEST]
        self.attn = scores.masked_fill(~mask, -math.inf).softmax(-1)
        return self.merge(self.attn @ v)


class Fused(Projections):
    """Its dropout stays on in evaluation mode, and its three heads share one head of keys and values."""

    def forward(self, x, context, mask):
        q, k, v = self.heads(x, context)
        k, v = k[:, :1], v[:, :1]
        self.attn = (q.detach() @ k.detach().mT / D_K**0.5).masked_fill(~mask, -math.inf).log_softmax(-1).exp()
        return self.merge(F.scaled_dot_product_attention(q, k, v, mask, dropout_p=self.bug or 0.0, enable_gqa=True))


class OneHead(nn.Module):
    def __init__(self, bug):
        super().__init__()
        self.query, self.key, self.value = (nn.Linear(WIDTH, D_K, bias=False) for _ in range(3))
        self.bug = bug

    def forward(self, x, context, mask):
        scores = self.query(x) @ self.key(context).transpose(-2, -1) * (WIDTH if self.bug == "d_model" else D_K) ** -0.5
        self.weights = F.softmax(scores.masked_fill(mask[:, 0] == 0, float("-inf")), dim=-1)
        return self.weights @ self.value(context)


class HeadByHead(nn.Module):
    def __init__(self, bug=None):
        super().__init__()
        heads = [OneHead(bug) for _ in range(HEADS)]
        self.each, self.o = heads if bug == "listed_heads" else nn.ModuleList(heads), nn.Linear(WIDTH, WIDTH)

    def forward(self, x, context, mask):
        heads = [head(x, context, mask) for head in self.each]
        self.attn = torch.stack([head.weights for head in self.each], dim=1)
        return self.o(torch.cat(heads, dim=-1))


ATTENTIONS = [Matmul, Einsum, TokensFirst, Columns, Bmm, ByHand, Rotary, LikeT5, Fused, HeadByHead]


class Layer(nn.Module):
    def __init__(self, attention, crossed=False, pre_norm=False):
        super().__init__()
        self.own, self.cross, self.feed = attention(), attention() if crossed else None, feed_forward()
        self.norms, self.pre_norm = nn.ModuleList(nn.LayerNorm(WIDTH) for _ in range(3)), pre_norm

    def forward(self, x, mask, memory=None, memory_mask=None):
        parts = [lambda x: self.own(x, x, mask), lambda x: self.cross(x, memory, memory_mask), self.feed]
        for norm, part in zip(self.norms, parts if self.cross else parts[::2], strict=False):
            x = x + part(norm(x)) if self.pre_norm else norm(x + part(x))
        return x


class Stack(nn.Module):
    def __init__(self, attention=Matmul, bug=None, crossed=False, pre_norm=False, positions=True, layers=LAYERS):
        super().__init__()
        self.embedding = nn.Embedding(SIZE, WIDTH)
        self.register_buffer("pe", sinusoids() * (positions and bug != "no_positions"))
        made = [Layer(lambda: attention(bug), crossed, pre_norm) for _ in range(layers)]
        self.layers, self.bug = made if bug == "listed" else nn.ModuleList(made), bug

    def forward(self, ids, mask, *memory, first=None):
        x = self.embedding(ids) + self.pe[: ids.size(0 if self.bug == "positions_by_batch" else 1)]
        x = x if first is None else torch.cat([first, x], dim=1)
        for layer in self.layers:
            x = layer(x, mask, *memory)
        return x


class Translator(nn.Module):
    """It makes its masks itself."""

    def __init__(self, attention=Matmul, bug=None, pre_norm=False, layers=LAYERS):
        super().__init__()
        self.encoder, self.decoder = (Stack(attention, bug, cross, pre_norm, layers=layers) for cross in (False, True))
        self.generator, self.bug = nn.Linear(WIDTH, SIZE), bug

    def forward(self, source, target):
        real = (source != {"other_pad": 0}.get(self.bug, PAD))[:, None, None, :]
        causal = lower_triangle(target.size(1))[None, None] | (self.bug == "no_causal")
        if self.bug == "off_by_one":
            causal = torch.ones_like(causal).tril(1)
        memory = self.encoder(source, real | (self.bug == "no_padding"))
        return self.generator(self.decoder(target, causal, memory, real | (self.bug == "no_cross_padding")))


class Classifier(nn.Module):
    def __init__(self, pooling="mean", attention=Matmul, bug=None, outputs=3, positions=True):
        super().__init__()
        self.encoder, self.pooling, self.bug = Stack(attention, bug, positions=positions), pooling, bug
        self.token = nn.Parameter(torch.zeros(1, 1, WIDTH))
        self.judge = nn.Linear(WIDTH, 1) if pooling == "attention" else None
        self.output = nn.Linear(WIDTH, outputs)

    def forward(self, ids):
        real = ids != PAD
        if self.pooling == "token":
            mask = F.pad(real, (1, 0), value=True)[:, None, None]
            return self.output(self.encoder(ids, mask, first=self.token.expand(len(ids), -1, -1))[:, 0])
        x = self.encoder(ids, real[:, None, None])
        if self.pooling == "attention":
            return self.output((self.judge(x).mT.masked_fill(~real[:, None], -1e9).softmax(-1) @ x)[:, 0])
        if self.bug == "pools_padding":
            return self.output(x.mean(dim=1))
        return self.output(x if self.pooling is None else (x * real[..., None]).sum(1) / real.sum(1, keepdim=True))


class MaskOptional(Classifier):
    def forward(self, ids, mask=None):
        mask = torch.ones_like(ids) if mask is None else mask
        return self.output(self.encoder(ids, mask[:, None, None])[:, 0])


class Block(nn.Module):
    """nanoGPT's: one matrix for Q, K and V, and the fused kernel or a mask kept as a buffer."""

    def __init__(self, flash, causal):
        super().__init__()
        self.c_attn, self.c_proj, self.mlp = nn.Linear(WIDTH, 3 * WIDTH), nn.Linear(WIDTH, WIDTH), feed_forward()
        self.ln_1, self.ln_2, self.flash, self.causal = nn.LayerNorm(WIDTH), nn.LayerNorm(WIDTH), flash, causal
        self.register_buffer("bias", lower_triangle(LONGEST).float()[None, None])

    def forward(self, x):
        B, T, C = x.size()
        q, k, v = (each.view(B, T, HEADS, D_K).transpose(1, 2) for each in self.c_attn(self.ln_1(x)).split(C, dim=2))
        if self.flash:
            y = F.scaled_dot_product_attention(q, k, v, attn_mask=None, dropout_p=0, is_causal=self.causal)
        else:
            att = (q @ k.transpose(-2, -1)) * (1.0 / math.sqrt(k.size(-1)))
            att = att.masked_fill(self.bias[:, :, :T, :T] == 0, float("-inf")) if self.causal else att
            y = F.softmax(att, dim=-1) @ v
        x = x + self.c_proj(y.transpose(1, 2).contiguous().view(B, T, C))
        return x + self.mlp(self.ln_2(x))


class GPT(nn.Module):
    """With no targets it gives the last position's logits alone, in a tuple. Its weights start small."""

    def __init__(self, flash=False, causal=True, positions="learned", layers=LAYERS, spread=0.02):
        super().__init__()
        self.wte, self.wpe = nn.Embedding(SIZE, WIDTH), nn.Embedding(LONGEST, WIDTH) if positions else None
        self.blocks = nn.Sequential(*(Block(flash, causal) for _ in range(layers)), nn.LayerNorm(WIDTH))
        self.lm_head = nn.Linear(WIDTH, SIZE, bias=False)
        self.lm_head.weight = self.wte.weight
        for name, parameter in self.named_parameters():
            if parameter.ndim == 2:
                nn.init.normal_(parameter, std=0 if positions == "zeros" and name == "wpe.weight" else spread)

    def forward(self, idx, targets=None):
        x = self.blocks(self.wte(idx) + (self.wpe(torch.arange(idx.size(1))) if self.wpe else 0))
        if targets is None:
            return self.lm_head(x[:, [-1], :]), None
        return self.lm_head(x), F.cross_entropy(self.lm_head(x).flatten(0, 1), targets.flatten())


class Tutorial(nn.Module):
    """nn.Transformer as the PyTorch tutorial has it: [length, batch], and every mask an optional argument."""

    def __init__(self, batch_first=False, norm_first=False):
        super().__init__()
        self.embedding, self.generator, self.batch_first = (
            nn.Embedding(SIZE, WIDTH),
            nn.Linear(WIDTH, SIZE),
            batch_first,
        )
        options = {"batch_first": batch_first, "norm_first": norm_first}
        self.transformer = nn.Transformer(WIDTH, HEADS, LAYERS, LAYERS, 32, **options)

    def embed(self, ids):
        positions = sinusoids()[: ids.size(1)] if self.batch_first else sinusoids()[: len(ids), None]
        return self.embedding(ids) * math.sqrt(WIDTH) + positions

    def forward(self, src, tgt, tgt_mask=None, padding_mask=None):
        padding = {"src_key_padding_mask": padding_mask, "memory_key_padding_mask": padding_mask}
        return self.generator(self.transformer(self.embed(src), self.embed(tgt), tgt_mask=tgt_mask, **padding))

    def call(self, source, target, padding=True):
        masks = nn.Transformer.generate_square_subsequent_mask(target.size(1)), (source == PAD) if padding else None
        return self(source, target, *masks) if self.batch_first else self(source.T, target.T, *masks)


class Builtin(nn.Module):
    """nn.MultiheadAttention asked for its weights, then a mixture of two experts, then a softmax as the output."""

    def __init__(self):
        super().__init__()
        self.embedding, self.positions = nn.Embedding(SIZE, WIDTH, PAD), nn.Parameter(torch.randn(LONGEST, WIDTH))
        self.attention = nn.MultiheadAttention(WIDTH, HEADS, dropout=0.1, batch_first=True)
        self.router, self.experts, self.output = (
            nn.Linear(WIDTH, 2),
            nn.Linear(WIDTH, 2 * WIDTH),
            nn.Linear(WIDTH, SIZE),
        )

    def forward(self, ids):
        x = self.embedding(ids) + self.positions[: ids.size(1)]
        attended, self.attn = self.attention(x, x, x, key_padding_mask=ids == PAD, average_attn_weights=False)
        x = x + attended
        mixed = torch.einsum("ble,bled->bld", self.router(x).softmax(-1), self.experts(x).unflatten(-1, (2, WIDTH)))
        return self.output(mixed).softmax(-1)


class Custom(nn.Module):
    """`mix` takes the embeddings, [1, length, width], to whatever the output layer reads."""

    def __init__(self, mix, size=SIZE, outputs=SIZE):
        super().__init__()
        self.embedding, self.output, self.mix = nn.Embedding(size, WIDTH), nn.Linear(WIDTH, outputs), mix

    def forward(self, ids):
        return self.output(self.mix(self.embedding(ids)))


def attend(x):
    return (x @ x.mT / WIDTH**0.5).softmax(-1) @ x
