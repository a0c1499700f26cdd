"""From a file to a verdict on each part in it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache, cached_property
from pathlib import Path

import torch
from torch import nn

from .answers import Answer, Answers
from .comparing.building import parameters
from .exercises import BY_BEHAVIOUR, EXERCISES, IN_FILE_NAME
from .messages import message
from .report import NOT_FOUND, RIGHT, TO_DO, UNCHECKED, WRONG, Mistake, Report, Unexplained, Unlike, Unsure, Verdict
from .submission import DEFINITION, Submission

LAYER = ("ex3_multi_head.py", "MultiHeadAttention")
STACKS = ("Encoder", "Decoder")
CAUSES = {
    "stack_unused": ("ex6_decoder.py", "DecoderBlock", {"cross_from_target", "cross_skipped"}),
    "no_causal": ("ex6_decoder.py", "DecoderBlock", {"cross_from_target"}),
    "batch_order": ("ex5_encoder.py", "LayerNorm", {"norm_axis"}),
    "mask_disagrees": (*LAYER, {"mask_inverted"}),
}
"""What looks like a stack's mistake may come from one of these in another part."""


def named_for(path: Path) -> list[str]:
    return [name for name in EXERCISES if IN_FILE_NAME[name].search(path.stem)]


def stubs_in(submission: Submission) -> list[str]:
    """Return the exercises whose stubs the file grew from, by its name or by the stubs' own text."""
    return named_for(submission.path) or [
        name
        for name, parts in EXERCISES.items()
        if f"check {name}" in submission.text
        or (name not in BY_BEHAVIOUR and f"def {next(iter(parts))}(" in submission.text)
    ]


def parts_in(submission: Submission) -> list[tuple[str, str]]:
    """Return each exercise and part to look for, without running anything. A file with no tensors in it has none."""
    exercises = stubs_in(submission)
    if not named_for(submission.path) and set(exercises) <= set(BY_BEHAVIOUR):
        defines = re.search(r"^\s*(def|class) ", submission.text, re.MULTILINE)
        if exercises or (defines and re.search(r"torch|numpy|softmax|nn\.", submission.text)):
            exercises = BY_BEHAVIOUR
    return [(exercise, part) for exercise in exercises for part in EXERCISES[exercise]]


@torch.no_grad()
def verdicts(submission: Submission, home: Path) -> Iterator[Verdict]:
    """Run the file in this process, with no limits, and yield the verdict on each part."""
    parts = parts_in(submission)
    asked = {EXERCISES[exercise][part].stub.split()[0] for exercise, part in parts}
    submission.run(asked, small=all(exercise in BY_BEHAVIOUR for exercise, _ in parts), home=home)
    checker = _Checker(submission)
    yield from (checker.verdict(*each) for each in parts)


def report_on(submission: Submission, found: Sequence[Verdict], stopped: Mistake) -> Report:
    """Leave out the exercises of which the file has no part. `stopped` says why any last parts have no verdict."""
    rest = [Verdict(*each, UNCHECKED, stopped.keys, str(stopped)) for each in parts_in(submission)[len(found) :]]
    present = {*stubs_in(submission), *(each.exercise for each in (*found, *rest) if each.keys != NOT_FOUND)}
    if kept := [each for each in (*found, *rest) if each.exercise in present]:
        return Report(submission.path, kept)
    return Report(submission.path, [], problem=found[0].text.replace(message(*NOT_FOUND), message("no_parts")))


