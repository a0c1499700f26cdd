"""Attention sinks: tokens that most heads rest on whatever is being read (Xiao et al. 2024)."""

import numpy as np

from attention_lab.runs.attention import Attention

SAMPLED_ROWS, FEWEST_ROWS = 48, 4
LEAST_SHARE, NEARBY = 0.1, 3
"""A sink takes at least this share of all attention, from rows that are more than NEARBY positions away from it."""


def find_sinks(attention: Attention) -> list[int]:
    """Return the sinks' positions. They are measured, because a sink is often not the first token.

    A token that matters is read by a few rows. A sink is read by most, so the median over rows tells them apart.
    """
    shape = attention.shape
    rows = np.unique(np.linspace(0, shape.query - 1, SAMPLED_ROWS).astype(int))
    total = sum(attention.layers(slice(at, at + 1)).rows(rows).mean(axis=(0, 1)) for at in range(shape.layer))
    shares, sinks = np.asarray(total) / shape.layer, []
    for key in np.flatnonzero(shares.max(axis=0) >= LEAST_SHARE):
        far = shares[(abs(rows - key) > NEARBY) & (shares[:, key] > 0), key]
        # In a short text, every token gets a large share.
        if len(far) >= FEWEST_ROWS and np.median(far) >= max(LEAST_SHARE, 2 / shape.key):
            sinks.append(int(key))
    return sinks
