"""From token ids to vectors that know their place (sections 3.4 and 3.5)."""

import math

import torch
from jaxtyping import Float, Int
from torch import Tensor, nn

from .config import Config
from .errors import InputError
from .tap import tap


def positional_encoding(length: int, d_model: int, base: float = 10_000.0) -> Float[Tensor, "length d_model"]:
    """PE[pos, 2i] = sin(pos / base^(2i / d_model)), and PE[pos, 2i + 1] is the cosine of the same angle."""
    # In float32 the angle would be wrong in its fourth decimal by position 5,000.
    position = torch.arange(length, dtype=torch.float64)[:, None]
    two_i = torch.arange(0, d_model, 2, dtype=torch.float64)
    angle = position / base ** (two_i / d_model)
    return torch.stack([angle.sin(), angle.cos()], dim=-1).flatten(-2).float()


class Embedding(nn.Module):
    """A learned vector for each token, plus a fixed one for its position."""

    encoding: Tensor

    def __init__(self, config: Config) -> None:
        super().__init__()
        self.d_model = config.d_model
        self.table = nn.Embedding(config.vocab_size, config.d_model)
        # Times √d_model, this gives entries of about 1: the size of the sinusoids.
        nn.init.normal_(self.table.weight, std=config.d_model**-0.5)
        self.dropout = nn.Dropout(config.dropout)
        self.register_buffer("encoding", positional_encoding(config.max_length, config.d_model), persistent=False)

    def forward(self, ids: Int[Tensor, "batch length"], start: int = 0) -> Float[Tensor, "batch length d_model"]:
        """`start` is the position of the first of `ids`: above 0 only while decoding."""
        end = start + ids.size(1)
        if end > len(self.encoding):
            raise InputError(f"The sequence has {end} tokens; this model's limit is {len(self.encoding)}.")
        ids = tap("tokens", ids)
        words = tap("embedding", self.table(ids) * math.sqrt(self.d_model))
        positions = tap("positions", self.encoding[start:end])
        x = tap("positioned", words + positions)
        return self.dropout(x)
