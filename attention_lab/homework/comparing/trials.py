"""Calls attention or a block in each way that it may want, until one gives the paper's result or a known fault's."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache

import torch
from torch import Tensor

from ..report import Mistake, Unexplained, Unsure
from ..source.sizes import HEADS
from .calling import BATCH_FIRST, LENGTH_FIRST, LENGTHS, SHARED, WITH_HEADS, Given, Way
from .results import shaped
from .versions import Comparison, DesignChoices, Reference, Result, Version, close

UNEVEN, EQUAL_LENGTHS, ALL_EQUAL = SIZES = ((2, 5, 7), (2, 5, 5), (HEADS, HEADS, HEADS))
"""Batch, queries and keys. Right code passes the first. In the others a wrong axis gives a result, not a crash."""
Sizes = tuple[int, int, int]


@dataclass(frozen=True)
class Specification:
    """What a part should compute, and on what."""

    compute: Callable[[Given, Version], Tensor]
    sequence: Callable[..., Tensor]
    """Makes an input, given the sizes of every axis but the last."""
    hint: str
    paired: Callable[[str], bool] = lambda _: True
    """Whether a fault is also tried together with another."""
    masked: bool = True
    """If not, the mask that it is given blocks nothing."""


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


def case(part: Specification, way: Way, sizes: Sizes) -> tuple[Given, Reference]:
    """Return the inputs that suit a way of calling, and what should come of them."""
    shape = way.forms["mask"][0] if part.masked and "mask" in way.forms else None
    masking = shape if shape in (None, SHARED, LENGTHS) else "padding"
    return _case(part, sizes, way.layout == WITH_HEADS, "context" in way.roles.values(), masking)


@cache
@torch.random.fork_rng(devices=[])
def _case(part: Specification, sizes: Sizes, heads: bool, cross: bool, masking: str | None) -> tuple[Given, Reference]:
    torch.default_generator.manual_seed(0)
    batch, queries, keys = sizes if cross else (*sizes[:2], sizes[1])
    outer = (batch, HEADS) if heads else (batch,)
    x, context, values = (part.sequence(*outer, length) for length in (queries, keys, keys))
    # A mask with no batch axis cannot be padding.
    mask = scattered(queries, keys).expand(batch, 1, -1, -1) if masking == SHARED else padding(batch, queries, keys)
    given = {"x": x, "context": context if cross else x, "values": values, "mask": mask | (masking is None)}
    given["causal"] = torch.ones(batch, 1, queries, queries, dtype=torch.bool).tril()

    def expected(version: Version) -> Tensor | None:
        if masking == LENGTHS and version.has("mask_ignored", "cross_unmasked"):
            return None  # Right code that wants a mask may take lengths for a mask that blocks nothing.
        output = part.compute(given, version)
        # Nothing reads the output at a padded token, so it may be anything.
        return output if cross or masking in (None, SHARED) else output.where(mask[:, 0, 0, :, None], torch.nan)

    return given, Reference(expected)


class Trial:
    """Tries one function or module against the `allowed` designs of one part."""

    def __init__(self, function: Callable[..., object], part: Specification, allowed: Sequence[DesignChoices]) -> None:
        self.function, self.part, self.allowed = function, part, allowed
        self.errors: list[Exception] = []

    def right_way(self, ways: Sequence[Way]) -> tuple[Way, DesignChoices, Given]:
        """Return the way in which it is right, its design and the inputs that it got, or raise its mistake."""
        for sizes in SIZES:
            comparison = Comparison(self._results(self.part, ways, sizes), self.allowed)
            if right := comparison.right:
                if sizes == UNEVEN or (sizes == EQUAL_LENGTHS and "causal" in comparison.design):
                    return right.way, comparison.design, case(self.part, right.way, sizes)[0]
                raise self.errors[0] if self.errors and sizes == ALL_EQUAL else Mistake("equal_lengths")
            if wrong := comparison.wrong:
                finite = any(each.got.isfinite().all() for each in wrong)
                # A norm that is not a module has no stand-in, and leaves only zeros. Those fit too many faults.
                if finite and all(each.got.nan_to_num().abs().max() < 1e-2 for each in wrong):
                    raise Unsure("unknown_design", self.part.hint)
                comparison.name_fault(paired=self.part.paired)
                self._check_unmasked(wrong, sizes)
                self._check_basics(wrong[0].way, sizes)
                if sizes != UNEVEN or not self.errors:
                    raise Unsure("unknown_design", self.part.hint) if finite else Unexplained("nan")
        raise self.errors[0] if self.errors else Unsure("cannot_call", reason="")

    def _results(self, part: Specification, ways: Sequence[Way], sizes: Sizes) -> Iterator[Result]:
        """Yield each different result, and keep the errors of the ways that crash."""
        crashed, seen = set(), set()
        for way in ways:
            # A crash comes from shapes and types, so the other conventions of the same type would crash too.
            types = tuple((shape, encoding in ("look", "block")) for shape, encoding in way.forms.values())
            if (attempt := (*way.roles.items(), way.layout, types)) in crashed:
                continue
            given, reference = case(part, way, sizes)
            try:
                got = shaped(way.output(self.function, given), given["x"].shape)
                outcome = reference, got.float().numpy(force=True).tobytes()
            except Exception as error:
                self.errors.append(error)
                crashed.add(attempt)
                continue
            if outcome not in seen:
                seen.add(outcome)
                yield Result(got, reference, way)

    def _check_unmasked(self, wrong: Sequence[Result], sizes: Sizes) -> None:
        """A mask can turn a wrong result into NaN, which says nothing. With one that blocks nothing, a fault shows."""
        ways = [*(each.way for each in wrong), wrong[0].way.unmasked()]
        comparison = Comparison(self._results(replace(self.part, masked=False), ways, sizes), self.allowed)
        comparison.name_fault(["softmax_axis:query", "softmax_axis:head", "softmax_axis:batch"], lambda _: False)
        finite = [each.got[0, 0].isfinite().all() for each in wrong if each.way.forms]
        if comparison.right and finite and not any(finite):
            raise Mistake("mask_nan")

    def _check_basics(self, way: Way, sizes: Sizes) -> None:
        """Name what is wrong in any design: results that vary, or that depend on the batch in either order."""
        first, again = (way.output(self.function, case(self.part, way, sizes)[0]).nan_to_num() for _ in range(2))
        if not close(first, again):
            raise Mistake("unrepeatable")
        given = case(self.part, way, EQUAL_LENGTHS)[0]
        other = {name: torch.cat([each[:1], each[1:] * each[1:]]) for name, each in given.items()}
        mixed = []
        for layout in (BATCH_FIRST, LENGTH_FIRST):
            with suppress(Exception):
                bare = replace(way.unmasked(), layout=layout)
                mixed.append(not close(bare.output(self.function, given)[0], bare.output(self.function, other)[0]))
        if mixed == [True, True]:
            raise Mistake("batch_mixed")
