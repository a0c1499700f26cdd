"""The classic mistakes, as real code. Each class is the one of `model/` with the least change that makes it wrong."""

import math

import torch
from torch import Tensor, nn

from attention_lab.model import (
    PAD,
    Cache,
    Config,
    Decoder,
    DecoderLayer,
    Embedding,
    Encoder,
    EncoderLayer,
    KeyValues,
    MultiHeadAttention,
    Translator,
    masked_softmax,
    now_in,
    tap,
)


class SplitWithoutTranspose(MultiHeadAttention):
    def split_heads(self, x: Tensor) -> Tensor:
        return x.reshape(x.size(0), self.n_heads, x.size(1), -1)  # wrong


class MergeWithoutTranspose(MultiHeadAttention):
    def merge_heads(self, x: Tensor) -> Tensor:
        return x.reshape(x.size(0), x.size(2), -1)  # wrong


def _mixed(scores: Tensor, v: Tensor, mask: Tensor | None) -> Tensor:
    assert mask is not None
    return tap("weights", masked_softmax(scores, tap("mask", mask))) @ v


class ScaledByDModel(MultiHeadAttention):
    def attend(self, q: Tensor, k: Tensor, v: Tensor, mask: Tensor | None) -> Tensor:
        scores = q @ k.mT / math.sqrt(self.w_q.in_features)  # wrong
        return _mixed(scores, v, mask)


class Unscaled(MultiHeadAttention):
    def attend(self, q: Tensor, k: Tensor, v: Tensor, mask: Tensor | None) -> Tensor:
        scores = q @ k.mT  # wrong
        return _mixed(scores, v, mask)


class Unprojected(MultiHeadAttention):
    def forward(
        self, x: Tensor, context: Tensor | None, mask: Tensor | None = None, cache: KeyValues | None = None
    ) -> Tensor:
        assert context is not None
        q = self.split_heads(x)  # wrong
        k = self.split_heads(context)  # wrong
        v = self.split_heads(context)  # wrong
        return self.w_o(self.merge_heads(self.attend(q, k, v, mask)))


def mask_on_queries(ids: Tensor) -> Tensor:
    return (ids != PAD)[:, None, :, None]  # wrong


class MaskOnQueries(Translator):
    def forward(self, source: Tensor, target: Tensor) -> Tensor:
        mask = mask_on_queries(source)
        now_in("encoder")
        memory = self.encoder(self.embedding(source), mask)
        return self.logits(self.decode(target, memory, mask, Cache()))


class SeesFuture(Decoder):
    def forward(self, x: Tensor, memory: Tensor, source_mask: Tensor, cache: Cache) -> Tensor:
        target_mask = torch.ones(x.size(1), x.size(1), dtype=torch.bool)  # wrong
        for layer in self.layers:
            x = layer(x, memory, target_mask, source_mask, cache)
        return x


class WithoutPositions(Embedding):
    def forward(self, ids: Tensor, start: int = 0) -> Tensor:
        words = self.table(ids) * math.sqrt(self.d_model)
        return self.dropout(words)  # wrong


class NormOverTokens(nn.LayerNorm):
    def forward(self, x: Tensor) -> Tensor:
        mean, variance = x.mean(dim=1, keepdim=True), x.var(dim=1, keepdim=True, correction=0)  # wrong
        return (x - mean) / (variance + self.eps).sqrt() * self.weight + self.bias


class ListedEncoder(Encoder):
    def __init__(self, config: Config) -> None:
        nn.Module.__init__(self)
        layers = [EncoderLayer(config, index) for index in range(config.encoder_layers)]  # wrong
        self.layers = layers  # type: ignore[assignment]


class ListedDecoder(Decoder):
    def __init__(self, config: Config) -> None:
        nn.Module.__init__(self)
        layers = [DecoderLayer(config, index) for index in range(config.decoder_layers)]
        self.layers = layers  # type: ignore[assignment]
