"""Scaled dot-product attention, and many heads of it side by side (section 3.2)."""

import math

import torch
from jaxtyping import Bool, Float
from torch import Tensor, nn

from .cache import KeyValues
from .config import Config
from .tap import tap


def attention(
    q: Float[Tensor, "*batch query d_k"],
    k: Float[Tensor, "*batch key d_k"],
    v: Float[Tensor, "*batch key d_v"],
    mask: Bool[Tensor, "..."] | None = None,
) -> tuple[Float[Tensor, "*batch query d_v"], Float[Tensor, "*batch query key"]]:
    """Attention(Q, K, V) = softmax(Q Kᵀ / √d_k) V (equation 1). Returns that output, and the weights."""
    keys, d_k = k.shape[-2:]
    mask = tap("mask", k.new_ones(keys, dtype=torch.bool) if mask is None else mask)
    sqrt_d_k = tap("divisor", math.sqrt(d_k))

    scores = tap("scores", q @ k.mT / sqrt_d_k)
    weights = tap("weights", masked_softmax(scores, mask))
    output = tap("heads", weights @ v)
    return output, weights


def masked_softmax(scores: Float[Tensor, "*rows key"], mask: Bool[Tensor, "..."]) -> Float[Tensor, "*rows key"]:
    """A blocked key's score becomes -∞, so its weight is exactly 0. True in `mask` means "may look"."""
    weights = torch.where(mask, scores, -math.inf).softmax(dim=-1)
    # Softmax turns a row with every key blocked into NaN. This makes it all zeros.
    return torch.where(mask, weights, 0.0)


class MultiHeadAttention(nn.Module):
    """MultiHead = Concat(head_1, ..., head_h) W_O. Head i owns slice i of each projection."""

    def __init__(self, config: Config) -> None:
        super().__init__()
        self.n_heads = config.n_heads
        self.w_q = nn.Linear(config.d_model, config.d_model)
        self.w_k = nn.Linear(config.d_model, config.d_model)
        self.w_v = nn.Linear(config.d_model, config.d_model)
        self.w_o = nn.Linear(config.d_model, config.d_model)

    def forward(
        self,
        x: Float[Tensor, "batch query d_model"],
        context: Float[Tensor, "batch key d_model"] | None,
        mask: Bool[Tensor, "..."] | None = None,
        cache: KeyValues | None = None,
    ) -> Float[Tensor, "batch query d_model"]:
        """`x` asks and `context` answers. In self-attention they are the same."""
        q = self.project_queries(x)
        k, v = self.project_keys_and_values(context, cache)

        heads = self.attend(tap("q", q), tap("k", k), tap("v", v), mask)
        concat = tap("concat", self.merge_heads(heads))
        return tap("attended", self.w_o(concat))

    def project_queries(self, x: Tensor) -> Tensor:
        Q = tap("Q", self.w_q(x))
        return self.split_heads(Q)

    def project_keys_and_values(self, context: Tensor | None, cache: KeyValues | None) -> tuple[Tensor, Tensor]:
        """Only the decoder brings a cache. Then `context` is what the cache has not seen: None if nothing is new."""
        if context is None:
            assert cache is not None, "attention needs a context or a cache"
            return cache.read()
        K = tap("K", self.w_k(context))
        V = tap("V", self.w_v(context))
        k, v = self.split_heads(K), self.split_heads(V)
        return (k, v) if cache is None else cache.append(k, v)

    def attend(self, q: Tensor, k: Tensor, v: Tensor, mask: Tensor | None) -> Tensor:
        """All heads at once: to `attention`, they are one more axis of the batch."""
        heads, _ = attention(q, k, v, mask)
        return heads

    def split_heads(self, x: Float[Tensor, "batch length d_model"]) -> Float[Tensor, "batch head length d_k"]:
        batch, length, _ = x.shape
        return x.view(batch, length, self.n_heads, -1).transpose(1, 2)

    def merge_heads(self, x: Float[Tensor, "batch head length d_k"]) -> Float[Tensor, "batch length d_model"]:
        return x.transpose(1, 2).flatten(start_dim=2)
