"""Learns the codebook by k-means (Lloyd 1982): each entry is the mean of the patches that are nearest to it."""

from collections import Counter
from collections.abc import Iterable

import numpy as np

from attention_lab.runners.own.codebook import Codebook, Pixels, cut, nearest

from .shapes import GRID, PATCH

ROUNDS = 20


def learn_codebook(pictures: Iterable[Pixels], size: int) -> Codebook:
    """Cluster the pictures' patches into a codebook, in which code 0 is the commonest."""
    seen = Counter(patch.tobytes() for picture in pictures for patch in cut(picture, PATCH)).most_common()
    points = np.array([np.frombuffer(patch, np.uint8) for patch, _ in seen], dtype=np.float64)
    counts = np.array([count for _, count in seen])
    centres = _far_apart(points, size)
    for _ in range(ROUNDS):
        weights = (nearest(points, centres) == np.arange(size)[:, None]) * counts
        totals = weights.sum(axis=1, keepdims=True)
        centres = np.where(totals > 0, weights @ points / totals.clip(min=1), centres)
    centres = centres[np.argsort(-totals[:, 0], kind="stable")]
    return Codebook(centres.round().astype(np.uint8).reshape(size, PATCH, PATCH, 3), GRID, GRID)


def _far_apart(points: np.ndarray, size: int) -> np.ndarray:
    """Choose starting points, each the furthest from those before it, so that a rare patch gets an entry too."""
    squares, chosen, gaps = (points**2).sum(axis=1), [0], np.full(len(points), np.inf)
    while len(chosen) < size:
        gaps = np.minimum(gaps, squares + squares[chosen[-1]] - 2 * points @ points[chosen[-1]])
        chosen.append(int(gaps.argmax()))
    return points[chosen]
