"""torch's fused operations, written out so that their scores and weights exist. The signatures are torch's."""

import math
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor


def scaled_dot_product_attention(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attn_mask: Tensor | None = None,
    dropout_p: float = 0.0,
    is_causal: bool = False,
    scale: float | None = None,
    enable_gqa: bool = False,
) -> Tensor:
    if enable_gqa:
        key, value = (each.repeat_interleave(query.size(-3) // each.size(-3), dim=-3) for each in (key, value))
    scores = query @ key.mT * (query.size(-1) ** -0.5 if scale is None else scale)
    mask = torch.ones(scores.shape[-2:], dtype=torch.bool, device=scores.device)
    if is_causal:
        mask = mask.tril()
    if variant := getattr(attn_mask, "variant", None):
        # torch.nn.attention.bias gives a tensor with no values, which only names its triangle.
        mask = mask.tril(key.size(-2) - query.size(-2) if variant.name == "LOWER_RIGHT" else 0)
    elif attn_mask is not None and attn_mask.dtype == torch.bool:
        mask = mask & attn_mask
    elif attn_mask is not None:
        mask = mask & (attn_mask != -math.inf)
        scores = scores + attn_mask.masked_fill(~mask, 0)
    return _weighted_sum(scores, mask, value)


def flex_attention(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    score_mod: Callable[..., Tensor] | None = None,
    block_mask: Any = None,
    scale: float | None = None,
    enable_gqa: bool = False,
    kernel_options: Any = None,
) -> Tensor:
    if enable_gqa:
        key, value = (each.repeat_interleave(query.size(-3) // each.size(-3), dim=-3) for each in (key, value))
    scores = query @ key.mT * (query.size(-1) ** -0.5 if scale is None else scale)
    places = torch.meshgrid([torch.arange(size, device=scores.device) for size in scores.shape], indexing="ij")
    scores = score_mod(scores, *places) if score_mod else scores
    mask = (scores != -math.inf) & (True if block_mask is None else block_mask.mask_mod(*places))
    return _weighted_sum(scores.nan_to_num(neginf=0), mask, value)


def _weighted_sum(scores: Tensor, mask: Tensor, value: Tensor) -> Tensor:
    """The kernels give zeros, not NaN, for a row with every key blocked."""
    blind = ~mask.any(dim=-1, keepdim=True)
    return scores.masked_fill(~(mask | blind), -math.inf).softmax(dim=-1) * ~blind @ value


def baddbmm(input: Tensor, batch1: Tensor, batch2: Tensor, *, beta: float = 1, alpha: float = 1) -> Tensor:
    product = batch1 @ batch2 * alpha
    return product + input * beta if beta else product


UNFUSED: dict[str, Callable[..., Tensor]] = {each.__name__: each for each in (scaled_dot_product_attention, baddbmm)}
