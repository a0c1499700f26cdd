"""Exercise 3: multi-head attention."""

from functools import partial
from typing import Any

import torch
from torch import Tensor

from . import attention
from .diagnosis import Faults, call, compare, pick
from .modules import compare_forward, make, require_linear
from .submission import Submission

SPLIT_FAULTS = ("split_no_transpose", "split_no_transpose:axes", "heads_interleaved:split")
MERGE_FAULTS = ("merge_no_transpose", "heads_interleaved:merge")
FAULTS = (
    *SPLIT_FAULTS,
    *MERGE_FAULTS,
    "no_projections",
    "no_w_q",
    "no_w_k",
    "no_w_v",
    "one_projection",
    "no_w_o",
    "mask_on_heads",
    "context_ignored",
    "context_ignored:keys",
    "context_ignored:values",
    "queries_from_context",
    *attention.FAULTS,
)
SIZES = ((4, 4, 4, 4, 24), (2, 3, 5, 7, 18), (1, 1, 1, 3, 8))
"""Batch, heads, queries, keys and d_model."""


def split(x: Tensor, heads: int, faults: Faults) -> Tensor:
    batch, length, _ = x.shape
    wrong = {
        "split_no_transpose": x.reshape(batch, heads, length, -1),
        "split_no_transpose:axes": x.reshape(batch, length, heads, -1),
        "heads_interleaved:split": x.reshape(batch, length, -1, heads).permute(0, 3, 1, 2),
    }
    return pick(faults, x.reshape(batch, length, heads, -1).transpose(1, 2), wrong)


def merge(x: Tensor, faults: Faults) -> Tensor:
    wrong = {"merge_no_transpose": x, "heads_interleaved:merge": x.permute(0, 2, 3, 1)}
    return pick(faults, x.transpose(1, 2), wrong).reshape(x.size(0), x.size(2), -1)


def multi_head(layer: Any, heads: int, x: Tensor, context: Tensor, mask: Tensor, faults: Faults) -> Tensor:
    """With the student's own weights."""

    def project(name: str, source: Tensor) -> Tensor:
        if faults.isdisjoint({"no_projections", f"no_{name}"}):
            source = getattr(layer, "w_q" if "one_projection" in faults else name)(source)
        return split(source, heads, faults)

    q = project("w_q", context if "queries_from_context" in faults else x)
    k = project("w_k", x if faults & {"context_ignored", "context_ignored:keys"} else context)
    v = project("w_v", x if faults & {"context_ignored", "context_ignored:values"} else context)
    mask = mask[None] if "mask_on_heads" in faults else mask[:, None]
    concat = merge(attention.weights_of(q, k, mask, faults) @ v, faults)
    return concat if "no_w_o" in faults else layer.w_o(concat)


def check_split(submission: Submission) -> None:
    for batch, heads, length, _, d_model in SIZES:
        x = torch.randn(batch, length, d_model)
        got = call(submission["split_heads"], x, heads)
        compare(got, partial(split, x, heads), SPLIT_FAULTS, "batch, head, length, d_k", "hint.split")


def check_merge(submission: Submission) -> None:
    for batch, heads, length, _, d_model in SIZES:
        x = torch.randn(batch, heads, length, d_model // heads)
        got = call(submission["merge_heads"], x)
        compare(got, partial(merge, x), MERGE_FAULTS, "batch, length, d_model", "hint.split")


def check_layer(submission: Submission) -> None:
    for batch, heads, queries, keys, d_model in SIZES:
        layer = make(submission["MultiHeadAttention"], d_model, heads)
        require_linear(layer, dict.fromkeys(("w_q", "w_k", "w_v", "w_o"), (d_model, d_model)))
        x, context = torch.randn(batch, queries, d_model), torch.randn(batch, keys, d_model)
        inputs = (x, context, attention.random_mask(batch, queries, keys))
        compare_forward(layer, inputs, partial(multi_head, layer, heads, *inputs), FAULTS, "hint.multi_head")


NAMES = {"split_heads", "MultiHeadAttention"}
PARTS = {"split_heads": check_split, "merge_heads": check_merge, "MultiHeadAttention": check_layer}
