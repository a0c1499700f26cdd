"""Switching heads off one after another, to see how many the output can spare."""

import random
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, cast

import numpy as np
import torch

from attention_lab.locales import say
from attention_lab.model import InputError
from attention_lab.progress import Progress
from attention_lab.runners.base import BaseRunner
from attention_lab.runners.editing import Editor
from attention_lab.runs.intervention import UNEDITED, Head, Intervention, Kind
from attention_lab.runs.run import Floats, Task

from .importance import task_importance
from .many import each_input, mean_by_kind

TOKENS_AT_ONCE = 600
"""Bounds the memory of the batched passes."""


@dataclass(frozen=True)
class PruningCurve:
    order: list[Head]
    probability: list[float]
    """Entry n is with the first n heads off: the probability of the output, as a geometric mean over its tokens."""
    intact: list[bool]
    """Entry n: whether the model still gives exactly that output, for every text."""
    share_intact: list[float] = field(default_factory=list)
    """Entry n: the share of the texts for which it does."""

    @property
    def breaks_at(self) -> int | None:
        """How many heads are off when the output first changes."""
        return self.intact.index(False) if False in self.intact else None


def prune(
    model: BaseRunner,
    text: Any,
    intervention: Intervention = UNEDITED,
    *,
    seed: int = 0,
    progress: Progress | None = None,
    **given: Any,
) -> tuple[PruningCurve, PruningCurve]:
    """Switch heads off one by one, and return two curves: least important first, and in a random order.

    Importance is measured once, before any head is pruned. The decoder keeps its causal mask, as it does
    whenever it writes. For a list of texts, importance and the curves are means.
    """
    if not model.answers.chooses:
        raise InputError(say("hf.no_probability"))
    tasks, found = [], []
    for one, keywords in each_input(text, given, progress, sweep=(0, 2)):
        tasks.append(model.prepare(one, **keywords))
        found.append(task_importance(model, tasks[-1], intervention))
    orders = pruning_orders(mean_by_kind(found), seed)
    curves = [
        [_curve(model, task, intervention.while_writing, order) for order in orders]
        for task, _ in each_input(tasks, {}, progress, sweep=(1, 2))
    ]
    ranked, shuffled = (
        PruningCurve(order, probability.tolist(), (kept == 1).tolist(), kept.tolist())
        for order, (probability, kept) in zip(orders, np.mean(curves, axis=0), strict=True)
    )
    return ranked, shuffled


def pruning_orders(importance: Mapping[str, Floats], seed: int) -> tuple[list[Head], list[Head]]:
    """Return two orders of every head: from the least important upward, and at random."""
    scored = {
        Head(cast(Kind, kind), layer, head): value
        for kind, values in importance.items()
        for (layer, head), value in np.ndenumerate(values)
    }
    return sorted(scored, key=scored.__getitem__), random.Random(seed).sample(list(scored), len(scored))


@torch.no_grad()
def _curve(model: BaseRunner, task: Task, intervention: Intervention, order: list[Head]) -> list[list[float]]:
    """Return two lists by the number of heads off: the output's probability, and 1 where it is intact."""
    gates = {
        kind: torch.ones(len(order) + 1, shape.layer, shape.head, device="cpu") for kind, shape in task.shapes.items()
    }
    for count, head in enumerate(order, start=1):
        gates[head.kind][count:, head.layer, head.head] = 0
    answer = list(model.answer(task))
    probability, intact, editor = [], [], model.editor(task, intervention)
    for rows in torch.arange(len(order) + 1, device="cpu").split(
        max(1, TOKENS_AT_ONCE // (len(task.source) + len(answer)))
    ):
        some = {kind: gate[rows].to(model.device) for kind, gate in gates.items()}
        logits = model.step_logits(task, Editor(editor.intervention, editor.stand_ins, some), copies=len(rows))
        log_p = model.answers.log_probabilities(logits[:, -len(answer) :])
        probability += log_p[:, range(len(answer)), answer].mean(dim=1).exp().tolist()
        # Greedy decoding writes the same tokens exactly when each is still the likeliest after those before it.
        chosen = log_p.argmax(dim=-1).tolist() if task.answer else [model.answers.chosen(task, each) for each in logits]
        intact += [list(each) == answer for each in chosen]
    return [probability, intact]
