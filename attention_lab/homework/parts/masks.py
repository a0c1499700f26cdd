"""Exercise 4: the masks. Any shape is right that broadcasts to the right cells."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial

import numpy as np
import torch
from torch import Tensor

from attention_lab.model import PAD

from ..answers import Answer, Unlike
from ..comparing.building import plans
from ..comparing.versions import RIGHT, Faults, Result, call, designs, expect, identify, pick
from ..report import Mistake, Unsure

# Under a causal mask the first two give the same cells, and only the first one's message is then true of both.
PADDING_FAULTS = ("padding_rows_blocked", "mask_on_queries", "mask_batch_on_queries", "mask_on_heads")
CAUSAL_FAULTS = ("causal_one_ahead", "causal_hides_self", "causal_backwards", "no_causal")
TARGET_FAULTS = ("mask_inverted:both", "no_padding", "masks_or")
BATCHES = ((4, (4, 2, 3, 1)), (3, (5, 2)), (2, (1,)))
"""A number of heads, and the length of each sentence."""
WORDS = {
    "<compare>",
    "tril",
    "triu",
    "tri",
    "eq",
    "ne",
    "gt",
    "ge",
    "le",
    "lt",
    "bool",
    "ones",
    "zeros",
    "full",
    "cumsum",
}
"""A function that uses none of these is not worth calling."""
Version = Callable[[Tensor, Faults], Tensor]


def padding(ids: Tensor, faults: Faults) -> Tensor:
    real = (ids == PAD) if "mask_inverted" in faults else (ids != PAD)
    keys, queries = real[:, None, None, :], real[:, None, :, None]
    wrong = {
        "mask_on_queries": queries,
        "mask_batch_on_queries": real,
        "mask_on_heads": real[:, None, :],
        "padding_rows_blocked": keys & queries,
    }
    return pick(faults, keys, wrong)


def causal(length: int, faults: Faults) -> Tensor:
    ones = torch.ones(length, length, dtype=torch.bool)
    wrong = {
        "no_causal": ones,
        "causal_one_ahead": ones.tril(1),
        "causal_hides_self": ones.tril(-1),
        "causal_backwards": ones.triu(),
        "mask_inverted:causal": ones.triu(1),
    }
    return pick(faults, ones.tril(), wrong)


def target(ids: Tensor, faults: Faults) -> Tensor:
    real, earlier = padding(ids, faults), causal(ids.size(1), faults)
    both = real & earlier
    return pick(faults, both, {"mask_inverted:both": ~both, "no_padding": earlier, "masks_or": real | earlier})


def check_padding(answer: Answer) -> Faults:
    if answer.strict:
        return _check_stub(answer, padding, ("mask_inverted", *PADDING_FAULTS), "hint.padding")
    return _check_any(answer, padding, ["mask_on_queries"], [])


def check_causal(answer: Answer) -> Faults:
    def version(ids: Tensor, faults: Faults) -> Tensor:
        return causal(ids.size(1), faults)

    if answer.strict:
        return _check_stub(answer, version, ("mask_inverted:causal", *CAUSAL_FAULTS), "hint.causal")
    named = re.search("causal|subsequent|ahead|future|peek|peak", answer.name.lower())
    return _check_any(answer, version, CAUSAL_FAULTS if named else CAUSAL_FAULTS[:-1], [], padded=False)


def check_target(answer: Answer) -> Faults:
    if answer.strict:
        every = (*TARGET_FAULTS, "mask_inverted", "mask_inverted:causal", *CAUSAL_FAULTS, *PADDING_FAULTS)
        return _check_stub(answer, target, every, "hint.target")
    named = re.search("tgt|trg|target|combined|decoder", answer.name.lower()) and "pad" not in answer.name.lower()
    faults = (*CAUSAL_FAULTS[:-1], "masks_or", "mask_inverted", "mask_inverted:causal", *["no_causal"] * bool(named))
    # Padding comes last, so a causal mask alone hides it from every real token.
    return _check_any(answer, target, faults, ["no_padding"] if named else [])


def _ids(lengths: Sequence[int]) -> Tensor:
    return torch.tensor([[*range(4, 4 + real), *[PAD] * (max(lengths) - real)] for real in lengths])


def _check_stub(answer: Answer, version: Version, faults: Sequence[str], hint: str) -> Faults:
    for heads, lengths in BATCHES:
        ids = _ids(lengths)
        shape = (len(ids), heads, ids.size(1), ids.size(1))
        got = call(answer.definition, ids.size(1) if hint == "hint.causal" else ids, strict=True)
        if expect(got, Tensor, "tensor").dtype != torch.bool:
            raise Mistake("mask_dtype", dtype=got.dtype)
        try:
            result = Result(got.expand(shape), partial(_cells, version, ids, shape))
        except RuntimeError as error:
            raise Mistake("mask_shape", got=list(got.shape), scores=list(shape)) from error
        if not identify([result], faults, same=torch.equal):
            raise Mistake("differs", hint)
    return RIGHT


def _cells(version: Version, ids: Tensor, shape: tuple[int, ...], faults: Faults) -> Tensor:
    return version(ids, faults).expand(shape)


def _check_any(
    answer: Answer, version: Version, faults: Sequence[str], allowed: Sequence[str], padded: bool = True
) -> Faults:
    """Any convention is right, so long as the attention that reads the mask has the same one."""
    if isinstance(answer.definition, type) or not answer.mentions(WORDS):
        raise Unlike
    ids = _ids((6, 4) if padded else (6, 6))
    results = _results(answer, ids, partial(_cells, version, ids, (2, 1, 6, 6)))
    # The attention's own convention is tried first: it says which triangle a wrong mask is meant to be.
    ranked = sorted(results, key=lambda each: each.way not in answer.conventions)
    right = identify(ranked, (), designs([*allowed, "padding_rows_blocked"]), same=torch.equal)
    if right is None:
        for convention in dict.fromkeys(each.way for each in ranked):
            identify([each for each in ranked if each.way == convention], faults, paired=(), same=torch.equal)
        raise Unlike
    if answer.conventions and right.way not in answer.conventions and not answer.may_convert_masks():
        raise (Mistake if answer.is_used() else Unsure)("mask_disagrees")
    return RIGHT


def _results(answer: Answer, ids: Tensor, version: Callable[[Faults], Tensor]) -> Iterator[Result]:
    """Call it with ids, lengths, vectors or a size, and read each mask that comes back under each convention."""
    function, length = answer.callable(), ids.size(1)
    values = {"x": ids, "length": length, "lengths": (ids != PAD).sum(1), "batch": len(ids)}
    values |= {"vectors": torch.randn(*ids.shape, 8), "columns": ids.T}
    for plan in plans(function, ("x", "length", "lengths", "pad", "batch", "vectors", "columns", "device"), loose=True):
        try:
            got = call(function, **answer.builder.arguments(plan, **values))
        except Exception:
            continue
        for mask in got if isinstance(got, tuple | list) else got.values() if isinstance(got, dict) else [got]:
            mask = torch.from_numpy(mask.copy()) if isinstance(mask, np.ndarray) else mask
            if isinstance(mask, Tensor) and 2 <= mask.ndim <= 4:
                if mask.ndim == 2:
                    mask = mask[:, None] if len(mask) == len(ids) else mask[None]
                yield from _readings(mask[:, None] if mask.ndim == 3 else mask[:, :1], length, version)


def _readings(mask: Tensor, length: int, version: Callable[[Faults], Tensor]) -> Iterator[Result]:
    if len(mask) in (1, 2) and {*mask.shape[2:]} <= {1, length} and mask.shape[2:] != (1, 1):
        mask = mask.expand(2, 1, length, length).float()
        if ((mask == 0) | (mask == 1)).all():
            yield from (Result(mask == value, version, way) for way, value in (("look", 1), ("block", 0)))
        elif ((mask == 0) | (mask < -100)).all():
            yield Result(mask == 0, version, "add")
