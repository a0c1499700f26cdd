"""The ways in which attention, a block or a stack may want to be called: its arguments, masks and batch order."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

import torch
from torch import Tensor

from ..source.names import INPUTS, role_of
from .building import parameters
from .versions import call

ENCODINGS: dict[str, Callable[[Tensor], Tensor]] = {
    "look": lambda mask: mask,
    "add": lambda mask: torch.zeros(mask.shape).masked_fill(~mask, -math.inf),
    "block": lambda mask: ~mask,
    "look:number": lambda mask: mask.float(),
    "block:number": lambda mask: 1 - mask.float(),
}
"""From a mask that is True where a query may look. The word before the colon is the convention."""
MIXED = (("add", "look"), ("add", "block"), ("look", "block"), ("block", "look"))
BATCH_LAST = "query key batch"
"""Only code that has the length on its first axis takes a mask of this shape."""
SHAPES: dict[str, Callable[[Tensor], Tensor]] = {
    "batch 1 query key": lambda mask: mask,
    "batch query key": lambda mask: mask[:, 0],
    "batch 1 1 key": lambda mask: mask[:, :, -1:],
    "batch key": lambda mask: mask[:, 0, -1],
    "batch 1 key": lambda mask: mask[:, 0, -1:],
    "query key": lambda mask: mask[0, 0],
    BATCH_LAST: lambda mask: mask[:, 0].permute(1, 2, 0),
}
"""From a mask of shape [batch, 1, query, key]."""
LENGTHS, FLAG = "lengths", "flag"
"""In place of a mask, some code takes each sentence's length, or True for "be causal"."""
PADDING_SHAPES = (*list(SHAPES)[:5], BATCH_LAST, LENGTHS)
CAUSAL_SHAPES = ("batch 1 query key", "query key", "batch query key", FLAG, "batch key", "batch 1 1 key", BATCH_LAST)
MASK_ROLES = ("mask", "memory_mask", "padding_mask", "self_mask")


@dataclass(frozen=True)
class Way:
    roles: Mapping[str, str]
    """What each argument gets: the name of a sequence or of a mask, or "none"."""
    forms: Mapping[str, tuple[str, str]]
    """The shape and the encoding of each mask."""
    batch_first: bool = True

    def run(self, function: Callable[..., Any], given: Mapping[str, Tensor], strict: bool = False) -> Any:
        """Call it with these sequences and masks, and return its whole result."""
        values = {role: self._value(role, given) for role in self.roles.values()}
        return call(function, strict=strict, **{name: values[role] for name, role in self.roles.items()})

    def output(self, function: Callable[..., Any], given: Mapping[str, Tensor], strict: bool = False) -> Any:
        """Return its output with the batch first. Many layers return their weights or their masks too."""
        x, result = given["x"], self.run(function, given, strict)
        shape = x.shape if self.batch_first else x.transpose(0, 1).shape
        every = list(result.values() if isinstance(result, dict) else result) if _is_several(result) else [result]
        result = next((each for each in every if getattr(each, "shape", None) == shape), every[0])
        return result if self.batch_first or not isinstance(result, Tensor) else result.transpose(0, 1)

    def unmasked(self) -> "Way":
        roles = {name: "none" if role in self.forms else role for name, role in self.roles.items()}
        return Way(roles, {}, self.batch_first)

    def _value(self, role: str, given: Mapping[str, Tensor]) -> object:
        if role not in self.forms:
            value = given.get(role)
            return value if value is None or self.batch_first else value.transpose(0, 1).contiguous()
        shape, encoding = self.forms[role]
        if shape in (FLAG, LENGTHS):
            return shape == FLAG or given[role][:, 0, -1].sum(-1)
        return ENCODINGS[encoding](SHAPES[shape](given[role])).contiguous()


def _is_several(result: object) -> bool:
    return isinstance(result, tuple | list | dict) and len(result) > 0


def assignments(
    function: Callable[..., Any], options: Mapping[str | None, Sequence[str]], masks: Sequence[str]
) -> list[dict[str, str]]:
    """Return ways to hand out the sequences and the `masks`, likeliest first.

    `options` says what an argument may get, by the role that its name suggests. None stands for any other name.
    An argument that is named as a mask always gets one, if there is one left.
    """
    own = parameters(function)
    roles = {name: role_of(name, INPUTS) for name in own}
    choices = []
    for index, (name, parameter) in enumerate(own.items()):
        role, required = roles[name], parameter.default is parameter.empty
        offered = list(options.get(role, ()))
        if role is None:
            offered = sorted(offered, key=lambda each: each != "x") if index == 0 else offered
            offered = offered if required or parameter.default is None else []
        elif index == 0 and role == "key" and "query" not in roles.values():
            offered = ["x", *offered]
        elif role == "padding_mask" and "self_mask" in roles.values():
            offered = [each for each in offered if each != "causal"]
        wanted = (required and role not in MASK_ROLES) or (role == "key" and "context" in offered)
        spare = [] if offered and wanted else ["none" if required else ""]
        choices.append(offered + spare)
    found = [dict(zip(own, each, strict=True)) for each in product(*choices)]
    found = [each for each in found if "x" in each.values() and all([*each.values()].count(mask) < 2 for mask in masks)]

    def masked(each: Mapping[str, str]) -> int:
        return sum(each[name] in masks for name in own if roles[name] in MASK_ROLES)

    most = max(map(masked, found), default=0)
    return [{name: role for name, role in each.items() if role} for each in found if masked(each) == most][:16]


def ways(assigned: Sequence[Mapping[str, str]], shapes: Mapping[str, Sequence[str]]) -> Iterator[Way]:
    """Yield each assignment with each batch order and each form of its masks, which may have these `shapes`."""
    for batch_first, roles in product((True, False), assigned):
        masks = [mask for mask in shapes if mask in roles.values()]
        encodings = [(each,) * len(masks) for each in ENCODINGS] + list(MIXED) * (len(masks) == 2)
        for chosen, encoded in product(product(*(shapes[mask] for mask in masks)), dict.fromkeys(encodings)):
            if not (batch_first and BATCH_LAST in chosen):
                yield Way(roles, dict(zip(masks, zip(chosen, encoded, strict=True), strict=True)), batch_first)


def padding(batch: int, queries: int, keys: int) -> Tensor:
    """Return a [batch, 1, query, key] mask in which every sentence has real tokens and padding."""
    lengths = torch.tensor([keys - 1, 1 + keys // 4, keys - 1][:batch])
    return (torch.arange(keys) < lengths[:, None])[:, None, None].expand(-1, 1, queries, -1)


def scattered(*shape: int) -> Tensor:
    """Return a random mask. Every row has a key to look at and a blocked one, so not even its inverse gives NaN."""
    mask, rows = torch.rand(shape) < 0.5, torch.arange(shape[-2])
    mask[..., rows, rows % shape[-1]] = True
    mask[..., rows, (rows + 1) % shape[-1]] = False
    return mask
