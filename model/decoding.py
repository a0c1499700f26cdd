"""Greedy decoding: write the likeliest token, read it back, and repeat."""

import torch
from jaxtyping import Int
from torch import Tensor

from .cache import Cache
from .masks import padding_mask
from .tokenizer import BOS, EOS, PAD
from .transformer import Translator


def length_limit(source_length: int, max_length: int) -> int:
    """Return the most tokens to write. A damaged model may never write </s>, and no translation is this much longer."""
    return min(2 * source_length + 10, max_length)


@torch.no_grad()
def greedy_decode(model: Translator, source: Int[Tensor, "batch source"]) -> list[list[int]]:
    """Return the tokens written for each source. They end with EOS, unless the length limit cut them off."""
    memory, source_mask, cache = model.encode(source), padding_mask(source), Cache()
    limits = [length_limit(length, model.config.max_length) for length in (source != PAD).sum(dim=1).tolist()]

    likeliest = source.new_full((len(source), 1), BOS)
    written: list[list[int]] = [[] for _ in limits]
    for _ in range(max(limits)):
        # The cache holds what the earlier tokens gave, so the decoder reads only the newest.
        x = model.decode(likeliest, memory, source_mask, cache)
        likeliest = model.logits(x).argmax(dim=-1)
        written = [row + token for row, token in zip(written, likeliest.tolist(), strict=True)]
        if all(EOS in row for row in written):
            break

    rows = [row[:limit] for row, limit in zip(written, limits, strict=True)]
    return [row[: row.index(EOS) + 1] if EOS in row else row for row in rows]
