"""The loss of a translator, without holding more than one tensor of the logits' size."""

from typing import Any

import torch
from torch import Tensor

from attention_lab.model import PAD, Cache, Translator, padding_mask

ROWS_AT_ONCE = 32
"""So many rows of logits stay in a CPU's cache from one operation to the next."""


class _OutputLoss(torch.autograd.Function):
    """cross_entropy(x @ table.T, expected), summed, with its gradient worked out in the same pass.

    The logits are the largest tensor in training, and autograd would make five more of that size.
    """

    @staticmethod
    def forward(ctx: Any, x: Tensor, table: Tensor, expected: Tensor, smoothing: float) -> Tensor:
        logits, loss = x @ table.T, table.new_zeros(())
        at_once = ROWS_AT_ONCE if x.is_cpu else len(x)
        for rows, right in zip(logits.split(at_once), expected[:, None].split(at_once), strict=True):
            log_p = rows.log_softmax(dim=-1, dtype=table.dtype)
            loss -= (1 - smoothing) * log_p.gather(1, right).sum() + smoothing * log_p.sum() / len(table)
            rows.copy_(log_p.exp_().sub_(smoothing / len(table)).scatter_(1, right, smoothing - 1, reduce="add"))
        # The logits have become their own gradient. Under mixed precision it is bfloat16, as the backward pass then is.
        ctx.save_for_backward(x.to(logits.dtype), table.to(logits.dtype), logits)
        return loss

    @staticmethod
    def backward(ctx: Any, d_loss: Tensor) -> tuple[Tensor, Tensor, None, None]:
        x, table, d_logits = ctx.saved_tensors
        return d_logits @ table * d_loss, d_logits.T @ (x * d_loss), None, None


def translation_loss(model: Translator, source: Tensor, read: Tensor, expected: Tensor, smoothing: float) -> Tensor:
    """Return the summed loss of predicting `expected` where the decoder is given `read`. Padding adds none."""
    x = model.decode(read, model.encode(source), padding_mask(source), Cache())
    real = expected != PAD
    return _OutputLoss.apply(x[real], model.embedding.table.weight, expected[real], smoothing)
