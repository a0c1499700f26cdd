"""From a file to a finding on each part in it."""

import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import torch
from torch import nn

from .answers import Answer, Answers, Unlike, is_named
from .comparing.building import parameters
from .exercises import BY_BEHAVIOUR, EXERCISES, IN_FILE_NAME
from .messages import message
from .report import RIGHT, TO_DO, UNCHECKED, WRONG, Report, Unsure, Verdict
from .submission import DEFINITION, Submission

LAYER = ("ex3_multi_head.py", "MultiHeadAttention")
NOT_FOUND = ("not_found",)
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


def exercises_in(submission: Submission) -> list[str]:
    """Return the exercises to look for, without running anything. A file with no tensors in it has none."""
    stubs = stubs_in(submission)
    if named_for(submission.path) or set(stubs) - set(BY_BEHAVIOUR):
        return stubs
    defines = re.search(r"^\s*(def|class) ", submission.text, re.MULTILINE)
    return BY_BEHAVIOUR if stubs or (defines and re.search("torch|numpy|softmax|nn\\.", submission.text)) else []


def check(
    submission: Submission, tell: Callable[[list[Verdict]], None] = lambda _: None, home: Path | None = None
) -> Report:
    """Check it in this process, with no limits. `tell` is given the findings so far before each part."""
    exercises, findings = exercises_in(submission), list[Verdict]()
    asked = {part.stub.split()[0] for name in exercises for part in EXERCISES[name].values()}
    with submission.running(asked, small=set(exercises) <= set(BY_BEHAVIOUR), home=home), torch.no_grad():
        checker = _Checker(submission)
        for exercise in exercises:
            for part in EXERCISES[exercise]:
                tell(findings)
                findings.append(checker.finding(exercise, part))
    return _report(submission, findings, checker.obstacle())


def interrupted(submission: Submission, findings: list[Verdict], key: str, reason: str) -> Report:
    """Return the report on a file whose process stopped. The parts so far keep their marks, and the rest have none."""
    parts = [(exercise, part) for exercise in exercises_in(submission) for part in EXERCISES[exercise]]
    return _report(
        submission, findings + [Verdict(*each, UNCHECKED, (key,), reason) for each in parts[len(findings) :]]
    )


def _report(submission: Submission, findings: list[Verdict], obstacle: str = "") -> Report:
    """Leave out the exercises of which the file has no part."""
    present = {*stubs_in(submission), *(each.exercise for each in findings if each.keys != NOT_FOUND)}
    kept = [each for each in findings if each.exercise in present]
    kept = [replace(each, text=f"{each.text}\n{obstacle}".strip()) if each.keys == NOT_FOUND else each for each in kept]
    return Report(submission.path, kept, problem="" if kept else f"{message('no_parts')}\n{obstacle}".strip())


