"""What each head, each feed-forward network and the embedding adds to the lead of one token over another."""

from dataclasses import dataclass
from statistics import fmean
from typing import Any

import numpy as np
import torch

from attention_lab.locales import say
from attention_lab.model import InputError
from attention_lab.progress import Progress
from attention_lab.runners.base import BaseRunner
from attention_lab.runs.intervention import UNEDITED, Intervention
from attention_lab.runs.run import Floats

from .direct_paths import DirectPaths
from .logit_difference import LabelOrId, LogitDifference, checked_step, logit_difference
from .many import each_input, mean_by_kind
from .one_row import OneRow

TOLERANCE = 1e-3
"""How far the parts may miss their sum, for a difference of about 1. A model in half precision is allowed more."""


@dataclass(frozen=True, eq=False)
class Attribution:
    """What each part adds to the answer's lead, in logits. A negative part pushes for the rival."""

    heads: dict[str, Floats]
    """By kind, [layer, head]. An encoder that feeds a decoder has no direct path, and so is not here."""
    feed_forward: Floats
    """[layer], of the stack that answers."""
    embedding: float
    biases: float
    """Those of the W_Os, the norms and the output layer."""
    contests: tuple[LogitDifference, ...]
    """One for each text."""

    @property
    def difference(self) -> float:
        """logit(answer) - logit(rival), which the parts sum to."""
        return fmean(each.difference for each in self.contests)

    @property
    def total(self) -> float:
        layers = sum(float(each.sum()) for each in (*self.heads.values(), self.feed_forward))
        return layers + self.embedding + self.biases


def attribution(
    model: BaseRunner,
    text: Any,
    intervention: Intervention = UNEDITED,
    *,
    answer: LabelOrId | list[LabelOrId] | None = None,
    rival: LabelOrId | list[LabelOrId] | None = None,
    step: int | list[int] | None = None,
    progress: Progress | None = None,
    **given: Any,
) -> Attribution:
    """Return each part's direct push on the answer (Elhage et al. 2021). For a list of texts, it is the mean.

    `step` counts as the Run's `steps` do. By default it is the answer's first, `answer` is the token that the Run
    has there, and `rival` is the likeliest other.
    """
    model.require("attribution")
    inputs = each_input(text, {"answer": answer, "rival": rival, "step": step, **given}, progress)
    found = [_attribute(model, one, intervention, **keywords) for one, keywords in inputs]
    return Attribution(
        mean_by_kind([each.heads for each in found]),
        np.mean([each.feed_forward for each in found], axis=0),
        fmean(each.embedding for each in found),
        fmean(each.biases for each in found),
        tuple(each.contests[0] for each in found),
    )


@torch.enable_grad()
def _attribute(
    model: BaseRunner,
    text: Any,
    intervention: Intervention,
    answer: LabelOrId | None,
    rival: LabelOrId | None,
    step: int | None,
    **given: Any,
) -> Attribution:
    task = (model.prepare if answer is None else model.prepare_unanswered)(text, **given)
    model.check(task, intervention)
    step = checked_step(model, task, step)
    if answer is None and task.answer and task.target:
        answer = task.target.ids[task.first_step + step + 1]
    row = OneRow(model.answers.rows(task)[step])
    paths, editor, version = DirectPaths(task, model.device), model.editor(task, intervention), model.version
    with paths:
        every = model.logits(task, editor, paths.listen, row)
    logits = row.of(every)[0]
    if answer is None and rival is None and not row.cut:
        # A span's two ends are chosen together, so one of them may not be its own step's likeliest.
        answer = model.answers.chosen(task, every[0, list(model.answers.rows(task))].detach())[step]
    contest = logit_difference(model, task, step, logits.detach(), answer, rival)
    gates = [paths.feed_gates, paths.embedding_gate, paths.bias_gate, *paths.head_gates.values()]
    lead = logits[contest.answer.id] - logits[contest.rival.id]
    parts = [each.cpu().numpy() for each in model.gradients(lead, gates)]
    fed, embedding, biases, *heads = parts
    found = Attribution(
        dict(zip(paths.head_gates, heads, strict=True)), fed, float(embedding), float(biases), (contest,)
    )
    size = max(1, *(np.abs(each).max() for each in parts))
    rounding = 4 * paths.rounding * max(size, abs(contest.answer.logit), abs(contest.rival.logit))
    if not abs(found.total - found.difference) <= max(TOLERANCE * size, rounding):
        if model.version != version:
            raise InputError(say("error.changed_meanwhile"))
        raise InputError(say("error.no_sum", total=f"{found.total:.3f}", difference=f"{found.difference:.3f}"))
    return found
