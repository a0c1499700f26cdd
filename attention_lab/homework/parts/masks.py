"""Exercise 4: the masks. Any shape is right that broadcasts to the right cells."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import chain

import torch
from torch import Tensor

from attention_lab.model import PAD

from ..answers import Answer
from ..comparing.results import call, tensor
from ..comparing.versions import Comparison, Reference, Result, Version, designs
from ..report import Mistake, Unexplained, Unlike, Unsure

TRIANGLE_FAULTS = ("causal_one_ahead", "causal_hides_self", "causal_backwards")
WORDS = {"COMPARE_OP", "eq", "ne", "gt", "ge", "le", "lt", "bool"}
WORDS |= {"tril", "triu", "tri", "ones", "zeros", "full", "cumsum"}
"""A function that neither compares nor draws a triangle is not worth calling."""
MadeMask = Callable[[Tensor, Version], Tensor]


def padding(ids: Tensor, version: Version) -> Tensor:
    real = (ids == PAD) if version.has("mask_inverted") else (ids != PAD)
    keys, queries = real[:, None, None, :], real[:, None, :, None]
    # Under a causal mask the first two give the same cells, and only the first one's message is then true of both.
    wrong = {
        "padding_rows_blocked": keys & queries,
        "mask_on_queries": queries,
        "mask_batch_on_queries": real,
        "mask_on_heads": real[:, None, :],
    }
    return version.pick(keys, wrong)


def causal(shape: Sequence[int], version: Version, wanted: bool = True) -> Tensor:
    ones = torch.ones(shape, dtype=torch.bool)
    wrong = {
        "causal_one_ahead": ones.tril(1),
        "causal_hides_self": ones.tril(-1),
        "causal_backwards": ones.triu(),
        "mask_inverted:causal": ones.triu(1),
        "no_causal": ones,
    }
    return version.pick(ones.tril() if wanted else ones, wrong)


def earlier(ids: Tensor, version: Version) -> Tensor:
    return causal((ids.size(1), ids.size(1)), version)


def target(ids: Tensor, version: Version) -> Tensor:
    before, real = earlier(ids, version), padding(ids, version)
    both = real & before
    return version.pick(both, {"mask_inverted:both": ~both, "no_padding": before, "masks_or": real | before})


def check_padding(answer: Answer) -> None:
    if answer.strict:
        return _check_stub(answer, padding, "hint.padding")
    return _check_any(answer, padding, ["mask_on_queries"])


def check_causal(answer: Answer) -> None:
    """Only its name can tell that a function which blocks nothing was meant to be a causal mask."""
    if answer.strict:
        return _check_stub(answer, earlier, "hint.causal")
    named = re.search("causal|subsequent|ahead|future|peek|peak", answer.name.lower())
    return _check_any(answer, earlier, [*TRIANGLE_FAULTS, "no_causal"] if named else TRIANGLE_FAULTS)


def check_target(answer: Answer) -> None:
    if answer.strict:
        return _check_stub(answer, target, "hint.target")
    faults = (*TRIANGLE_FAULTS, "masks_or", "mask_inverted", "mask_inverted:causal")
    if re.search("tgt|trg|target|combined|decoder", answer.name.lower()) and "pad" not in answer.name.lower():
        # Padding comes last, so a causal mask alone hides it from every real token.
        return _check_any(answer, target, [*faults, "no_causal"], "no_padding")
    return _check_any(answer, target, faults)


def _case(mask: MadeMask, heads: int, lengths: Sequence[int]) -> tuple[Tensor, Reference]:
    """Return a batch of ids with sentences of these lengths, and the cells of its mask in every head."""
    ids = torch.tensor([[*range(4, 4 + real), *[PAD] * (max(lengths) - real)] for real in lengths])
    return ids, Reference(lambda version: mask(ids, version).expand(len(ids), heads, ids.size(1), ids.size(1)))


def _check_stub(answer: Answer, mask: MadeMask, hint: str) -> None:
    for heads, lengths in ((4, (4, 2, 3, 1)), (3, (5, 2)), (2, (1,))):
        ids, reference = _case(mask, heads, lengths)
        got = tensor(call(answer.definition, ids.size(1) if mask is earlier else ids, strict=True))
        if got.dtype != torch.bool:
            raise Mistake("mask_dtype", dtype=got.dtype)
        try:
            comparison = Comparison([Result(got.expand_as(reference.right), reference)], same=torch.equal)
        except RuntimeError as error:
            raise Mistake("mask_shape", got=list(got.shape), scores=list(reference.right.shape)) from error
        if not comparison.right:
            comparison.name_fault()
            raise Unexplained("differs", hint)


def _check_any(answer: Answer, mask: MadeMask, faults: Sequence[str], *harmless: str) -> None:
    """Any convention is right, so long as the attention that reads the mask has the same one."""
    if isinstance(answer.definition, type) or not answer.mentions(WORDS):
        raise Unlike
    results = list(_results(answer, *_case(mask, 1, (6, 6) if mask is earlier else (6, 4))))
    known = answer.file.conventions
    # The attention's own convention is tried first: it says which triangle a wrong mask is meant to be.
    results.sort(key=lambda each: each.way not in known)
    if not (right := Comparison(results, designs([*harmless, "padding_rows_blocked"]), torch.equal).right):
        for convention in dict.fromkeys(each.way for each in results):
            readings = [each for each in results if each.way == convention]
            Comparison(readings, same=torch.equal).name_fault(faults, paired=lambda _: False)
        raise Unlike
    if known and right.way not in known and not answer.may_convert_masks():
        raise (Mistake if answer.is_used() else Unsure)("mask_disagrees")


def _results(answer: Answer, ids: Tensor, reference: Reference) -> Iterator[Result]:
    """Call it with ids, lengths, vectors or a size, and read each mask that comes back under each convention."""
    batch, length = ids.shape
    values = {"x": ids, "length": length, "lengths": (ids != PAD).sum(1), "pad": PAD, "batch": batch}
    values |= {"vectors": torch.randn(batch, length, 8), "columns": ids.T, "device": ids.device}
    with suppress(Exception):
        for mask in chain.from_iterable(answer.outputs(answer.callable(), values)):
            if mask.ndim == 2:
                mask = mask[:, None] if len(mask) == batch else mask[None]
            # One of shape [batch, length, 1] is for a loss or a mean, and not for attention.
            mask = mask[:, None] if mask.ndim == 3 and mask.size(2) > 1 else mask
            if mask.ndim == 4 and len(mask) in (1, batch) and {*mask.shape[2:]} in ({length}, {1, length}):
                mask = mask[:, :1].expand_as(reference.right).float()
                if ((mask == 0) | (mask == 1)).all():
                    yield from (Result(mask == 1, reference, "look"), Result(mask == 0, reference, "block"))
                elif ((mask == 0) | (mask < -100)).all():
                    yield Result(mask == 0, reference, "add")
