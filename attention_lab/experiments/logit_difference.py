"""Why this token and not that one: the two, and the step of the answer at which they compete."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from torch import Tensor

from attention_lab.bounds import whole_in_range
from attention_lab.locales import say
from attention_lab.model import InputError
from attention_lab.runners.answers import CANDIDATES, IMPOSSIBLE
from attention_lab.runners.base import BaseRunner
from attention_lab.runs.run import Task

LabelOrId = str | int
"""A token or a class, by its label or its id."""


@dataclass(frozen=True)
class Candidate:
    id: int
    label: str
    logit: float


@dataclass(frozen=True)
class LogitDifference:
    """How far the answer's logit is ahead of a rival's, at one step."""

    step: int
    """An index into the Run's `steps`. A classifier has step 0 alone."""
    answer: Candidate
    rival: Candidate
    likeliest: tuple[Candidate, ...]

    @property
    def difference(self) -> float:
        return self.answer.logit - self.rival.logit


def answer_steps(model: BaseRunner, task: Task) -> range:
    """Return the steps of the answer. A GPT's steps before these predict the text that it was given."""
    count = len(model.answer_rows(task))
    return range(count - len(task.answer) if task.answer else 0, count)


def checked_step(model: BaseRunner, task: Task, step: int | None) -> int:
    """Return `step` if it is in range, or for None the answer's first step. A tagger's is its first tag."""
    steps = answer_steps(model, task)
    if step is not None:
        return whole_in_range("step", step, 0, steps.stop - 1)
    return steps.start if task.answer or len(steps) == 1 else model.answers.telling_steps(model.answer(task))[0]


def _likeliest_first(logits: Tensor) -> Iterator[int]:
    """Yield the choices by falling logit. It sorts the first hundred first, since a whole vocabulary is slow."""
    early = logits >= logits.topk(min(len(logits), 100)).values[-1]
    for part in (early, ~early):
        ids = part.nonzero()[:, 0]
        yield from ids[logits[ids].argsort(descending=True, stable=True)].tolist()


def logit_difference(
    model: BaseRunner, task: Task, step: int, logits: Tensor, answer: LabelOrId | None, rival: LabelOrId | None
) -> LogitDifference:
    """Set an answer against a rival in one step's `logits`. By default they are the likeliest and the runner-up."""
    likeliest = list(islice(_likeliest_first(logits), CANDIDATES))

    def candidate(index: int) -> Candidate:
        return Candidate(index, model.answers.label(task, index), float(logits[index]))

    def index_of(name: str, choice: LabelOrId) -> int:
        if not isinstance(choice, str):
            return whole_in_range(name, choice, 0, len(logits) - 1)
        # Two tokens may share a label, as "." does with and without a space before it. The likelier is meant.
        order = _likeliest_first(logits)
        found = next((index for index in order if model.answers.label(task, index) == choice.strip()), None)
        if found is None:
            labels = ", ".join(model.answers.label(task, index) for index in likeliest)
            raise InputError(say("error.no_token", token=choice[:50], likeliest=labels))
        return found

    second = model.answers.rival(logits) if rival is None else index_of("rival", rival)
    if answer is None and not model.answers.chooses:
        answer = 0
    first = next(each for each in likeliest if each != second) if answer is None else index_of("answer", answer)
    if first == second:
        raise InputError(say("error.own_rival"))
    second = next(each for each in likeliest if each != first) if second is None else second
    if out := [model.answers.label(task, index) for index in (first, second) if logits[index] == IMPOSSIBLE]:
        raise InputError(say("error.impossible", token=out[0]))
    possible = (candidate(index) for index in likeliest if logits[index] != IMPOSSIBLE)
    return LogitDifference(step, candidate(first), candidate(second), tuple(possible))
