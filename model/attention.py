"""Scaled dot-product attention, and many heads of it side by side (section 3.2)."""

import math

import torch
from jaxtyping import Bool, Float
from torch import Tensor, nn

from .cache import KeyValues
from .config import Config
from .probe import NO_PROBE, Probe


def masked_softmax(scores: Float[Tensor, "*rows key"], mask: Bool[Tensor, "..."]) -> Float[Tensor, "*rows key"]:
    """Blocked keys get exactly 0. A row with every key blocked is all zeros, where softmax alone gives NaN."""
    blind = ~mask.any(dim=-1, keepdim=True)
    return scores.masked_fill(~(mask | blind), -math.inf).softmax(dim=-1) * ~blind


def attention(
    q: Float[Tensor, "*batch query d_k"],
    k: Float[Tensor, "*batch key d_k"],
    v: Float[Tensor, "*batch key d_v"],
    mask: Bool[Tensor, "..."],
    probe: Probe = NO_PROBE,
) -> tuple[Float[Tensor, "*batch query d_v"], Float[Tensor, "*batch query key"]]:
    """Attention(Q, K, V) = softmax(Q Kᵀ / √d_k) V. Returns that output, and the weights."""
    d_k = q.size(-1)
    scores = probe.record("scores", q @ k.mT / probe.divisor(math.sqrt(d_k)))
    mask = probe.record("mask", probe.mask(mask))
    weights = probe.record("weights", masked_softmax(scores, mask))
    return probe.record("heads", probe.gate(weights @ v)), weights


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
        mask: Bool[Tensor, "..."],
        cache: KeyValues | None = None,
        probe: Probe = NO_PROBE,
    ) -> Float[Tensor, "batch query d_model"]:
        """`x` asks and `context` answers. `context` is None when the cache already holds all of it."""
        q = self.split_heads(probe.record("Q", self.w_q(x)))
        cache = cache or KeyValues()
        if context is not None:
            k = self.split_heads(probe.record("K", self.w_k(context)))
            v = self.split_heads(probe.record("V", self.w_v(context)))
            cache.append(k, v)
        k, v = cache.read()
        heads = self.attend(probe.record("q", q), probe.record("k", k), probe.record("v", v), mask, probe)
        concat = probe.record("concat", self.merge_heads(heads))
        return probe.record("attended", self.w_o(concat))

    def attend(self, q: Tensor, k: Tensor, v: Tensor, mask: Tensor, probe: Probe) -> Tensor:
        if probe.fused:
            return nn.functional.scaled_dot_product_attention(q, k, v, mask)
        return attention(q, k, v, mask, probe)[0]

    def split_heads(self, x: Float[Tensor, "batch length d_model"]) -> Float[Tensor, "batch head length d_k"]:
        return x.unflatten(-1, (self.n_heads, -1)).transpose(1, 2)

    def merge_heads(self, x: Float[Tensor, "batch head length d_k"]) -> Float[Tensor, "batch length d_model"]:
        return torch.flatten(x.transpose(1, 2), start_dim=2)
