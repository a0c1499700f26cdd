"""The ways in which attention, a block or a stack may want to be called: its arguments, masks and batch order."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from inspect import Parameter
from itertools import product
from typing import Any

import torch
from torch import Tensor, nn

from ..source.names import INPUTS, SETTINGS, role_of
from ..source.sizes import VALUES
from .building import parameters
from .results import call, members, tensor

ENCODINGS: dict[str, Callable[[Tensor], Tensor]] = {
    "look": lambda mask: mask,
    "add": lambda mask: torch.zeros(mask.shape).masked_fill(~mask, -math.inf),
    "block": lambda mask: ~mask,
    "look:number": lambda mask: mask.float(),
    "block:number": lambda mask: 1 - mask.float(),
}
"""Each is made from a mask that is True where a query may look. The word before the colon is the convention."""
MIXED = [("add", "look"), ("add", "block"), ("look", "block"), ("block", "look")]
SHARED, BATCH_LAST = "query key", "query key batch"
SHAPES: dict[str, Callable[[Tensor], Tensor]] = {
    "batch 1 query key": lambda mask: mask,
    "batch query key": lambda mask: mask[:, 0],
    "batch 1 1 key": lambda mask: mask[:, :, -1:],
    "batch key": lambda mask: mask[:, 0, -1],
    "batch 1 key": lambda mask: mask[:, 0, -1:],
    SHARED: lambda mask: mask[0, 0],
    BATCH_LAST: lambda mask: mask[:, 0].permute(1, 2, 0),
}
"""Each is made from a mask of shape [batch, 1, query, key]."""
LENGTHS, FLAG = "lengths", "flag"
"""In place of a mask, some code takes each sentence's length, or True for "be causal"."""
PADDING_SHAPES = (*list(SHAPES)[:5], BATCH_LAST, LENGTHS)
CAUSAL_SHAPES = ("batch 1 query key", SHARED, "batch query key", FLAG, "batch key", "batch 1 1 key", BATCH_LAST)
MASK_ROLES = ("mask", "memory_mask", "padding_mask", "self_mask")
BATCH_FIRST, LENGTH_FIRST, WITH_HEADS = "batch length", "length batch", "batch head length"
CONSTANTS = VALUES | {"dropout": 0.0, "identity": nn.Identity()}
SETTING_OFFERS = {"d_k": ["d_k"], "scale": ["scale"], "device": ["device"], "dropout": ["dropout", "identity"]}
"""The constants that are tried for a required argument that is a setting, and not an input."""
Given = Mapping[str, Tensor]
"""The sequences "x", "context" and "values", and the masks "mask" and "causal"."""
Offers = Mapping[str | None, Sequence[str]]
"""What an argument may be given, by the role that its name suggests. None stands for any other name."""


@dataclass(frozen=True)
class Way:
    roles: Mapping[str, str]
    """What each argument gets: the name of a sequence, of a mask or of a constant."""
    forms: Mapping[str, tuple[str, str]]
    """The shape and the encoding of each mask."""
    layout: str = BATCH_FIRST

    def run(self, function: Callable[..., Any], given: Given, strict: bool = False) -> list[Any]:
        """Call it, and return all that it gives. Many layers return their weights or their masks too."""
        values = {role: self._value(role, given) for role in self.roles.values()}
        return members(call(function, strict=strict, **{name: values[role] for name, role in self.roles.items()}))

    def output(self, function: Callable[..., Any], given: Given, strict: bool = False) -> Tensor:
        """Call it, and return its output with the batch first."""
        results, shape = self.run(function, given, strict), self._swapped(given["x"]).shape
        found = next((each for each in results if getattr(each, "shape", None) == shape), results[0])
        return self._swapped(tensor(found))

    def unmasked(self) -> "Way":
        roles = {name: "none" if role in self.forms else role for name, role in self.roles.items()}
        return replace(self, roles=roles, forms={})

    def _swapped(self, sequence: Tensor) -> Tensor:
        return sequence.transpose(0, 1).contiguous() if self.layout == LENGTH_FIRST else sequence

    def _value(self, role: str, given: Given) -> object:
        if role not in self.forms:
            return self._swapped(given[role]) if role in given else CONSTANTS[role]
        shape, encoding = self.forms[role]
        if shape in (FLAG, LENGTHS):
            return shape == FLAG or given[role][:, 0, -1].sum(-1)
        return ENCODINGS[encoding](SHAPES[shape](given[role])).contiguous()


def ways(
    function: Callable[..., Any],
    offers: Offers,
    shapes: Mapping[str, Sequence[str]],
    needs: Sequence[str] = ("x",),
    layouts: Sequence[str] = (BATCH_FIRST, LENGTH_FIRST),
) -> list[Way]:
    """Return the ways to call it that hand over all it `needs`, likeliest first. Each mask may have these `shapes`."""
    found = []
    for layout, roles in product(layouts, _assignments(function, offers, list(shapes), needs)):
        masks = [mask for mask in shapes if mask in roles.values()]
        encodings = [(each,) * len(masks) for each in ENCODINGS] + (MIXED if len(masks) == 2 else [])
        for chosen, encoded in product(product(*(shapes[mask] for mask in masks)), dict.fromkeys(encodings)):
            if layout == LENGTH_FIRST or BATCH_LAST not in chosen:
                found.append(Way(roles, dict(zip(masks, zip(chosen, encoded, strict=True), strict=True)), layout))
    return found


def _assignments(
    function: Callable[..., Any], offers: Offers, masks: Sequence[str], needs: Sequence[str]
) -> list[dict[str, str]]:
    """Return ways to hand out the inputs. An argument that is named as a mask gets one, if there is one left."""
    own = parameters(function)
    roles = {name: role_of(name, INPUTS) for name in own}
    every = product(*(_choices(each, roles, offers) for each in own.values()))
    valid = [each for each in every if set(needs) <= set(each) and all(each.count(mask) < 2 for mask in masks)]
    found = [{name: role for name, role in zip(own, each, strict=True) if role} for each in valid]
    masked = [sum(role in masks for name, role in each.items() if roles[name] in MASK_ROLES) for each in found]
    most = max(masked, default=0)
    return [each for each, count in zip(found, masked, strict=True) if count == most][:16]


def _choices(parameter: Parameter, roles: Mapping[str, str | None], offers: Offers) -> list[str]:
    """Return what one argument may be given. "" leaves it at its default."""
    role, required = roles[parameter.name], parameter.default is Parameter.empty
    first, offered = parameter.name == next(iter(roles)), list(offers.get(role, ()))
    if required and not first and (setting := role_of(parameter.name, SETTINGS)) in SETTING_OFFERS:
        return SETTING_OFFERS[setting]
    if role is None and not required and parameter.default is not None:
        return [""]
    if first and (role is None or (role == "key" and "query" not in roles.values())):
        offered = list(dict.fromkeys(["x", *offered]))
    if role == "padding_mask" and "self_mask" in roles.values():
        offered = [each for each in offered if each != "causal"]
    if offered and ((required and role not in MASK_ROLES) or (role == "key" and "context" in offered)):
        return offered
    return [*offered, "none" if required else ""]
