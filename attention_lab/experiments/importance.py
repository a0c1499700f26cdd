"""How much each head matters for one output."""

import torch

from attention_lab.runners.edit_probe import EditProbe
from attention_lab.runners.intervention import Intervention
from attention_lab.runners.ranges import check_intervention
from attention_lab.runners.run import Floats
from attention_lab.runners.runner import UNEDITED, Runner


def head_importance(
    model: Runner, text: str, intervention: Intervention = UNEDITED, *, target: str | None = None
) -> dict[str, Floats]:
    """By kind, [layer, head]: |d loss / d gate|, with a gate of 1 on each head's output (Michel et al. 2019).

    The loss is the negative log-probability of the unedited output, or of `target`. A head that is off gets 0.
    """
    task = model.prepare(text, target=target)
    check_intervention(task.shapes, intervention)
    with torch.enable_grad():
        gates = {
            kind: torch.ones(1, shape.layer, shape.head, device=model.device, requires_grad=True)
            for kind, shape in task.shapes.items()
        }
        log_p = model.log_probabilities(task, EditProbe(intervention, task.shapes, model.device, gates))[0]
        loss = -log_p[range(len(task.answer)), task.answer].sum()
        gradients = torch.autograd.grad(loss, list(gates.values()))
    return {kind: gradient[0].abs().cpu().numpy() for kind, gradient in zip(gates, gradients, strict=True)}
