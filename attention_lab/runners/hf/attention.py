"""The one attention function that every Hugging Face model is given. It reaches the tap as `model/`'s does."""

from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import scaled_dot_product_attention

from attention_lab.model import causal_mask, masked_softmax, now_in, tap

NAME = "attention_lab"


@dataclass
class Pass:
    """How far one forward pass has come. Layers are counted as they run, so layers may share a module."""

    kinds: Mapping[nn.Module, str]
    """The kind of attention that each of the model's modules would compute."""
    may_fuse: bool = False
    attentions: Counter[str] = field(default_factory=Counter)
    """By kind, how many have run."""
    layers: Counter[str] = field(default_factory=Counter)
    """By stack, how many have run."""
    scalings: dict[str, float] = field(default_factory=dict)
    """By kind, what its first layer multiplies the scores by."""
    masks: dict[tuple[int, int], tuple[Tensor, str, object]] = field(default_factory=dict)

    def own_mask(self, given: Tensor | None, queries: int, k: Tensor) -> tuple[Tensor, str]:
        """Return the model's mask as booleans, and "open", "causal" or "" for its pattern. Layers share the work."""
        if (key := (id(given), k.size(2))) not in self.masks:
            mask = k.new_ones(1, 1, 1, k.size(2), dtype=torch.bool) if given is None else given
            mask = mask == 0 if mask.is_floating_point() else mask
            causal = mask.shape[-2:] == (queries, queries) and (mask == causal_mask(queries, k.device)).all()
            # `given` is kept so that no other tensor gets its id.
            self.masks[key] = mask, "open" if mask.all() else "causal" if causal else "", given
        return self.masks[key][:2]


_current: ContextVar[Pass | None] = ContextVar("pass", default=None)
current_pass = _current.get


@contextmanager
def passing(kinds: Mapping[nn.Module, str], may_fuse: bool = False) -> Iterator[Pass]:
    """Inside, the model's attention and its hooks reach the tap. Outside, it is an ordinary model."""
    token = _current.set(current := Pass(kinds, may_fuse))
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
    scaling = q.size(-1) ** -0.5 if scaling is None else scaling
    if (current := current_pass()) is None:
        # The user has called the model itself.
        k, v = _for_each_head(q, k, v)
        scores = q @ k.mT * scaling + (0 if position_bias is None else position_bias)
        if attention_mask is not None:
            lowest = torch.finfo(scores.dtype).min
            scores = (
                scores + attention_mask if attention_mask.is_floating_point() else scores.where(attention_mask, lowest)
            )
        weights = nn.functional.dropout(scores.softmax(dim=-1), dropout, module.training)
        return (weights @ v).transpose(1, 2).contiguous(), weights

    kind = current.kinds[module]
    now_in(kind, current.attentions[kind])
    current.attentions[kind] += 1
    # OPT scales Q beforehand, and some GPT-2s scale each layer differently. Q takes up the difference, so that all
    # layers have one divisor, which an edit can remove.
    shared = current.scalings.setdefault(kind, getattr(module, "scaling", 1) if scaling == 1 else scaling)
    # The fused kernel is quicker, and needs no memory for the weights. A listener that wants to hear them says no.
    fused = tap("fused", current.may_fuse and position_bias is None)
    k, v = (k, v) if fused else _for_each_head(q, k, v)
    q, k, v = tap("q", q if scaling == shared else q * (scaling / shared)), tap("k", k), tap("v", v)
    own, plain = current.own_mask(attention_mask, q.size(2), k)
    mask, divisor = tap("mask", own), tap("divisor", 1 / shared)
    if fused:
        # With no mask to read, the kernel skips the blocked half of a causal one.
        given, causal = (None, plain == "causal") if plain and mask is own else (mask, False)
        heads = scaled_dot_product_attention(q, k, v, given, is_causal=causal, scale=1 / divisor, enable_gqa=True)
    else:
        scores = tap("scores", q @ k.mT / divisor)
        if position_bias is not None and kind != "cross":
            scores = scores + tap("position_bias", position_bias)
        heads = tap("weights", masked_softmax(scores, mask)) @ v
    return tap("heads", heads).transpose(1, 2).contiguous(), None


def _for_each_head(q: Tensor, k: Tensor, v: Tensor) -> tuple[Tensor, Tensor]:
    """Repeat grouped keys and values, so that each query head has those that it shares with its neighbours."""
    group = q.size(1) // k.size(1)
    return (k, v) if group == 1 else (k.repeat_interleave(group, dim=1), v.repeat_interleave(group, dim=1))


def register() -> None:
    """Make `attend` known to transformers, as the attention implementation NAME."""
    from transformers import AttentionInterface, AttentionMaskInterface
    from transformers.masking_utils import sdpa_mask

    AttentionInterface.register(NAME, attend)
    # With no mask function under the same name, a decoder would be given no mask, and would see the future.
    AttentionMaskInterface.register(NAME, lambda **given: sdpa_mask(**given | {"allow_is_causal_skip": False}))
