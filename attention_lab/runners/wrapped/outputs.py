"""What a model's output tensor means."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from attention_lab.locales import say
from attention_lab.model import InputError
from attention_lab.runners.capabilities import Answer

from .calling import Callee
from .inputs import Input
from .pictures import Patches
from .survey import Layout
from .watching import token_axes

WRITER_NAME = re.compile(r"GPT|Gpt|Causal|Decoder|LanguageModel|Autoregressive|Llama|LM$")
READER_NAME = re.compile(r"BERT|Bert|Masked|MLM|Bidirectional")


@dataclass(frozen=True)
class Output:
    answers: Answer
    token_axis: int | None
    """None where there is one row for the whole input: a classifier's, or the last position's logits alone."""
    width: int
    probabilities: bool
    """Whether a softmax or a sigmoid has been applied already."""

    def rows(self, output: Tensor) -> Tensor:
        """Return [token or 1, width]."""
        return output.movedim(self.token_axis or 0, 0).reshape(-1, self.width).float()

    def logits(self, output: Tensor) -> Tensor:
        """Return [token or 1, choice]. A single logit gets a rival of 0."""
        rows = self.rows(output)
        if self.answers == "number":
            return nn.functional.pad(rows, (0, 1))
        if self.width == 1:
            logit = rows.logit(eps=1e-7) if self.probabilities else rows
            return nn.functional.pad(logit, (1, 0))
        return rows.clamp(min=1e-30).log() if self.probabilities else rows


def read_output(
    callee: Callee, layout: Layout, last: Input, lengths: Sequence[int], labels: Sequence[str] | None, writes: bool
) -> Output:
    """Work out what the output means. `last` is the target or the only input, and `lengths` are its two trials'."""
    first, second = layout.outputs
    extra = layout.extra if callee.inputs == 1 else 0
    if callee.fixed:
        lengths = callee.fixed[-1:]
    sizes = (lengths[0], lengths[0] + extra) if callee.fixed else ()
    axes = token_axes(first.shape[:-1] if sizes else first.shape, second.shape, sizes)
    if len(axes) > 1 or any(first.size(axis) - lengths[0] not in (0, extra) for axis in axes):
        raise InputError(say("wrap.output_shape", shape=list(first.shape), length=lengths[0]))
    axis = axes[0] if axes else None
    width = first.numel() // (1 if axis is None else first.size(axis))
    over_tokens = labels is None and width in (last.size, last.vocabulary.size)
    over_tokens &= not isinstance(callee.feed, Patches)
    hidden = labels is None and not over_tokens and width == (last.width or layout.width)
    if labels is not None and len(labels) != max(width, 2):
        raise InputError(say("wrap.label_count", count=len(labels), width=width))
    answers: Answer = "nothing" if hidden else "label" if axis is None else "blanks"
    if labels is None and width == 1:
        answers = "number" if axis is None else "nothing"
    if callee.inputs == 2:
        if hidden or not (over_tokens or axes):
            raise InputError(say("wrap.no_logits", shape=list(first.shape), size=last.size))
        answers = "text"
    elif over_tokens and writes:
        answers = "continuation"
    rows = first.movedim(axis or 0, 0).reshape(-1, width).float()
    sums_to_one = bool((rows >= 0).all() and ((rows.sum(dim=-1) - 1).abs() < 1e-2).all())
    return Output(answers, axis, width, layout.watched.squashing(first)[0] == "sigmoid" if width == 1 else sums_to_one)


def is_causal(mask: Tensor) -> bool:
    return not mask.triu(1).any()


def keeps_a_triangle(module: nn.Module) -> bool:
    """Say whether a part of the module holds a causal mask, used or not."""
    held = (each for part in module.modules() for each in (*vars(part).values(), *part.buffers(recurse=False)))
    squares = (each.squeeze()[:8, :8] for each in held if isinstance(each, Tensor) and each.squeeze().ndim == 2)
    return any(
        each.size(0) == each.size(1) > 2 and each[0, -1] != each[-1, 0] and len(each.unique()) == 2 for each in squares
    )


def meant_to_write(callee: Callee, layout: Layout, source: Input, masks: Sequence[Tensor]) -> bool:
    """Say whether a model with one input is meant to predict each next token. `masks` are its layers'.

    A GPT that has lost its causal mask computes what a BERT does, so the rest is evidence of what its author meant.
    """
    if any(map(is_causal, masks)):
        return True
    if READER_NAME.search(callee.name):
        return False
    if WRITER_NAME.search(callee.name) or hasattr(callee.module, "generate") or keeps_a_triangle(callee.module):
        return True
    windowed = any(not mask.all() and torch.equal(mask, mask.mT) for mask in masks)
    last_position_only = all(output.shape[:-1] == (1, 1) for output in layout.outputs)
    named = any(re.search("Causal|Decoder", type(each).__name__) for each in callee.module.modules())
    return "mask" not in source.vocabulary.roles and (
        named or last_position_only or ("triangle" in layout.watched.lines and not windowed)
    )
