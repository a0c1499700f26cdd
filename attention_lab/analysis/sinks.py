"""Attention sinks: tokens that a layer's heads rest on whatever is being read (Xiao et al. 2024)."""

import numpy as np

from attention_lab.runs.attention import Attention

SAMPLED_ROWS, FEWEST_ROWS, MANY_ROWS = 48, 4, 12
"""Near the end of a text, a few rows may all read a word that matters. There, the mean of all layers is judged."""
LEAST_SHARE, NEARBY = 0.1, 3
"""A sink takes at least this share of a layer's attention, from rows more than NEARBY positions away."""


def find_sinks(attention: Attention) -> list[int]:
    """Return the sinks' positions. They are measured, because a sink is often not the first token.

    A token that matters is read by a few rows. A sink is read by most, so the median over rows tells them apart.
    Each layer is judged alone: SmolLM2's early layers rest on a "the", and its later ones on the first token.
    """
    shape = attention.shape
    rows = np.unique(np.linspace(0, shape.query - 1, SAMPLED_ROWS).astype(int))
    shares = np.array([attention.layers(slice(at, at + 1)).rows(rows)[0].mean(axis=0) for at in range(shape.layer)])
    # In a short text, every token gets a large share.
    least, sinks = max(LEAST_SHARE, 3 / shape.key), []
    for key in np.flatnonzero(shares.max(axis=(0, 1)) >= least):
        far = shares[:, (abs(rows - key) > NEARBY) & shares[:, :, key].any(axis=0), key]
        far = far if far.shape[1] >= MANY_ROWS else far.mean(axis=0, keepdims=True)
        if far.shape[1] >= FEWEST_ROWS and np.median(far, axis=1).max() >= least:
            sinks.append(int(key))
    return sinks
