"""Finds a way of calling a module that runs to its end, by changing one thing at a time and seeing how far it gets."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice, permutations
from typing import Any

import torch
from torch import Tensor, nn

from attention_lab.model import InputError

from .arguments import MASK_NAME, kinds_suggested_by, mask_forms, other_arguments
from .calling import Callee
from .operations import Operation, Repeatable
from .vocabulary import Vocabulary
from .watching import Watching

Lengths = Sequence[Sequence[int]]
"""The source's and the target's lengths in each of two trials."""
UNEQUAL, EQUAL = ((7, 4), (5, 3)), ((7, 7), (5, 5))
"""They are short, for a model whose context is 8 tokens. A mask on the wrong axis runs only if the two are equal."""
LENGTH_NAME = re.compile(r"len|block|context|ctx|seq|window|tokens|positions|steps")
LONGEST = 2048


@dataclass(frozen=True, eq=False)
class Attempt:
    callee: Callee
    lengths: Lengths
    rows: Sequence[Tensor]
    watched: Watching
    calls: int
    """How many calls with a parameter or a softmax succeeded."""
    failure: InputError | None

    @property
    def progress(self) -> tuple[bool, int]:
        return self.failure is None, self.calls


class _Counting(Repeatable):
    calls = 0

    def handle(self, operation: Operation) -> Any:
        result = super().handle(operation)
        learned = any(isinstance(each, nn.Parameter) for each in operation.tensors)
        self.calls += isinstance(result, Tensor | tuple) and (learned or operation.name == "softmax")
        return result


def attempt(callee: Callee, lengths: Lengths, marks: Sequence[int]) -> Attempt:
    """Each side repeats its own id from `marks`, which shows which embedding reads which side."""
    limits = callee.fixed or (LONGEST,) * callee.inputs
    lengths = [[min(pair) for pair in zip(each, limits, strict=False)] for each in lengths]
    rows, shorter = (
        callee.ids(*([mark] * count for mark, count in zip(marks, each, strict=False))) for each in lengths
    )
    watched, counting, failure = Watching(rows), _Counting(), None
    try:
        with watched, counting:
            callee(*rows)
        with Repeatable():
            callee(*shorter)
    except InputError as error:
        failure = error
    return Attempt(callee, lengths, rows, watched, counting.calls, failure)


def running_call(callee: Callee, marks: Sequence[int]) -> Attempt:
    """Return an attempt that ran. If none does, return the one that got furthest with no fixed length."""
    best = plain = attempt(callee, UNEQUAL, marks)
    while best.failure:
        tried = (attempt(*change, marks) for change in _changes(best))
        if not (better := next((each for each in tried if each.progress > best.progress), None)):
            return plain
        best, plain = better, plain if better.callee.fixed else better
    return _with_its_own_padding(best, marks)


def _changes(failed: Attempt) -> Iterator[tuple[Callee, Lengths]]:
    callee, lengths = failed.callee, failed.lengths
    # One line may need two masks, so that neither alone gets any further.
    if (
        len(missing := [slot for slot in callee.mask_slots if callee.arguments[slot] is None and callee.requires(slot)])
        > 1
    ):
        named = [mask_forms(name, kinds_suggested_by(name, callee.inputs)[0], False) for _, name in missing]
        for together in islice(zip(*named, strict=False), 0, None, 5):
            yield replace(callee, arguments={**callee.arguments, **dict(zip(missing, together, strict=True))}), lengths
    for slot, given in sorted(callee.arguments.items(), key=lambda item: item[1] is not None):
        if slot in callee.mask_slots and (failed.calls or given is None):
            for kind in kinds_suggested_by(slot[1], callee.inputs)[: callee.inputs]:
                forms = (each for each in mask_forms(slot[1], kind, False) if each.values[0] != "1")
                yield from ((callee.giving(slot, each), lengths) for each in forms if each != given)
        elif given is None and not MASK_NAME.search(slot[1]):
            yield from ((callee.giving(slot, each), lengths) for each in other_arguments(slot[1], 0, None)[1:])
    if callee.inputs == 2 and not callee.fixed:
        yield callee, EQUAL
    likely, now = _likely_lengths(failed), callee.fixed
    choices = [(length,) * callee.inputs for length in likely]
    if callee.inputs == 2:
        choices += [(now[0], length) for length in likely] if now else permutations(likely[:4], 2)
    yield from ((replace(callee, fixed=fixed), UNEQUAL) for fixed in choices)


def _likely_lengths(failed: Attempt) -> list[int]:
    """A model with only one length shows it in its error, in its table of positions or in an attribute."""
    module, tried = failed.callee.module, failed.callee.fixed or failed.lengths[0]
    numbers = [int(each) for each in re.findall(r"\b\d{1,7}\b", str(failed.failure and failed.failure.__cause__))]
    holders = [each for part in module.modules() for each in (part, getattr(part, "config", None)) if each is not None]
    named = [
        value for each in holders for name, value in getattr(each, "__dict__", {}).items() if LENGTH_NAME.search(name)
    ]
    # A Linear after flatten says "1x224 and 640x2", where 224 numbers are 7 tokens.
    scaled = []
    if shapes := re.search(r"x([1-9]\d*) and (\d+)x", str(failed.failure)):
        scaled = [tried[0] * int(shapes[2]) // int(shapes[1])]
    found = [
        *(each.ids.numel() for each in failed.watched.lookups),
        *named,
        *numbers,
        *(each - 1 for each in numbers),
        *scaled,
    ]
    return [*dict.fromkeys(each for each in found if type(each) is int and 3 <= each <= LONGEST and each not in tried)][
        :10
    ]


def _with_its_own_padding(ran: Attempt, marks: Sequence[int]) -> Attempt:
    """A model that pads its input to one length is treated as one that takes only that length."""
    read = [
        next((each.ids.numel() for each in ran.watched.lookups if (each.ids == mark).sum() > 1), 0) for mark in marks
    ]
    read = read[: ran.callee.inputs]
    if ran.callee.fixed or not all(read) or read[0] < ran.lengths[0][0] + 3:
        return ran
    padded = attempt(replace(ran.callee, fixed=tuple(read)), UNEQUAL, marks)
    return ran if padded.failure else padded


def as_strings(vocabularies: Sequence[Vocabulary], side: int, ids: Tensor) -> list[str]:
    return [vocabularies[side].spell(row).text for row in ids.tolist()]


def as_one_string(vocabularies: Sequence[Vocabulary], side: int, ids: Tensor) -> str:
    return as_strings(vocabularies, side, ids)[0]


def without_batch(side: int, ids: Tensor) -> Tensor:
    return ids[0]


def as_one_hot(vocabularies: Sequence[Vocabulary], side: int, ids: Tensor) -> Tensor:
    return nn.functional.embedding(ids, torch.eye(vocabularies[side].size or 0, device=ids.device))


def other_feeds(callee: Callee, vocabularies: Sequence[Vocabulary]) -> Iterator[Callee]:
    """Yield the ways to give text to a module that does not take ids."""
    if all(each.size or each.reads_any_text for each in vocabularies):
        for feed in (as_strings, as_one_string):
            yield replace(callee, feed=partial(feed, vocabularies), takes_strings=True)
        if any(
            isinstance(each, nn.Linear) and each.in_features == vocabularies[0].size for each in callee.module.modules()
        ):
            yield replace(callee, feed=partial(as_one_hot, vocabularies))
