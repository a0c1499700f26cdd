"""Dropout that draws from its batch's own generator, so that batches can go side by side and a run still repeats."""

from contextvars import ContextVar

import numpy as np
import torch
from torch import Tensor, nn

batch_generator: ContextVar[np.random.Generator] = ContextVar("batch_generator")
LEVELS = 2**16


class BatchDropout(nn.Dropout):
    """On a CPU, 16 random bits for each value are also several times quicker than PyTorch's own draws."""

    def forward(self, x: Tensor) -> Tensor:
        if not (self.training and x.is_cpu and (generator := batch_generator.get(None))):
            return super().forward(x)
        kept = generator.integers(LEVELS, size=x.shape, dtype=np.uint16) >= round(self.p * LEVELS)
        return x * torch.from_numpy(kept * np.float32(1 / (1 - self.p)))
