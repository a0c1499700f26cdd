"""The one attention function that every Hugging Face model is given. It reaches the tap as `model/`'s does."""

from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any

import torch
from torch import Tensor, nn

from attention_lab.model import masked_softmax, now_in, tap

NAME = "attention_lab"


@dataclass
class Pass:
    """How far one forward pass has come. Layers are counted as they run, so layers may share a module."""

    kinds: Mapping[nn.Module, str]
    """The kind of attention that each of the model's modules would compute."""
    attentions: Counter[str] = field(default_factory=Counter)
    """By kind, how many have run."""
    layers: Counter[str] = field(default_factory=Counter)
    """By stack, how many have run."""
    scalings: dict[str, float] = field(default_factory=dict)
    """By kind, what its first layer multiplies the scores by."""


_current: ContextVar[Pass | None] = ContextVar("pass", default=None)
current_pass = _current.get


@contextmanager
def passing(kinds: Mapping[nn.Module, str]) -> Iterator[Pass]:
    """Inside, the model's attention and its hooks reach the tap. Outside, it is an ordinary model."""
    token = _current.set(current := Pass(kinds))
    try:
        yield current
    finally:
        _current.reset(token)


def attend(
    module: nn.Module,
    q: Tensor,
    k: Tensor,
    v: Tensor,
    attention_mask: Tensor | None,
    scaling: float | None = None,
    position_bias: Tensor | None = None,
    dropout: float = 0.0,
    **others: Any,
) -> tuple[Tensor, Tensor | None]:
    """Do the arithmetic of transformers' eager attention."""
    for name in ("softcap", "s_aux"):
        if others.get(name) is not None:
            raise NotImplementedError(f"its attention has {name}")
    # With grouped keys, neighbouring query heads share one head of keys and values.
    if (group := q.size(1) // k.size(1)) > 1:
        k, v = k.repeat_interleave(group, dim=1), v.repeat_interleave(group, dim=1)
    scaling = q.size(-1) ** -0.5 if scaling is None else scaling
    if (current := current_pass()) is None:
        # The user has called the model itself.
        scores = q @ k.mT * scaling + sum(each for each in (position_bias, attention_mask) if each is not None)
        weights = nn.functional.dropout(scores.softmax(dim=-1), dropout, module.training)
        return (weights @ v).transpose(1, 2).contiguous(), weights

    kind = current.kinds[module]
    now_in(kind, current.attentions[kind])
    current.attentions[kind] += 1
    # OPT scales Q beforehand, and some GPT-2s scale each layer differently. Q takes up the difference, so that all
    # layers have one divisor, which an edit can remove.
    shared = current.scalings.setdefault(kind, getattr(module, "scaling", 1) if scaling == 1 else scaling)
    q, k, v = tap("q", q if scaling == shared else q * (scaling / shared)), tap("k", k), tap("v", v)
    mask = tap("mask", k.new_ones(k.size(-2), dtype=torch.bool) if attention_mask is None else attention_mask == 0)
    scores = tap("scores", q @ k.mT / tap("divisor", 1 / shared))
    if position_bias is not None and kind != "cross":
        scores = scores + tap("position_bias", position_bias)
    weights = tap("weights", masked_softmax(scores, mask))
    return tap("heads", weights @ v).transpose(1, 2).contiguous(), None


def register() -> None:
    """Make `attend` known to transformers, as the attention implementation NAME."""
    from transformers import AttentionInterface, AttentionMaskInterface
    from transformers.masking_utils import eager_mask

    AttentionInterface.register(NAME, attend)
    # With no mask function under the same name, a decoder would be given no mask, and would see the future.
    AttentionMaskInterface.register(NAME, eager_mask)
