"""Muon (Jordan et al. 2024): momentum, with each matrix's update made close to orthogonal.

torch.optim.Muon always orthogonalises in bfloat16, which is many times slower on a CPU that lacks it.
"""

from collections.abc import Iterable
from concurrent.futures import Executor
from itertools import repeat
from typing import Any

import torch
from torch import Tensor


def orthogonalise(matrix: Tensor, steps: int = 4) -> Tensor:
    """Move every singular value of a wide matrix towards 1, by a quintic Newton-Schulz iteration."""
    a, b, c = 3.4445, -4.7750, 2.0315
    x = matrix / (matrix.norm() + 1e-7)
    gram = x @ x.mT
    # The fourth-power norm bounds the largest singular value more tightly, which saves a step.
    bound = gram.norm() + 1e-12
    x, gram = x / bound.sqrt(), gram / bound
    for step in range(steps):
        gram = x @ x.mT if step else gram
        x = torch.addmm(x, torch.addmm(gram, gram, gram, beta=b, alpha=c), x, beta=a)
    return x


class Muon(torch.optim.Optimizer):
    """Updates are scaled to the size of AdamW's, so that one learning rate serves both."""

    def __init__(self, matrices: Iterable[Tensor], pool: Executor, mixed: bool = False, **settings: float) -> None:
        super().__init__(matrices, {"lr": 1e-3, "momentum": 0.93, "weight_decay": 0.0} | settings)
        self.pool, self.precision = pool, torch.bfloat16 if mixed else torch.float32

    def step(self, closure: Any = None) -> Any:
        for group in self.param_groups:
            for matrix in group["params"]:
                if not self.state[matrix]:
                    self.state[matrix]["velocity"] = torch.zeros_like(matrix)
            list(self.pool.map(self._update, group["params"], repeat(group)))

    @torch.no_grad()
    def _update(self, matrix: Tensor, group: dict[str, Any]) -> None:
        assert matrix.grad is not None
        velocity = self.state[matrix]["velocity"].lerp_(matrix.grad, 1 - group["momentum"])
        ahead = matrix.grad.lerp(velocity, group["momentum"]).to(self.precision)
        update = orthogonalise(ahead.T).T if matrix.size(0) > matrix.size(1) else orthogonalise(ahead)
        matrix.mul_(1 - group["lr"] * group["weight_decay"])
        matrix.add_(update, alpha=-group["lr"] * 0.2 * max(matrix.shape) ** 0.5)
