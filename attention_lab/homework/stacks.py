"""A stack of the student's own blocks, right or wrong."""

from typing import Any

import torch
from torch import Tensor, nn

from .diagnosis import Faults, pick
from .modules import compare_forward
from .report import Mistake

FAULTS = ("stack_not_chained", "stack_first_only", "mask_ignored")


def check_stack(stack: Any, count: int, x: Tensor, *others: Tensor) -> None:
    """`others` are a block's other arguments, with the padding mask last."""
    layers = getattr(stack, "layers", None)
    if isinstance(layers, list | tuple):
        raise Mistake("plain_list")
    if not isinstance(layers, nn.ModuleList | nn.Sequential):
        raise Mistake("attribute", owner=type(stack).__name__, name="layers", kind="nn.ModuleList")
    blocks = list(layers)
    if len(blocks) != count:
        raise Mistake("stack_count", got=len(blocks), expected=count)
    if len(list(layers.parameters())) < sum(len(list(block.parameters())) for block in blocks):
        raise Mistake("stack_shared")

    def version(faults: Faults) -> Tensor:
        mask, output = torch.ones_like(others[-1]) if "mask_ignored" in faults else others[-1], x
        for block in pick(faults, blocks, {"stack_not_chained": blocks[-1:], "stack_first_only": blocks[:1]}):
            output = block(output.clone(), *others[:-1], mask)
        return output

    compare_forward(stack, [x, *others], version, FAULTS, "hint.stack")
