"""Which head carries the difference between two texts."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import torch
from torch import Tensor

from attention_lab.locales import say
from attention_lab.model import InputError, Listener, Site
from attention_lab.progress import Progress
from attention_lab.runners.base import BaseRunner
from attention_lab.runners.recording import Recorder
from attention_lab.runs.intervention import UNEDITED, Intervention
from attention_lab.runs.run import Floats, Task

from .logit_difference import LabelOrId, LogitDifference, answer_steps, checked_step, logit_difference
from .one_row import OneRow
from .shared_rows import SharedRows

TOKENS_AT_ONCE, FEWEST_COPIES = 400, 8
SMALLEST_GAP = 0.01
"""Between the two texts' logit differences. A share of less would be mostly rounding."""

PatchedHead = tuple[str, int, int]


@dataclass(frozen=True, eq=False)
class Patching:
    heads: dict[str, Floats]
    """By kind, [layer, head]: the share of the way from `other_difference` to `difference` that its patch goes."""
    contest: LogitDifference
    """In the run of `text`."""
    other_difference: float
    same_answer: bool
    """Whether the two texts get the same answer, so that only its lead over the rival differs."""

    @property
    def difference(self) -> float:
        return self.contest.difference


def _patching_each(places: Sequence[PatchedHead], changes: Mapping[Any, Tensor]) -> Listener:
    """Return a listener that leaves copy 0 alone, and patches the head at `places[n]` in copy n + 1.

    It adds the change rather than set the value, so that a row which the texts share stays exactly as it is.
    """

    def patch(site: Site, x: Any) -> Any:
        for copy, (kind, layer, head) in enumerate(places if site.name == "heads" else (), start=1):
            if site[:2] == (kind, layer):
                x[copy, head] += changes[site][0, head, : x.size(2)]
        return x

    return patch


@torch.no_grad()
def patching(
    model: BaseRunner,
    text: Any,
    other: Any,
    intervention: Intervention = UNEDITED,
    *,
    answer: LabelOrId | None = None,
    rival: LabelOrId | None = None,
    step: int | None = None,
    progress: Progress | None = None,
    **given: Any,
) -> Patching:
    """Runs `other` with one head's output taken from the run of `text`, for each head (Wang et al. 2022).

    By default, `step` is the first at which the two would answer differently, and `answer` and `rival` are what
    they would answer. Both texts are run with `intervention`, less any patches that it has.
    """
    model.require("patching")
    task = model.prepare_unanswered(text, **given)
    model.check(task, intervention)
    edits, receiver, rows = replace(intervention, patches=()), model.alongside(task, other), model.answers.rows(task)
    if model.answers.rows(receiver) != rows:
        raise InputError(say("error.unequal_blanks"))
    (logits, given_heads), (other_logits, own_heads) = (_watched(model, each, edits) for each in (task, receiver))
    steps = answer_steps(model, task)
    differing = [n for n in steps if model.answers.chooses and logits[n].argmax() != other_logits[n].argmax()]
    if step is None and not differing and task.answer and len(steps) > 1 and answer is None and rival is None:
        raise InputError(say("error.same_answer"))
    step = differing[0] if step is None and differing else step
    step = checked_step(model, task, step)
    contest = logit_difference(model, task, step, logits[step], answer, rival)
    if rival is None and model.answers.chooses and (others := int(other_logits[step].argmax())) != contest.answer.id:
        contest = logit_difference(model, task, step, logits[step], contest.answer.id, others)

    def lead(logits: Tensor) -> Tensor:
        return logits[..., contest.answer.id] - logits[..., contest.rival.id]

    start = float(lead(other_logits[step]))
    if not abs(gap := contest.difference - start) >= SMALLEST_GAP:
        raise InputError(say("error.no_gap", answer=contest.answer.label, rival=contest.rival.label))
    changes = {site: given_heads[site] - own for site, own in own_heads.items()}
    # The pass saw its attentions in order, so the copies of a batch part from the first at about the same layer.
    places = [(kind, layer or 0, head) for (kind, layer, _), own in own_heads.items() for head in range(own.size(1))]
    shares = {kind: np.zeros(task.sizes[kind], dtype=np.float32) for kind in task.axes}
    at_once = max(FEWEST_COPIES, TOKENS_AT_ONCE // max(len(task.source), len(rows)))
    editor = model.editor(receiver, edits)
    for first in range(0, len(places), at_once):
        some = places[first : first + at_once]
        listeners = (editor, _patching_each(some, changes), row := OneRow(rows[step]))
        with SharedRows(len(some) + 1):
            unpatched, *leads = lead(row.of(model.logits(receiver, *listeners, copies=len(some) + 1))).tolist()
        if not abs(unpatched - start) <= SMALLEST_GAP * abs(gap):
            raise InputError(say("error.unsteady"))
        for (kind, layer, head), patched in zip(some, leads, strict=True):
            shares[kind][layer, head] = (patched - unpatched) / gap
        if progress:
            progress(first + len(some), len(places))
    return Patching(shares, contest, start, model.answers.chooses and not differing)


def _watched(model: BaseRunner, task: Task, edits: Intervention) -> tuple[Tensor, dict[Any, Tensor]]:
    """Return the logits as [step, choice], and every head's output."""
    return model.step_logits(task, model.editor(task, edits), recorder := Recorder("heads"))[0], recorder.seen
