"""The one attention function that every Hugging Face model is given. It answers to the request's probe."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any

import torch
from torch import Tensor, nn
from transformers import AttentionInterface, AttentionMaskInterface
from transformers.masking_utils import eager_mask

from attention_lab.model import Probe, masked_softmax

NAME = "attention_lab"


@dataclass
class Pass:
    """One forward pass."""

    probe: Probe
    kinds: Mapping[nn.Module, str]
    first_row: int = 0
    called: defaultdict[str, list[nn.Module]] = field(default_factory=lambda: defaultdict(list))
    """By kind, in order. A layer's number is its place here, so a module that layers share is no trouble."""


_current: ContextVar[Pass] = ContextVar("pass")


@contextmanager
def passing(current: Pass) -> Iterator[Pass]:
    token = _current.set(current)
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
    **others: Any,
) -> tuple[Tensor, None]:
    """The arithmetic of transformers' eager attention, with the probe's edits."""
    for name in ("softcap", "s_aux"):
        if others.get(name) is not None:
            raise NotImplementedError(f"its attention has {name}")
    current = _current.get()
    kind = current.kinds[module]
    probe = current.probe.at(kind, len(current.called[kind]), 0 if kind == "encoder" else current.first_row)
    current.called[kind].append(module)
    # With grouped keys, neighbouring query heads share one head of keys and values.
    if (group := q.size(1) // k.size(1)) > 1:
        k, v = k.repeat_interleave(group, dim=1), v.repeat_interleave(group, dim=1)
    q, k, v = probe.record("q", q), probe.record("k", k), probe.record("v", v)
    scores = q @ k.mT / probe.divisor(q.size(-1) ** 0.5 if scaling is None else 1 / scaling)
    if position_bias is not None and kind != "cross":
        scores = scores + probe.record("position_bias", position_bias / probe.temperature)
    everywhere = torch.ones(1, 1, 1, k.size(-2), dtype=torch.bool, device=q.device)
    mask = probe.record("mask", probe.mask(everywhere if attention_mask is None else attention_mask == 0))
    weights = probe.record("weights", masked_softmax(probe.record("scores", scores), mask))
    return probe.record("heads", probe.gate(weights @ v)).transpose(1, 2).contiguous(), None


AttentionInterface.register(NAME, attend)
# With no mask function under the same name, a decoder would be given no mask, and would see the future.
AttentionMaskInterface.register(NAME, eager_mask)