class _Checker:
    def __init__(self, submission: Submission) -> None:
        self.submission, self.answers, self.stubs = submission, Answers(submission), stubs_in(submission)
        self.verdict = cache(self._verdict)

    def _verdict(self, exercise: str, part: str) -> Verdict:
        """Judge the definition that has the stub's name and arguments, or else search for the part."""
        name, *stub = EXERCISES[exercise][part].stub.split()
        defined, found = getattr(self.submission.module, name, None), None
        if exercise in self.stubs and self.submission.owns(defined) and _parameters(defined) == stub:
            found = self._judge(exercise, part, Answer(self.answers, defined, name, strict=True))
        elif exercise in self.stubs and name in self.submission.failed:
            return self._failure(exercise, part, self.submission.failed[name], strict=True)
        elif exercise not in BY_BEHAVIOUR and self.submission.owns(defined):
            found = self._judge(exercise, part, Answer(self.answers, defined, name))
        # The answer may stand under another name, beside the stub's blank.
        if exercise in BY_BEHAVIOUR and (not found or found.status == TO_DO):
            other = self._search(exercise, part)
            found = other if not found or (other and other.status == RIGHT) else found
        return found or Verdict(exercise, part, UNCHECKED, NOT_FOUND, self._not_found)

    @cached_property
    def _not_found(self) -> str:
        """The message for a missing part, with any definition that could not be run, or class that was not built."""
        builder, defined = self.answers.builder, {"", *DEFINITION.findall(self.submission.text)}
        failed = {name: each for name, each in self.submission.failed.items() if name in defined}
        unbuilt = [kind for kind in self.answers.classes if not builder.builds(kind) and kind in builder.errors]
        for name, error in (failed | {kind.__name__: builder.errors[kind] for kind in unbuilt}).items():
            return str(Unsure(*NOT_FOUND, "obstacle", name=name or "…", reason=self.submission.explain(error)))
        return message(*NOT_FOUND)

    def _search(self, exercise: str, part: str) -> Verdict | None:
        """Try every definition. A wrong one counts unless it is a draft, or a helper of one that is right."""
        tried = [(each, found) for each in self.answers.candidates if (found := self._judge(exercise, part, each))]
        right = [(each, found) for each, found in tried if found.status == RIGHT]
        # Half of a layer has the layer's mistake, and seems to lack the other half too.
        for answer, found in sorted(tried, key=lambda pair: len(pair[1].keys)):
            helper = any(answer.is_used(other.definition) for other, _ in right)
            last = isinstance(answer.definition, type) and answer is tried[-1][0]
            in_use = answer.is_used() or last or "mask" in answer.name.lower() or part in STACKS
            if found.status == WRONG and (not right or (in_use and not helper)):
                excused = self._excuse(found)
                return right[0][1] if right and excused else excused or found
        if right:
            return min((found for _, found in right), key=lambda found: len(found.keys))
        return self._step_of_layer(exercise, part) or (tried[0][1] if tried else None)

    def _excuse(self, found: Verdict) -> Verdict | None:
        """Return a better verdict if another part explains the mistake, so that a mistake costs only one mark."""
        if found.part in STACKS and found.keys[0] in CAUSES:
            exercise, part, keys = CAUSES[found.keys[0]]
            if (other := self.verdict(exercise, part)).status == WRONG and keys & set(other.keys):
                return replace(found, status=UNCHECKED, keys=("waits",), text=message("waits", part=other.title))
        # A layer may scale the queries itself, before it calls a function that does not.
        unscaled = found.keys == ("scale_none",) and EXERCISES[found.exercise][found.part].step
        if unscaled and self.verdict(*LAYER).status == RIGHT:
            return Verdict(found.exercise, found.part, RIGHT, name=found.name)
        return None

    def _step_of_layer(self, exercise: str, part: str) -> Verdict | None:
        """Return the verdict on a step that has no definition of its own, from the multi-head layer that takes it."""
        if not (faults := EXERCISES[exercise][part].step) or (LAYER[0] in self.stubs and exercise != LAYER[0]):
            return None
        layer = self.verdict(*LAYER)
        if layer.status == UNCHECKED:
            return replace(layer, part=part) if exercise == LAYER[0] else None
        if layer.status == TO_DO or {each.partition(":")[0] for each in faults} & set(layer.keys):
            return replace(layer, exercise=exercise, part=part)
        return Verdict(exercise, part, RIGHT, name=layer.name)

    def _judge(self, exercise: str, part: str, answer: Answer) -> Verdict | None:
        """Return the verdict on one definition, or None if it is not this part at all."""
        wanted = EXERCISES[exercise][part]
        name = "" if answer.name == wanted.stub.split()[0] else answer.name
        torch.default_generator.manual_seed(0)
        try:
            design = answer.check_builds(wanted.kind, wanted.check) if wanted.kind else wanted.check(answer)
        except Unlike:
            return None
        except (Exception, SystemExit) as error:
            return replace(self._failure(exercise, part, error, answer.strict), name=name)
        remarks = tuple(sorted(design or ()))
        return Verdict(exercise, part, RIGHT, remarks, "\n".join(message(f"remark.{each}") for each in remarks), name)

    def _failure(self, exercise: str, part: str, error: BaseException, strict: bool) -> Verdict:
        mistake = self.submission.explain(error)
        if mistake.keys[0] == "differs" and not strict:
            mistake = Unsure("unknown_design", *mistake.keys[1:])
        elif mistake.keys == ("scale_none",) and self.answers.may_scale_weights():
            mistake = Unsure("scale_in_weights")
        unsure = isinstance(mistake, Unsure) or (isinstance(mistake, Unexplained) and not strict)
        status = UNCHECKED if unsure else TO_DO if mistake.keys[0] in ("unfinished", "untrained") else WRONG
        return Verdict(exercise, part, status, mistake.keys, str(mistake))


def _parameters(definition: object) -> list[str]:
    if isinstance(definition, type) and issubclass(definition, nn.Module):
        return [*parameters(definition), *list(parameters(definition.forward))[1:]]
    return list(parameters(definition)) if callable(definition) else []
