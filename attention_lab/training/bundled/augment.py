"""Clean corpus sentences, made to look as people type them."""

import random
from collections.abc import Sequence

from attention_lab.training.data.corpus import Pair

LOWER_CASE, NO_FULL_STOP, JOINED = 0.15, 0.15, 0.02


def as_typed(text: str, rng: random.Random) -> str:
    if rng.random() < LOWER_CASE:
        text = text.lower()
        # Someone who skips the capitals usually skips the full stop too.
        if rng.random() < 0.5:
            return text.removesuffix(".")
    return text.removesuffix(".") if rng.random() < NO_FULL_STOP else text


def typed_pairs(pairs: Sequence[Pair], rng: random.Random, joined: float = JOINED) -> list[Pair]:
    """Rewrite each source as people type, and join a share of the pairs into runs of two to four."""
    waiting = rng.sample(pairs, len(pairs))
    typed = []
    while waiting:
        count = rng.randint(2, 4) if rng.random() < joined else 1
        sources, targets = zip(*waiting[-count:], strict=True)
        del waiting[-count:]
        typed.append((as_typed(" ".join(sources), rng), " ".join(targets)))
    return typed
