"""Heads that find an earlier copy of the token, and look at what came after it."""

from dataclasses import dataclass
from itertools import islice
from random import Random

import numpy as np

from attention_lab.bounds import whole_in_range
from attention_lab.locales import say
from attention_lab.model import InputError
from attention_lab.runners.base import BaseRunner
from attention_lab.runners.hf.gpt import Gpt
from attention_lab.runs.run import Floats

SHOWN_WORDS = 8


@dataclass(frozen=True, eq=False)
class Induction:
    """How much each head acts as an induction head and as a previous-token head, both as [layer, head]."""

    induction: Floats
    """The mean of weight[i, i - n + 1] over the second copy (Olsson et al. 2022)."""
    previous: Floats
    """The mean of weight[i, i - 1]."""
    text: str
    """A few random words, twice: short enough to see the stripe in."""


def induction_scores(model: BaseRunner, count: int = 50, seed: int = 0) -> Induction:
    """Score every head on `count` random tokens given twice, after the token that starts a text."""
    if not isinstance(model, Gpt):
        raise InputError(say("error.gpt_only"))
    reader = model.reader
    whole_in_range("count", count, 2, (reader.limit - 2) // 2)
    tokens = Random(seed).sample(range(len(reader.tokenizer)), len(reader.tokenizer))
    start = reader.read(reader.tokenizer.bos_token or ".")[0]
    weights = model.run(reader.written(start, tokens[:count] * 2)).attention["decoder"].weights
    rows = np.arange(weights.shape[-1])
    second = rows[-count:]
    # These are to be typed, so each has to be read back as one token.
    labels = ((token, reader.label(token)) for token in tokens)
    words = (
        word
        for token, word in labels
        if word.isascii() and word.isalpha() and reader.read(f"a {word}")[0].ids[-1] == token
    )
    return Induction(
        weights[:, :, second, second - count + 1].mean(axis=-1),
        weights[:, :, rows[1:], rows[:-1]].mean(axis=-1),
        " ".join([start.text, *list(islice(words, SHOWN_WORDS)) * 2]),
    )
