"""Greedy decoding: write the likeliest token, read it back, and repeat."""

from collections.abc import Sequence

import torch
from jaxtyping import Int
from torch import Tensor

from .cache import Cache
from .masks import padding_mask
from .probe import NO_PROBE, Probe
from .tokenizer import BOS, EOS, PAD
from .transformer import Translator


def length_limit(source_length: int, max_length: int) -> int:
    """The most tokens to write. A damaged model may never write </s>, and no translation is this much longer."""
    return min(2 * source_length + 10, max_length)


@torch.no_grad()
def greedy_decode(
    model: Translator, source: Int[Tensor, "batch source"], probe: Probe = NO_PROBE, guess: Sequence[int] = ()
) -> list[list[int]]:
    """The tokens written for each source. They end with EOS, unless the length limit cut them off.

    `guess` is a likely answer, such as the translation before an edit. It is checked in one pass, and
    decoding starts where it first goes wrong. That saves time and, under a causal mask, changes nothing.
    """
    memory, source_mask, cache = model.encode(source, probe), padding_mask(source), Cache()
    limits = [length_limit(length, model.config.max_length) for length in (source != PAD).sum(dim=1).tolist()]

    def predict(tokens: Tensor) -> Tensor:
        logits = model.logits(model.decode(tokens, memory, source_mask, cache, probe), probe)
        return logits.argmax(dim=-1)

    read = source.new_tensor([BOS, *guess[: min(limits) - 1]]).expand(len(source), -1)
    written = predict(read)
    confirmed = int((written[:, :-1] == read[:, 1:]).all(dim=0).cumprod(dim=0).sum())
    written = written[:, : confirmed + 1]
    cache.rewind(confirmed + 1)

    while written.size(1) < max(limits) and not (written == EOS).any(dim=1).all():
        written = torch.cat([written, predict(written[:, -1:])], dim=1)

    rows = [row[:limit] for row, limit in zip(written.tolist(), limits, strict=True)]
    return [row[: row.index(EOS) + 1] if EOS in row else row for row in rows]
