"""The layer scales its queries, so the function does not. The block leaves the head's size at its default.

Parts: attention masked_attention MultiHeadAttention EncoderBlock
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from torch import nn

if TYPE_CHECKING:
    from torch import Tensor


def mix(q: Tensor, k: Tensor, v: Tensor, mask: Tensor | None = None) -> Tensor:
    scores = q @ k.mT
    return (scores if mask is None else scores.masked_fill(mask, -1e4)).softmax(-1) @ v


class Attend(nn.Module):
    def __init__(self, dim: int, heads: int = 8, dim_head: int = 64) -> None:
        super().__init__()
        self.heads, self.scale = heads, dim_head**-0.5
        self.qkv, self.out = nn.Linear(dim, 3 * heads * dim_head), nn.Linear(heads * dim_head, dim)

    def forward(self, x: Tensor, mask: Tensor | None = None) -> Tensor:
        q, k, v = self.qkv(x).unflatten(-1, (3, self.heads, -1)).permute(2, 0, 3, 1, 4)
        # bug scale_none: « * self.scale» → «»
        return self.out(mix(q * self.scale, k, v, mask).transpose(1, 2).flatten(2))


class Layer(nn.Module):
    def __init__(self, dim: int, mlp_ratio: float = 2.0) -> None:
        super().__init__()
        self.attend, self.one, self.two, wide = Attend(dim), nn.LayerNorm(dim), nn.LayerNorm(dim), int(mlp_ratio * dim)
        self.mlp = nn.Sequential(nn.Linear(dim, wide), nn.GELU(), nn.Linear(wide, dim))

    def forward(self, x: Tensor) -> Tensor:
        x = x + self.attend(self.one(x))
        return x + self.mlp(self.two(x))
