"""Compares a student's attention layer or block with the paper's, however it stores its weights.

Every matrix is filled with one number, and every token is one number repeated. Then fused projections, a module for
each head and any order of heads all compute the same thing, and a wrong scale, axis, reshape or mask still shows.
What equal weights would hide, such as one projection used twice, is found afterwards from gradients.
"""

from collections.abc import Callable, Sequence

import torch
from torch import Tensor, nn

from ..report import Mistake, Unsure
from ..source.sizes import D_MODEL, HEADS
from .anatomy import SQUARE, has_gate, is_matrix, is_wide, matrices, norms
from .building import Build
from .calling import Way
from .trials import Specification, Trial
from .versions import DesignChoices

GAIN = 1.2
"""What each levelled matrix multiplies a token by. It is not 1, so that a missing projection shows."""


def level_tokens(batch: int, length: int) -> Tensor:
    """Return tokens that are each one number. Every sentence has both signs, or a ReLU could hide a fault."""
    signs = (-1) ** (torch.arange(length) + torch.arange(batch)[:, None])
    return (signs * (0.2 + 0.8 * torch.rand(batch, length)))[:, :, None].repeat(1, 1, D_MODEL)


def stand_in_norm(place: int, x: Tensor) -> Tensor:
    """A real norm would erase a token that is one number repeated. This marks it with the norm's place instead."""
    return x * (0.6, 0.7, 0.5)[place % 3] + (-0.2, 0.3, 0.1)[place % 3]


def levelled(module: nn.Module, keep_norms: bool = False) -> nn.Module:
    """Make each matrix multiply such a token by GAIN, clear the biases, and put stand-ins in the norms' place."""
    readers = {each.weight for each in module.modules() if isinstance(each, nn.Linear | nn.Conv1d)}
    for parameter in module.parameters():
        if not is_matrix(parameter):
            parameter.mul_(bool(parameter.min() == parameter.max()))
        elif parameter in readers:
            outputs, inputs = parameter.shape[:2]
            parameter.fill_(GAIN / (inputs if inputs == outputs else max(inputs, D_MODEL)))
        else:
            # A bare matrix does not say which side it reads. A feed-forward network's two share the difference.
            parameter.fill_(GAIN / (parameter.numel() ** 0.5 if is_wide(parameter) else D_MODEL))
    places: dict[object, int] = {}
    module.register_forward_pre_hook(lambda *_: places.clear())

    def stand_in(norm: nn.Module, inputs: tuple[Tensor, ...], _: object) -> Tensor:
        # A norm without weights may serve twice.
        place = places.setdefault(norm if list(norm.parameters()) else object(), len(places))
        return stand_in_norm(place, inputs[0]) if keep_norms else inputs[0]

    for norm in norms(module):
        norm.register_forward_hook(stand_in)
    return module


def randomised(module: nn.Module) -> nn.Module:
    """Give it random weights: new biases are 0 and new norms are all alike, which would hide a mix-up."""
    for parameter in module.parameters():
        if is_matrix(parameter):
            parameter.normal_(std=parameter.size(-1) ** -0.5)
        else:
            parameter.add_(0.2 * torch.randn_like(parameter))
    return module.eval()


def compare_layer(
    build: Build, kind: str, ways: Sequence[Way], part: Specification, allowed: Sequence[DesignChoices], strict: bool
) -> tuple[Way, DesignChoices]:
    """Return the way in which a layer of this kind is right and its design, or raise its mistake."""
    if build.unlisted:
        raise Mistake("plain_list")
    projections = 8 if kind == "decoder_block" else 4
    module = levelled(build.make(), keep_norms=kind != "attention")
    reads_wide = any(isinstance(each, nn.Linear) and each.in_features == HEADS * D_MODEL for each in module.modules())
    if reads_wide and sum(HEADS * D_MODEL in each.shape for each in matrices(module)) >= projections:
        allowed = [design | {"wide_heads"} for design in allowed]
    try:
        way, design, given = Trial(module, part, allowed).right_way(ways)
    except Mistake as mistake:
        # A learned gate that starts shut looks like a missing sublayer.
        if {"no_sublayer", "cross_skipped"} & set(mistake.keys) and has_gate(build.module):
            raise Unsure("unknown_design", part.hint) from mistake
        raise

    # With random weights and tokens, each attention must train four matrices of its own.
    module = randomised(build.make())
    varied = {name: torch.randn_like(each) if each.is_floating_point() else each for name, each in given.items()}
    names = unreached(module, lambda: way.output(module, varied, strict))
    narrow = [each.grad for each in matrices(module) if each.grad is not None and not is_wide(each)]
    count = sum(int(each.count_nonzero()) for each in narrow) / SQUARE
    # Designs that share keys between heads on purpose come to a fraction of a matrix.
    if count < projections and abs(count - round(count)) < 0.05:
        fault = "one_attention" if round(count) == 4 else "projection_reused"
        raise Mistake(fault, "unused", names=names) if names else Mistake(fault)
    if strict and names:
        raise Mistake("unused", names=names)
    return way, design


@torch.enable_grad()
def unreached(module: nn.Module, run: Callable[[], Tensor]) -> str:
    """Run it forward and backward, and return the names of the layers that get no gradient."""
    if (output := run()).requires_grad:
        try:
            output.backward(torch.randn_like(output))
        except RuntimeError as error:
            raise Mistake("backward") from error
    names = (name for name, each in module.named_parameters() if each.grad is None and each.requires_grad)
    return ", ".join(dict.fromkeys(name.rpartition(".")[0] or name for name in names))
