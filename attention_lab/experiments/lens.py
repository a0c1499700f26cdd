"""What the model would say if it stopped after each layer."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from attention_lab.model import Listener, Site
from attention_lab.runners.answers import Blanks
from attention_lab.runners.base import BaseRunner
from attention_lab.runs.intervention import UNEDITED, Intervention
from attention_lab.runs.run import Floats, Task

from .readers import answer_positions
from .shared_rows import SharedRows

ROWS_AT_ONCE = 1024
"""This many rows of GPT-2's logits are 200 MB."""


@dataclass(frozen=True, eq=False)
class Lens:
    """What the model would say after each layer. All but `read` are [layer][position]; a label has one position."""

    read: list[str]
    """The token at each position. A label has the token that it is read from, or the first and last of several."""
    tokens: list[list[str]]
    """The likeliest."""
    ids: NDArray[np.int64]
    probabilities: Floats
    """Where the answer is a number, that number."""
    final: Floats
    """The probability of the token that the last layer finds likeliest."""


def _shortcut(task: Task, layers: range) -> Listener:
    """Return a listener by which copy n leaves the last layer with the output of `layers[n]`."""
    outputs: dict[int | None, Tensor] = {}

    def listen(site: Site, x: Any) -> Any:
        if site.name != "state" or site.place != task.stack:
            return x
        outputs[site.layer] = x[0].clone()
        return torch.stack([outputs[n] for n in layers]) if site.layer == task.sizes[task.stack][0] - 1 else x

    return listen


@torch.no_grad()
def logit_lens(model: BaseRunner, text: Any, intervention: Intervention = UNEDITED, **given: Any) -> Lens:
    """Return the answer that each layer's output would give if it were the last's (nostalgebraist 2020)."""
    model.require("logit_lens")
    task = model.prepare_unanswered(text, **given)
    model.check(task, intervention)
    # With no [MASK], each token's own row still says what the model would put there.
    if not isinstance(model.answers, Blanks):
        model.answer_rows(task)
    read = model.answers.row_labels(task)
    downward, at_once = range(task.sizes[task.stack][0])[::-1], max(1, ROWS_AT_ONCE // len(read))
    ids: list[Tensor] = []
    probabilities, final, editor = [], [], model.editor(task, intervention)
    for first in range(0, len(downward), at_once):
        layers = downward[first : first + at_once]
        with SharedRows(len(layers)):
            logits = model.logits(task, editor, _shortcut(task, layers), copies=len(layers))
        for each in logits:
            # A number has no probability: the lens shows the number itself.
            values = model.answers.log_probabilities(each).exp().cpu() if model.answers.chooses else each[:, :1].cpu()
            ids.append(values.argmax(dim=-1))
            probabilities.append(values.amax(dim=-1))
            final.append(values[range(len(each)), ids[0]])
    by_layer = [torch.stack(each[::-1]).numpy() for each in (ids, probabilities, final)]
    tokens = [[model.answers.label(task, index) for index in row] for row in by_layer[0].tolist()]
    if len(tokens[0]) == 1 < len(read):
        first_read, *others = (read[at] for at in answer_positions(model, task))
        read = [" … ".join([first_read, *others[-1:]])]
    return Lens(read, tokens, *by_layer)
