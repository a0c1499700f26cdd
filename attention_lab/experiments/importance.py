"""How much each head matters for an output."""

from typing import Any

import torch

from attention_lab.progress import Progress
from attention_lab.runners.base import BaseRunner
from attention_lab.runs.intervention import UNEDITED, Intervention
from attention_lab.runs.run import Floats, Task

from .many import each_input, mean_by_kind


def head_importance(
    model: BaseRunner,
    text: Any,
    intervention: Intervention = UNEDITED,
    *,
    progress: Progress | None = None,
    **given: Any,
) -> dict[str, Floats]:
    """Return |d loss / d gate| by kind, as [layer, head], for a gate of 1 on each head's output (Michel et al. 2019).

    The loss is the negative log-probability of the unedited output, or of `target`; or a number itself.
    A head that is off gets 0. For a list of texts, it is the mean.
    """
    tasks = (model.prepare(one, **keywords) for one, keywords in each_input(text, given, progress))
    return mean_by_kind([task_importance(model, task, intervention) for task in tasks])


def task_importance(model: BaseRunner, task: Task, intervention: Intervention) -> dict[str, Floats]:
    model.check(task, intervention)
    answer = model.answer(task)
    with torch.enable_grad():
        gates = {
            kind: torch.ones(1, shape.layer, shape.head, device=model.device, requires_grad=True)
            for kind, shape in task.shapes.items()
        }
        log_p = model.answers.log_probabilities(model.step_logits(task, model.editor(task, intervention, gates)))[0]
        loss = -log_p[range(-len(answer), 0), list(answer)].sum()
        gradients = model.gradients(loss, list(gates.values()))
    return {kind: gradient[0].abs().cpu().numpy() for kind, gradient in zip(gates, gradients, strict=True)}
