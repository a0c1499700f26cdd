"""What both long exercises ask: a whole model of the student's own parts, a training step, and the trained model."""

import json
from collections.abc import Callable, Sequence
from copy import deepcopy
from functools import cache, partial
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

import attention_lab.model as finished
from attention_lab.model import Config, InputError, Tokenizer

from ..answers import Answer
from ..comparing.building import randomised
from ..comparing.layers import backward, unused
from ..comparing.versions import Faults, call, close, compare, designs, expect
from ..report import Mistake, Unsure
from .trained import load

BORROWED = (finished.EncoderLayer, finished.DecoderLayer, nn.TransformerEncoderLayer, nn.TransformerDecoderLayer)
STEP_FAULTS = ("gradients_kept", "loss_softmax", "loss_summed", "no_update")
Loss = Callable[[nn.Module, Faults], tuple[Tensor, Tensor, int]]
"""Returns the logits as [rows, classes], the right class of each row, and the class to ignore."""


@cache
def examples() -> dict[str, Any]:
    """Return the checker's own sentences, all of them model-written."""
    return json.loads(Path(__file__).with_name("examples.json").read_bytes())


def check_assembly(answer: Answer, config: Config, source: Tensor, *others: Tensor, shape: Sequence[int]) -> nn.Module:
    """Check what any Transformer does with `source`, a batch whose last sentence ends in padding. Return the model."""
    model = randomised(expect(answer.definition(config), nn.Module, "module"))
    if any(isinstance(each, BORROWED) for each in model.modules()):
        raise Mistake("borrowed")
    with torch.enable_grad():
        logits = expect(call(model, source, *others, strict=True), Tensor, "tensor")
        if list(logits.shape) != list(shape):
            raise Mistake("shape", got=list(logits.shape), expected=list(shape), axes="batch, …, logits")
        backward(logits)
    if not logits.isfinite().all():
        raise Mistake("nan")
    if not close(logits, call(model, source, *others)):
        raise Mistake("unrepeatable")
    if close(logits.sum(-1), torch.ones(shape[:-1])) and logits.min() >= 0:
        raise Mistake("model_softmax")
    if close(logits, call(model, source + (source != finished.PAD), *others), 1e-5):
        raise Mistake("source_ignored")
    alone = call(model, source[-1:], *(each[-1:] for each in others))
    if not close(logits[-1:], alone, 1e-4):
        raise Mistake("batch_mixed")
    if not close(alone, call(model, source[-1:, source[-1] != finished.PAD], *(each[-1:] for each in others)), 1e-4):
        raise Mistake("padding_leaks")
    if close(logits, call(model, source[:, [0, 2, 1, *range(3, source.size(1))]], *others), 1e-5):
        raise Mistake("no_positions")
    if names := unused(model):
        raise Mistake("unused", names=names)
    return model


def check_training(
    answer: Answer, model: nn.Module, batch: Sequence[Tensor], loss: Loss, faults: Sequence[str]
) -> None:
    """Compare the weights after two of the student's steps, since the second shows what the first left behind."""

    def weights_after(step: Callable[[nn.Module, torch.optim.Optimizer], object]) -> Tensor:
        trained = deepcopy(model)
        optimiser = torch.optim.SGD(trained.parameters(), lr=1)
        with torch.enable_grad():
            for _ in range(2):
                step(trained, optimiser)
        return nn.utils.parameters_to_vector(trained.parameters())

    def step(chosen: Faults, trained: nn.Module, optimiser: torch.optim.Optimizer) -> None:
        if "gradients_kept" not in chosen:
            optimiser.zero_grad()
        logits, right, ignored = loss(trained, chosen)
        logits = logits.softmax(-1) if "loss_softmax" in chosen else logits
        options: dict[str, Any] = {"reduction": "sum" if "loss_summed" in chosen else "mean", "ignore_index": ignored}
        nn.functional.cross_entropy(logits, right, label_smoothing=0.1 * ("smooth" in chosen), **options).backward()
        if "no_update" not in chosen:
            optimiser.step()

    got = weights_after(lambda trained, optimiser: answer.definition(trained, optimiser, *batch))
    every, allowed = (*faults, *STEP_FAULTS), designs(["smooth"])
    compare(got, lambda chosen: weights_after(partial(step, chosen)), every, "weights", "hint.step", allowed=allowed)


def load_trained(answer: Answer, name: str) -> tuple[nn.Module, Tokenizer]:
    if not (path := answer.file.submission.path.with_name(name)).is_file():
        raise Mistake("untrained", path=name)
    try:
        model, tokenizer = load(path, answer.definition)
    except InputError as error:
        raise Unsure("reason", reason=error) from error
    if any(isinstance(each, BORROWED) for each in model.modules()):
        raise Mistake("borrowed")
    return model, tokenizer
