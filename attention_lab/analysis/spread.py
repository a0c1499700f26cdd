"""How widely and how far each head looks."""

import numpy as np

from attention_lab.runners.run import Attention, Floats, Run


def _bits(weights: Floats) -> Floats:
    return -(weights * np.log2(weights, out=np.zeros_like(weights), where=weights > 0)).sum(axis=-1)


def _mean_over_rows(values: Floats, attention: Attention) -> Floats:
    """A row with every key blocked has no distribution, so it is left out."""
    rows = attention.mask.any(axis=-1).sum(axis=-1)
    return (values.sum(axis=-1) / np.maximum(rows, 1)).astype(np.float32)


def entropy(attention: Attention) -> Floats:
    """[layer, head]: the mean entropy of a row, in bits. 0 is one key; log2(n) is n keys evenly."""
    return _mean_over_rows(_bits(attention.weights), attention)


def attention_distance(attention: Attention) -> Floats:
    """[layer, head]: the mean number of positions between a query and the keys it reads, by weight."""
    queries, keys = np.indices(attention.weights.shape[-2:], dtype=np.float32)
    return _mean_over_rows((attention.weights * np.abs(queries - keys)).sum(axis=-1), attention)


def clearest_head(run: Run, kind: str) -> tuple[int, int]:
    """The layer and head in which knowing the query tells most about the key: sharp rows that differ."""
    attention = run.pick(kind)
    information = _bits(attention.weights.mean(axis=-2)) - entropy(attention)
    layer, head = np.unravel_index(information.argmax(), information.shape)
    return int(layer), int(head)
