"""What training minimises."""

from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from attention_lab.model import PAD, Cache, Classifier, Translator, padding_mask

from .data.batches import Batch, to_tensors


class _OutputLoss(torch.autograd.Function):
    """cross_entropy(x @ table.T, expected), summed, with its gradient worked out in the same pass.

    The logits are the largest tensor in training, and autograd would make five more of that size.
    """

    @staticmethod
    def forward(ctx: Any, x: Tensor, table: Tensor, expected: Tensor, smoothing: float) -> Tensor:
        logits = x @ table.T
        log_p = logits.log_softmax(dim=-1, dtype=table.dtype)
        rows = torch.arange(len(x), device=x.device)
        loss = -(1 - smoothing) * log_p[rows, expected].sum() - smoothing * log_p.sum() / len(table)
        d_logits = log_p.exp_().sub_(smoothing / len(table))
        d_logits[rows, expected] -= 1 - smoothing
        # Under mixed precision the logits are bfloat16, and the backward pass keeps to that.
        ctx.save_for_backward(*(tensor.to(logits.dtype) for tensor in (x, table, d_logits)))
        return loss

    @staticmethod
    def backward(ctx: Any, d_loss: Tensor) -> tuple[Tensor, Tensor, None, None]:
        x, table, d_logits = ctx.saved_tensors
        return d_logits @ table * d_loss, d_logits.T @ (x * d_loss), None, None


def predictions(batch: Batch) -> int:
    """Count the terms of the batch's loss: one for each target token after <s>, or one for each label."""
    return sum(len(example.target) - 1 if example.target else 1 for example in batch)


def summed_loss(model: Translator | Classifier, batch: Batch, smoothing: float = 0.0) -> Tensor:
    table = model.embedding.table.weight
    source, target = to_tensors(batch, table.device)
    if isinstance(model, Classifier):
        return cross_entropy(model(source), target, reduction="sum", label_smoothing=smoothing)
    read, expected = target[:, :-1], target[:, 1:]
    x = model.decode(read, model.encode(source), padding_mask(source), Cache())
    real = expected != PAD
    return _OutputLoss.apply(x[real], table, expected[real], smoothing)
