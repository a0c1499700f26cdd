"""How widely and how far each head looks."""

import numpy as np

from attention_lab.runs.run import Attention, Floats, Run


def _bits(weights: Floats) -> Floats:
    """Return each row's entropy. It goes layer by layer, by the natural logarithm, which NumPy vectorises."""
    nats = [np.vecdot(layer, np.log(np.maximum(layer, np.float32(1e-30)))) for layer in weights]
    return np.abs(np.stack(nats)) / np.float32(np.log(2))


def _mean_over_rows(values: Floats, attention: Attention) -> Floats:
    """Return each head's mean over its rows, leaving out any row whose keys are all blocked."""
    rows = np.broadcast_to(attention.compact_mask.any(axis=-1), values.shape).sum(axis=-1)
    return (values.sum(axis=-1) / np.maximum(rows, 1)).astype(np.float32)


def entropy(attention: Attention) -> Floats:
    """Return the mean entropy of a row in bits, as [layer, head]. 0 is one key; log2(n) is n keys evenly."""
    return _mean_over_rows(_bits(attention.weights), attention)


def attention_distance(attention: Attention) -> Floats:
    """Return how many positions lie between a query and its keys, as a mean by weight: [layer, head]."""
    queries, keys = np.indices(attention.weights.shape[-2:], dtype=np.float32)
    return _mean_over_rows(np.vecdot(attention.weights, np.abs(queries - keys)), attention)


def clearest_head(run: Run, kind: str, entropies: Floats | None = None) -> tuple[int, int]:
    """Return the layer and head in which knowing the query tells most about the key: sharp rows that differ.

    Cross attention takes it from the last layer, and prefers one that reads the words that the whole layer reads.
    Other sharp heads often step through the source in order, which a newcomer takes for a wrong translation.
    Self-attention avoids a head whose words read mostly themselves, which shows nothing of how words are related.
    """
    attention = run.pick(kind)
    information = _bits(attention.weights.mean(axis=-2)) - (entropy(attention) if entropies is None else entropies)
    if kind == "cross":
        words = [not piece.special for piece in attention.keys.pieces]
        shared = attention.weights * attention.weights.mean(axis=1, keepdims=True)
        information *= shared[..., words].sum(axis=-1).mean(axis=-1)
        information[:-1] = -np.inf
    else:
        information[attention.weights.diagonal(axis1=-2, axis2=-1).mean(axis=-1) > 0.5] *= 0.1
    layer, head = np.unravel_index(information.argmax(), information.shape)
    return int(layer), int(head)
