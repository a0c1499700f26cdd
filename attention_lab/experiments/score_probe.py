"""A probe for calling the attention function on its own."""

from torch import Tensor

from attention_lab.model import Probe


class ScoreProbe(Probe):
    """Keeps the scores and what they were divided by."""

    scores: Tensor
    divided_by: float

    def __init__(self, scaled: bool = True) -> None:
        self.scaled = scaled

    def divisor(self, sqrt_d_k: float) -> float:
        self.divided_by = sqrt_d_k if self.scaled else 1.0
        return self.divided_by

    def record(self, name: str, tensor: Tensor) -> Tensor:
        if name == "scores":
            self.scores = tensor
        return tensor
