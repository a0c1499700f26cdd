"""Why scores are divided by √d_k: softmax on random queries and keys, with and without it."""

from dataclasses import dataclass

import torch
from torch import Tensor

from attention_lab.model import attention, listening
from attention_lab.runners.editing import Editor
from attention_lab.runners.recording import Recorder
from attention_lab.runs.intervention import Intervention

KEYS = 16
SIZES = tuple(2**n for n in range(11))


@dataclass(frozen=True)
class ScalingPoint:
    d_k: int
    spread: float
    """The standard deviation of the scores."""
    peak: float
    """The median of a row's largest weight."""
    gradient: float
    """The median Frobenius norm of d weights / d scores. Near 0, little can be learned through the softmax."""


def softmax_gradient(weights: Tensor) -> Tensor:
    """Return the Frobenius norm of each row's Jacobian, which is diag(w) - w wᵀ."""
    return torch.linalg.matrix_norm(weights.diag_embed() - weights[..., :, None] * weights[..., None, :])


def scaling_curve(scaled: bool, sizes: tuple[int, ...] = SIZES) -> list[ScalingPoint]:
    """Measure softmax at each size, on independent entries of mean 0 and variance 1 (the paper's footnote 4)."""
    generator = torch.Generator().manual_seed(0)
    points = []
    for d_k in sizes:
        q, k = torch.randn(2, 64, KEYS, d_k, generator=generator)
        with listening(Editor(Intervention(scaling=scaled)), recorder := Recorder("scores")):
            _, weights = attention(q, k, k)
        (scores,) = recorder.seen.values()
        peak, gradient = weights.amax(dim=-1).median(), softmax_gradient(weights).median()
        points.append(ScalingPoint(d_k, float(scores.std()), float(peak), float(gradient)))
    return points
