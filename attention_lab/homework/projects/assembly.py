"""What both long exercises ask: a whole model of the student's own parts, a training step, and the trained model."""

import json
import re
from collections.abc import Callable, Sequence
from copy import deepcopy
from functools import cache
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

import attention_lab.model as finished
from attention_lab.model import Config, InputError, Tokenizer

from ..answers import Answer
from ..comparing.layers import randomised, unreached
from ..comparing.results import call, expect, shaped
from ..comparing.versions import Reference, Version, close, compare, designs
from ..report import Mistake, Unexplained, Unsure
from .trained import load

BORROWED = (finished.EncoderLayer, finished.DecoderLayer, nn.TransformerEncoderLayer, nn.TransformerDecoderLayer)
Loss = Callable[[nn.Module, Version], tuple[Tensor, Tensor, int]]
"""A loss returns the logits as [rows, classes], the right class of each row, and the class to ignore."""


@cache
def examples() -> dict[str, Any]:
    """Return the checker's own sentences, all of them model-written."""
    return json.loads(Path(__file__).with_name("examples.json").read_bytes())


def check_assembly(answer: Answer, config: Config, source: Tensor, *others: Tensor, shape: Sequence[int]) -> nn.Module:
    """Check what any Transformer does with `source`, a batch whose last sentence ends in padding. Return the model."""
    model = randomised(expect(answer.definition(config), nn.Module, "module"))
    _refuse_borrowed(model)
    logits = shaped(call(model, source, *others, strict=True), shape, "batch, …, logits")
    if not logits.isfinite().all():
        raise Unexplained("nan")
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
    if names := unreached(model, lambda: call(model, source, *others)):
        raise Mistake("unused", names=names)
    return model


def check_training(answer: Answer, model: nn.Module, batch: Sequence[Tensor], loss: Loss) -> None:
    """Compare the weights after two of the student's steps, since the second shows what the first left behind."""

    def weights_after(step: Callable[..., object], *arguments: object) -> Tensor:
        trained = deepcopy(model)
        optimiser = torch.optim.SGD(trained.parameters(), lr=1)
        with torch.enable_grad():
            for _ in range(2):
                step(trained, optimiser, *arguments)
        return nn.utils.parameters_to_vector(trained.parameters())

    def step(trained: nn.Module, optimiser: torch.optim.Optimizer, version: Version) -> None:
        logits, right, ignored = loss(trained, version)
        if not version.has("gradients_kept"):
            optimiser.zero_grad()
        logits = logits.softmax(-1) if version.has("loss_softmax") else logits
        reduction, smoothing = version.pick("mean", {"loss_summed": "sum"}), 0.1 if version.uses("smooth") else 0.0
        cross_entropy(logits, right, ignore_index=ignored, reduction=reduction, label_smoothing=smoothing).backward()
        if not version.has("no_update"):
            optimiser.step()

    got = weights_after(answer.definition, *batch)
    try:
        compare(got, Reference(weights_after, step), "weights", "hint.step", designs(["smooth"]))
    except Unexplained as error:
        # Clipping and smoothing are good practice, and their strength is the student's choice.
        if re.search("clip_grad|label_smoothing", answer.file.submission.text):
            raise Unsure("unknown_design", "hint.step") from error
        raise


def load_trained(answer: Answer, name: str) -> tuple[nn.Module, Tokenizer]:
    if not (path := answer.file.submission.path.with_name(name)).is_file():
        raise Mistake("untrained", path=name)
    try:
        model, tokenizer = load(path, answer.definition)
    except InputError as error:
        raise Unsure("reason", reason=error) from error
    _refuse_borrowed(model)
    return model, tokenizer


def _refuse_borrowed(model: nn.Module) -> None:
    if any(isinstance(each, BORROWED) for each in model.modules()):
        raise Mistake("borrowed")
