"""Finds a way of calling a module that runs to its end, by changing one thing at a time and seeing how far it gets."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice, permutations
from typing import Any

import torch
from torch import Tensor, nn

from attention_lab.model import InputError

from .arguments import TokenInput
from .call import Call
from .operations import Repeatable
from .pictures import taking_pictures
from .trace import Trace
from .vocabulary import Vocabulary

Vocabularies = Sequence[Vocabulary]
"""The source's and the target's."""
LENGTH_NAME = re.compile(r"len|block|context|ctx|seq|window|tokens|positions|steps")
LONGEST = 2048


class Attempt:
    """A call, tried on both lengths. Each side repeats an id of its own, which shows which embedding reads it."""

    def __init__(self, call: Call, vocabularies: Vocabularies) -> None:
        self.call, self.vocabularies = call, vocabularies
        self.failure: InputError | None = None
        self.ids: list[int] = []
        for vocabulary in vocabularies[: call.inputs]:
            # The id 0 is avoided, since it also numbers segments.
            plain = vocabulary.plain_ids(LONGEST, call.takes == "strings", most=4)
            self.ids.append(next((each for each in plain if each not in (0, *self.ids)), 0))
        longer, shorter = (call.ids(*([self.ids[at]] * n for at, n in enumerate(each))) for each in call.trial_lengths)
        self.trace = Trace(longer)
        try:
            self.trace.run(call)
            with Repeatable():
                call(*shorter)
        except InputError as error:
            self.failure = error
        self.progress = self.trace.count + sum(map(len, self.trace.parameters.values()))
        """How far it got, in softmaxes and uses of a parameter."""


def attempts(calls: Sequence[Call], given: Vocabularies, held: Vocabularies, transform: Any) -> Iterator[Attempt]:
    """Yield the best attempt at each way of calling a module, the likeliest way first.

    A module that takes no ids is tried with pictures and with text. For that, the vocabularies that it `held` will do.
    """
    takes_ids = False
    variants: list[dict[str, Any]] = [{}, {"tokens_first": True}, {"feed": lambda _, ids: ids[0]}, {"cuts_last": True}]
    for call in calls if not transform else ():
        for variant in variants:
            yield (best := _best(Attempt(replace(call, **variant), given)))
            takes_ids |= bool(best.trace.lookups) or not best.failure
    for call in calls if not takes_ids else ():
        if pictures := taking_pictures(call, transform):
            yield Attempt(pictures, given)
        yield from (_best(Attempt(each, held)) for each in _taking_text(call, held))


def _taking_text(call: Call, vocabularies: Vocabularies) -> Iterator[Call]:
    """Yield the call with a list of strings, with one string, and with one-hot vectors."""

    def strings(side: int, ids: Tensor) -> list[str]:
        return [vocabularies[side].spell(row).text for row in ids.tolist()]

    def one_hot(side: int, ids: Tensor) -> Tensor:
        return nn.functional.embedding(ids, torch.eye(vocabularies[side].size or 0, device=ids.device))

    if all(each.size or each.reads_any_text for each in vocabularies):
        yield replace(call, feed=strings, takes="strings")
        yield replace(call, feed=lambda side, ids: strings(side, ids)[0], takes="strings")
        if vocabularies[0].size in [each.in_features for each in call.module.modules() if isinstance(each, nn.Linear)]:
            yield replace(call, feed=one_hot)


def _best(best: Attempt) -> Attempt:
    """Return an attempt that ran. If none does, return the one that got furthest with no fixed length."""
    plain, vocabularies = best, best.vocabularies
    while best.failure:
        tried = (Attempt(call, vocabularies) for call in _changes(best))
        if not (better := next((each for each in tried if not each.failure or each.progress > best.progress), None)):
            return plain
        best, plain = better, plain if better.call.fixed else better
    # A model that pads its input to one length is treated as one that takes only that length.
    lookups = best.trace.lookups
    read = tuple(next((each.ids.numel() for each in lookups if (each.ids == id).sum() > 1), 0) for id in best.ids)
    if best.call.fixed or not all(read) or read[0] < best.call.trial_lengths[0][0] + 3:
        return best
    return best if (padded := Attempt(replace(best.call, fixed=read), vocabularies)).failure else padded


def _changes(failed: Attempt) -> Iterator[Call]:
    call = failed.call
    equal = [replace(call, equal=True)] if call.inputs == 2 and not call.fixed else []
    # Equal lengths would let a mask that is for the wrong side pass, so with masks they come after those.
    yield from () if any(call.masks.values()) else equal
    missing = [slot for slot, given in call.masks.items() if slot.required and not given]
    if len(missing) > 1:
        # One line may need two masks, so that neither alone gets any further. Each shape is tried once.
        shapes = (islice(slot.masks(slot.kinds(call.inputs)[0]), 0, None, 5) for slot in missing)
        for together in zip(*shapes, strict=False):
            yield call.giving(dict(zip(missing, together, strict=True)))
    yield from (
        call.giving({slot: TokenInput(0)}) for slot in call.unknown if re.search("target|label|^y$|out", slot.name)
    )
    for slot, given in sorted(call.masks.items(), key=lambda item: bool(item[1])):
        for kind in slot.kinds(call.inputs)[: call.inputs] if failed.progress or not given else ():
            forms = (form for form in slot.masks(kind) if form != given and not form.values.startswith("1"))
            yield from (call.giving({slot: form}) for form in forms)
    yield from equal
    likely = _likely_lengths(failed)
    choices = [(length,) * call.inputs for length in likely]
    if call.inputs == 2:
        choices += [(call.fixed[0], length) for length in likely] if call.fixed else permutations(likely[:4], 2)
    yield from (replace(call, fixed=fixed, equal=False) for fixed in choices)


def _likely_lengths(failed: Attempt) -> list[int]:
    """A model with only one length shows it in its error, in its table of positions or in an attribute."""
    tried = failed.call.fixed or failed.call.trial_lengths[0]
    error = str(failed.failure and failed.failure.__cause__)
    found = [each.ids.numel() for each in failed.trace.lookups]
    for part in failed.call.module.modules():
        attributes = [*vars(part).items(), *getattr(getattr(part, "config", None), "__dict__", {}).items()]
        found += [value for name, value in attributes if LENGTH_NAME.search(name) and type(value) is int]
    numbers = [int(each) for each in re.findall(r"\b\d{1,7}\b", error)]
    found += numbers + [each - 1 for each in numbers]
    # A Linear after flatten says "1x224 and 640x2", where 224 numbers are 7 tokens.
    found += [tried[0] * int(wanted) // int(given) for given, wanted in re.findall(r"x([1-9]\d*) and (\d+)x", error)]
    return [each for each in dict.fromkeys(found) if 3 <= each <= LONGEST and each not in tried][:10]
