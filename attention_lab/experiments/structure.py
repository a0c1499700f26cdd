"""Find how a Hugging Face model with one stack is built, by watching one forward pass.

Nothing is looked up by the model's name. The order of the parts is the order in which they ran, and a residual sum is
reported only where the numbers show one.
"""

import copy
from dataclasses import dataclass, field
from itertools import chain
from typing import Any, Literal

import torch
from torch import Tensor, nn

Role = Literal[
    "embedding", "positions", "segments", "layer_norm", "rms_norm", "attention", "feed", "add", "linear"
]  # fmt: skip


class UnknownStructure(ValueError):
    """The model's layers are not attention and then a feed-forward network, each inside a residual sum."""


@dataclass(frozen=True, eq=False)
class ModuleCall:
    """One call of a module that has weights of its own, or of a whole layer."""

    name: str
    module: nn.Module
    given: Tensor
    result: Tensor


@dataclass(frozen=True, eq=False)
class DiagramBox:
    """One box of the diagram."""

    role: Role
    result: Tensor
    calls: list[ModuleCall] = field(default_factory=list)
    skips: int = 0
    """For a residual sum, the number of parts just before it that its shortcut goes around."""


@dataclass(frozen=True, eq=False)
class Structure:
    before: list[DiagramBox]
    layer: list[DiagramBox]
    after: list[DiagramBox]
    layers: int

    def part(self, role: Role) -> DiagramBox:
        """Return the layer's first part of that role."""
        return next(part for part in self.layer if part.role == role)

    @property
    def pre_norm(self) -> bool:
        return self.layer[0].role != "attention"

    @property
    def gated(self) -> bool:
        """Whether the feed-forward network makes two wide vectors, and multiplies them into one."""
        *widening, narrowing = (call for call in self.part("feed").calls if not _is_norm(call.module))
        return sum(call.result.size(-1) for call in widening) == 2 * narrowing.given.size(-1)


@torch.no_grad()
def structure_of(model: Any, ids: list[int], layer: int = 0) -> Structure:
    """Run `model` on those tokens, and return its parts before the layers, in one layer, and after the layers."""
    calls, layers = _watch(model, ids)
    ends = [index for index, call in enumerate(calls) if call.module in layers]
    if len(ends) != len(layers) or not layers:
        raise UnknownStructure

    def inside(end: int) -> list[ModuleCall]:
        return [call for call in calls if call.name.startswith(f"{calls[end].name}.")]

    before = calls[: ends[0] - len(inside(ends[0]))]
    return Structure(
        before=[DiagramBox(_role(call), call.result, [call]) for call in before],
        layer=_layer_parts(calls[ends[layer]], inside(ends[layer])),
        after=[DiagramBox(_role(call), call.result, [call]) for call in calls[ends[-1] + 1 :]],
        layers=len(layers),
    )


def _watch(model: Any, ids: list[int]) -> tuple[list[ModuleCall], list[nn.Module]]:
    """Return every call in the order in which they ended, and the layers.

    The hooks go on a copy that shares the weights, because other visitors are using the model itself.
    """
    twin = copy.deepcopy(model, {id(each): each for each in chain(model.parameters(), model.buffers())})
    twin.set_attn_implementation("eager")
    layers = list(next((each for each in twin.modules() if isinstance(each, nn.ModuleList)), []))
    names = {module: name for name, module in twin.named_modules()}
    calls: list[ModuleCall] = []

    def note(module: nn.Module, args: tuple[Tensor, ...], kwargs: dict[str, Tensor], output: Any) -> None:
        given = args[0] if args else next(iter(kwargs.values()))
        calls.append(ModuleCall(names[module], module, given, output if isinstance(output, Tensor) else output[0]))

    for module in names:
        is_leaf = next(module.children(), None) is None
        if module in layers or (is_leaf and (_is_norm(module) or hasattr(module, "weight"))):
            module.register_forward_hook(note, with_kwargs=True)
    twin(input_ids=torch.tensor([ids], device=model.device))
    return calls, layers


def _layer_parts(layer: ModuleCall, calls: list[ModuleCall]) -> list[DiagramBox]:
    """A sublayer ends at the call whose result, added to the running vector, is what the model goes on with."""
    parts: list[DiagramBox] = []
    branch: list[ModuleCall] = []
    running, roles = layer.given, list[Role](["attention", "feed"])
    for call, onward in zip(calls, [*(call.given for call in calls[1:]), layer.result], strict=True):
        branch.append(call)
        first = branch[0]
        if _is_norm(first.module) and _is_sum(onward, first.result, call.result):
            # The sum starts from the norm's result, so that norm is on the main path: it ends the sublayer before.
            parts.append(DiagramBox(_role(first), first.result, [branch.pop(0)]))
        elif not _is_sum(onward, running, call.result):
            continue
        if not roles:
            raise UnknownStructure
        sublayer = _sublayer(roles.pop(0), branch)
        parts += [*sublayer, DiagramBox("add", onward, skips=len(sublayer))]
        running, branch = onward, []
    if roles or not all(_is_norm(call.module) for call in branch):
        raise UnknownStructure
    return parts + [DiagramBox(_role(call), call.result, [call]) for call in branch]


def _sublayer(role: Role, calls: list[ModuleCall]) -> list[DiagramBox]:
    """Norms before the first matrix or after the last get boxes of their own. Others stay inside the sublayer's."""
    first, *_, last = (index for index, call in enumerate(calls) if not _is_norm(call.module))
    each = [DiagramBox(_role(call), call.result, [call]) for call in calls]
    return [*each[:first], DiagramBox(role, calls[last].result, calls[first : last + 1]), *each[last + 1 :]]


def _is_sum(total: Tensor, first: Tensor, second: Tensor) -> bool:
    return total.shape == first.shape == second.shape and torch.allclose(total, first + second, rtol=1e-4, atol=1e-6)


def _is_norm(module: nn.Module) -> bool:
    return "Norm" in type(module).__name__


def _role(call: ModuleCall) -> Role:
    if _is_norm(call.module):
        # Layer norm takes the mean away, so it is blind to a number that is added to every entry. RMSNorm is not.
        x = torch.linspace(-1, 1, call.given.size(-1)).to(call.given)
        return (
            "layer_norm"
            if torch.allclose(call.module.forward(x), call.module.forward(x + 1), atol=0.02)
            else "rms_norm"
        )
    if not isinstance(call.module, nn.Embedding):
        return "linear"
    name = call.name.rpartition(".")[2]
    return "segments" if "type" in name else "positions" if "pos" in name or name == "wpe" else "embedding"