class _Checker:
    def __init__(self, submission: Submission) -> None:
        self.submission, self.answers, self.stubs = submission, Answers(submission), stubs_in(submission)
        self._found: dict[tuple[str, str], Verdict] = {}

    def finding(self, exercise: str, part: str) -> Verdict:
        if (exercise, part) not in self._found:
            self._found[exercise, part] = self._find(exercise, part)
        return self._found[exercise, part]

    def obstacle(self) -> str:
        """Say why a part may have been missed: a definition that could not be run, or a class not built."""
        builder = self.answers.builder
        unbuilt = {kind.__name__: error for kind, error in builder.errors.items() if not builder.builds(kind)}
        defined = {"", *DEFINITION.findall(self.submission.text)}
        failed = {name: error for name, error in self.submission.failed.items() if name in defined}
        for name, error in (failed | unbuilt).items():
            return message("obstacle", name=name or "…", reason=self.submission.explain(error))
        return ""

    def _find(self, exercise: str, part: str) -> Verdict:
        name, *stub = EXERCISES[exercise][part].stub.split()
        defined = getattr(self.submission.module, name, None)
        if exercise in self.stubs and self.submission.owns(defined) and _parameters(defined) == stub:
            found = self._judge(exercise, part, Answer(self.answers, defined, name, strict=True))
            if found and (found.status != TO_DO or exercise not in BY_BEHAVIOUR):
                return found
            # The answer may stand under another name, beside the stub's blank.
            other = self._search(exercise, part)
            return other if other.status == RIGHT or not found else found
        if exercise in self.stubs and name in self.submission.failed:
            return self._failure(exercise, part, self.submission.failed[name], strict=True)
        if exercise not in BY_BEHAVIOUR and self.submission.owns(defined):
            return self._judge(exercise, part, Answer(self.answers, defined, name)) or _missing(exercise, part)
        return self._search(exercise, part) if exercise in BY_BEHAVIOUR else _missing(exercise, part)

    def _search(self, exercise: str, part: str) -> Verdict:
        """Try every definition. A wrong one counts unless it is a draft, or a helper of one that is right."""
        tried = [(each, found) for each in self.answers.candidates() if (found := self._judge(exercise, part, each))]
        right = [(each, found) for each, found in tried if found.status == RIGHT]
        for answer, found in tried:
            helper = any(answer.is_used(other.definition) for other, _ in right)
            last = isinstance(answer.definition, type) and answer is tried[-1][0]
            in_use = answer.is_used() or last or "mask" in answer.name.lower() or part in ("Encoder", "Decoder")
            if found.status == WRONG and (not right or (in_use and not helper)):
                if cause := self._cause(found):
                    return right[0][1] if right else replace(found, status=UNCHECKED, keys=cause.keys, text=cause.text)
                return found
        if right:
            return min((found for _, found in right), key=lambda found: len(found.keys))
        if inside := EXERCISES[exercise][part].inside_layer:
            layer = self.finding(*LAYER)
            if (
                layer.keys != NOT_FOUND
                and layer.status != UNCHECKED
                and (LAYER[0] not in self.stubs or exercise == LAYER[0])
            ):
                own = layer.status == TO_DO or not {each.partition(":")[0] for each in inside}.isdisjoint(layer.keys)
                return (
                    replace(layer, exercise=exercise, part=part)
                    if own
                    else Verdict(exercise, part, RIGHT, name=layer.name)
                )
            if exercise == LAYER[0] and layer.status == UNCHECKED:
                return replace(layer, part=part)
        return tried[0][1] if tried else _missing(exercise, part)

    def _cause(self, found: Verdict) -> Verdict | None:
        """Return the verdict on the other part whose mistake explains this one, so that it costs only one mark."""
        if found.part in ("Encoder", "Decoder") and found.keys[0] in CAUSES:
            exercise, part, keys = CAUSES[found.keys[0]]
            if (other := self.finding(exercise, part)).status == WRONG and keys & set(other.keys):
                return other
        return None

    def _judge(self, exercise: str, part: str, answer: Answer) -> Verdict | None:
        """Return None if the definition is not this part at all."""
        name = "" if answer.name == EXERCISES[exercise][part].stub.split()[0] else answer.name
        try:
            with torch.random.fork_rng(devices=[]):
                torch.default_generator.manual_seed(0)
                remarks = tuple(sorted(EXERCISES[exercise][part].check(answer) or ()))
        except Unlike:
            return None
        except (Exception, SystemExit) as error:
            return replace(self._failure(exercise, part, error, answer.strict), name=name)
        return Verdict(exercise, part, RIGHT, remarks, "\n".join(message(f"remark.{each}") for each in remarks), name)

    def _failure(self, exercise: str, part: str, error: BaseException, strict: bool) -> Verdict:
        mistake = self.submission.explain(error)
        if mistake.keys[0] in ("unfinished", "untrained"):
            return Verdict(exercise, part, TO_DO, mistake.keys, str(mistake))
        if is_named(mistake) or (strict and not isinstance(mistake, Unsure)):
            return Verdict(exercise, part, WRONG, mistake.keys, str(mistake))
        if mistake.keys[0] == "differs":
            mistake = Unsure("unknown_design", *mistake.keys[1:])
        return Verdict(exercise, part, UNCHECKED, mistake.keys, str(mistake))


def _missing(exercise: str, part: str) -> Verdict:
    return Verdict(exercise, part, UNCHECKED, NOT_FOUND, message(*NOT_FOUND))


def _parameters(definition: object) -> list[str]:
    if isinstance(definition, type) and issubclass(definition, nn.Module):
        return [*parameters(definition), *list(parameters(definition.forward))[1:]]
    return list(parameters(definition)) if callable(definition) else []
