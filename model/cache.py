"""The key-value cache: what the decoder need not compute again at its next step."""

from collections import defaultdict
from dataclasses import dataclass, field

import torch
from jaxtyping import Float
from torch import Tensor


@dataclass
class KeyValues:
    """The keys and values that one attention has seen so far."""

    k: Tensor | None = None
    v: Tensor | None = None

    def append(
        self, k: Float[Tensor, "batch head key d_k"], v: Float[Tensor, "batch head key d_k"]
    ) -> tuple[Tensor, Tensor]:
        """Add the newest keys and values, and return all that it then holds."""
        self.k = k if self.k is None else torch.cat([self.k, k], dim=2)
        self.v = v if self.v is None else torch.cat([self.v, v], dim=2)
        return self.k, self.v

    def read(self) -> tuple[Tensor, Tensor]:
        assert self.k is not None and self.v is not None, "attention needs a context or a filled cache"
        return self.k, self.v


@dataclass
class Cache:
    """One translation's keys and values, by layer. It has seen `length` target tokens."""

    length: int = 0
    decoder: defaultdict[int, KeyValues] = field(default_factory=lambda: defaultdict(KeyValues))
    cross: defaultdict[int, KeyValues] = field(default_factory=lambda: defaultdict(KeyValues))
