"""Batches of about the same number of tokens, with next to no padding."""

import random
from array import array
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from attention_lab.model import pad_batch

BATCHES_A_STEP = 4


class Example(NamedTuple):
    source: list[int]
    target: Sequence[int] = ()
    """For a translator: <s>, the pieces, </s>."""
    probabilities: Sequence[float] = ()
    """For a classifier: one for each label."""

    @property
    def tokens(self) -> int:
        return len(self.source) + len(self.target)

    @property
    def predictions(self) -> int:
        """The number of terms in its loss: one for each target token after <s>, or one for its label."""
        return len(self.target) - 1 if self.target else 1


ExampleBatch = list[Example]
Integers = NDArray[np.int64]


class PackedExamples(Sequence[Example]):
    """A list of examples at four bytes a token, where Python's lists of integers take up to forty."""

    def __init__(self) -> None:
        self.ids, self.edges = array("i"), array("q", [0])
        self.probabilities: list[Sequence[float]] = []

    def append(self, example: Example) -> None:
        for side in (example.source, example.target):
            self.ids.extend(side)
            self.edges.append(len(self.ids))
        self.probabilities.append(example.probabilities)

    def __len__(self) -> int:
        return len(self.probabilities)

    def __getitem__(self, index: Any) -> Any:
        row = range(len(self))[index]
        start, middle, end = self.edges[2 * row : 2 * row + 3]
        return Example(self.ids[start:middle].tolist(), self.ids[middle:end].tolist() or (), self.probabilities[row])


def like_lengths(examples: Sequence[Example], tokens: float, rng: random.Random) -> list[Integers]:
    """Return the indices of the examples, in batches of up to that many tokens. `rng` orders those of equal length."""
    if isinstance(examples, PackedExamples):
        lengths = np.diff(examples.edges)
    else:
        lengths = np.array([len(side) for example in examples for side in (example.source, example.target)])
    source, target = lengths[::2], lengths[1::2]
    order = np.lexsort((np.fromiter((rng.random() for _ in range(len(examples))), float), source, target))
    cuts, size = [], 0
    for place, count in enumerate((source + target)[order].tolist()):
        if place and size + count > tokens:
            cuts.append(place)
            size = 0
        size += count
    return np.split(order, cuts)


def plan_steps(examples: Sequence[Example], tokens: int, rng: random.Random) -> list[list[Integers]]:
    """Return an epoch's steps. Each has several batches of different lengths, so none learns from one length alone.

    A saved run resumes from its seed, so the order must never change.
    """
    batches = like_lengths(examples, tokens / BATCHES_A_STEP, rng)
    rng.shuffle(batches)
    return [batches[start : start + BATCHES_A_STEP] for start in range(0, len(batches), BATCHES_A_STEP)]


def to_tensors(batch: ExampleBatch, device: torch.device) -> tuple[Tensor, Tensor]:
    """Return a translator's padded sources and targets."""
    return pad_batch([each.source for each in batch]).to(device), pad_batch([each.target for each in batch]).to(device)
