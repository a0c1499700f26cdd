"""Which tokens' vectors a model reads its answer from."""

from collections.abc import Sequence
from typing import Any

import torch

from attention_lab.model import Site
from attention_lab.runners.base import BaseRunner
from attention_lab.runs.run import Task


@torch.enable_grad()
def answer_positions(model: BaseRunner, task: Task) -> Sequence[int]:
    """Return the positions whose rows of the last attention reach the answer.

    For an answer that is not written, they are found by the gradient: one classifier reads its first token, another
    its last, and a third the mean of all.
    """
    length = len(task.axes[task.stack][0])
    if task.answer:
        return range(length)[-len(task.answer) :]
    gates = torch.ones(length, 1, device=model.device, requires_grad=True)
    last_heads = Site(task.stack, task.sizes[task.stack][0] - 1, "heads")

    def gate(site: Site, x: Any) -> Any:
        return x * gates if site == last_heads else x

    if not (size := model.step_logits(task, gate).square().sum()).requires_grad:
        return range(length)
    (gradient,) = model.gradients(size, [gates])
    return gradient[:, 0].nonzero()[:, 0].tolist() or range(length)
