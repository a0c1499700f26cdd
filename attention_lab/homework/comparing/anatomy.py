"""Tells what kind of part a module is from what it holds, once it has been built at our sizes."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache

import torch
from torch import Tensor, nn

from ..source.sizes import D_FF, D_K, D_MODEL, VOCABULARY

BLOCKS = ("encoder_block", "decoder_block")
SQUARE = D_MODEL**2
OUTPUT = re.compile(r"out|\b(w?_?o|o_proj|c_proj|proj|dense|unify\w*)\b")
"""The usual names of W_O, which often starts small for reasons that have nothing to do with the scale."""


def is_matrix(parameter: Tensor) -> bool:
    return sum(size >= D_K for size in parameter.shape) >= 2


def matrices(module: nn.Module) -> list[Tensor]:
    """Return its weight matrices, without those that read or write the vocabulary."""
    tables = {each.weight for each in module.modules() if isinstance(each, nn.Embedding)}
    found = [each for each in module.parameters() if is_matrix(each) and each not in tables]
    return [each for each in found if VOCABULARY not in each.shape and each.requires_grad]


def is_wide(matrix: Tensor) -> bool:
    """Whether the matrix has a feed-forward network's inner width. Attention's are at most three times d_model."""
    return D_FF in matrix.shape or max(matrix.shape) > 3 * D_MODEL


def is_like_t5(layer: nn.Module) -> bool:
    """Whether a new attention layer has a table of position biases, or projections that differ in size."""
    outputs = {each for name, each in layer.named_parameters() if OUTPUT.search(name.lower())}
    parts = [part for each in matrices(layer) if each not in outputs for part in each.split(D_MODEL)]
    sizes = [float(part.std()) for part in parts if part.shape == parts[0].shape] or [0.0]
    return max(sizes) > 1.4 * min(sizes) or any(isinstance(each, nn.Embedding) for each in layer.children())


def is_norm(module: nn.Module) -> bool:
    """Whether it removes the level or the size of its input, even if along the wrong axis."""
    if isinstance(module, nn.LayerNorm | nn.RMSNorm):
        return True
    if not list(module.children()) and not any(map(is_matrix, module.parameters())):
        x = torch.randn(2, 3, D_MODEL)
        with suppress(Exception):
            plain, moved, grown = (module(each) for each in (x.clone(), x + 3, x * 3))
            unmoved = torch.allclose(plain, moved, atol=1e-2) or torch.allclose(plain, grown, atol=1e-2)
            return plain.shape == x.shape and unmoved and bool((plain * (x - x.mean())).sum() > 0 > plain.min())
    return False


def has_gate(module: nn.Module) -> bool:
    """Whether it holds learned numbers that belong neither to a matrix nor to a norm, as ReZero and LayerScale do."""
    owned = (list(each.parameters(recurse=False)) for each in module.modules() if not is_norm(each))
    return any(own and not any(map(is_matrix, own)) for own in owned)


def norms(module: nn.Module) -> list[nn.Module]:
    return [each for each in module.modules() if is_norm(each)]


@lru_cache(1000)
def kind_of(module: nn.Module) -> str:
    """Return "norm", "weightless", "feed_forward", "attention", one of BLOCKS, "stack" or "other"."""
    if not (own := matrices(module)):
        return "norm" if is_norm(module) or any(map(is_norm, module.children())) else "weightless"
    shapes = {each.squeeze().shape for each in own}
    if len({each.numel() for each in own}) == 1 and (len(own) == 2 or (len(own) == 3 and len(shapes) == 2)):
        return "feed_forward"
    if blocks := list(parts_inside(module, *BLOCKS)):
        taken = {each for block in blocks for each in block.parameters()}
        # Some decoder blocks are an attention layer and an encoder block.
        if len(blocks) > 1 or sum(each.numel() for each in own if each not in taken) < 1.2 * SQUARE:
            return "stack"
    size, normed = sum(each.numel() for each in own) / SQUARE, len(norms(module))
    if sum(map(is_wide, own)) >= 2 or (normed >= 2 and size > 5):
        narrow = sum(each.numel() for each in own if not is_wide(each)) / SQUARE
        twice = len(list(parts_inside(module, "attention"))) + len(blocks) >= 2 or (normed >= 3 and narrow >= 7)
        return BLOCKS[twice] if narrow else "feed_forward" if len(own) < 4 else "other"
    return "attention" if size > 1.1 and len(own) > 1 else "other"


def parts_inside(module: nn.Module, *kinds: str) -> Iterator[nn.Module]:
    """Yield the outermost modules of these kinds inside it. One that is held twice is yielded once."""
    for child in module.children():
        if not isinstance(child, nn.ModuleList | nn.ModuleDict | nn.Linear) and kind_of(child) in kinds:
            yield child
        else:
            yield from parts_inside(child, *kinds)
