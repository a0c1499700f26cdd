"""The model's own attention function, on numbers small enough to check with a pencil."""

from dataclasses import dataclass

import torch

from attention_lab.model import attention, causal_mask, listening
from attention_lab.runners.recording import Recorder

Matrix = list[list[float]]


@dataclass(frozen=True)
class Worked:
    dots: Matrix
    divisor: float
    scores: Matrix
    mask: list[list[bool]]
    weights: Matrix
    output: Matrix


def work_by_hand(q: Matrix, k: Matrix, v: Matrix, causal: bool = False) -> Worked:
    queries, keys, values = (torch.tensor(rows, dtype=torch.float64) for rows in (q, k, v))
    mask = causal_mask(len(q), queries.device) if causal else torch.ones(len(q), len(k), dtype=torch.bool)
    with listening(recorder := Recorder("divisor", "scores")):
        output, weights = attention(queries, keys, values, mask)
    divisor, scores = recorder.seen.values()
    dots = queries @ keys.T
    return Worked(dots.tolist(), divisor, scores.tolist(), mask.tolist(), weights.tolist(), output.tolist())
