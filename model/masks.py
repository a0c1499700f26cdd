"""Masks. They are boolean, and True always means "may look"."""

import torch
from jaxtyping import Bool, Int
from torch import Tensor

from .tokenizer import PAD


def padding_mask(ids: Int[Tensor, "batch key"]) -> Bool[Tensor, "batch 1 1 key"]:
    """True at real tokens. The two axes of size 1 broadcast over heads and queries."""
    return (ids != PAD)[:, None, None, :]


def causal_mask(length: int, device: torch.device) -> Bool[Tensor, "query key"]:
    """True where the key does not come after the query."""
    return torch.ones(length, length, dtype=torch.bool, device=device).tril()


def window_mask(length: int, window: int, device: torch.device) -> Bool[Tensor, "query key"]:
    """True where the key is at most `window` positions from the query, on either side."""
    return torch.ones(length, length, dtype=torch.bool, device=device).tril(window).triu(-window)
