"""What a model's output tensor means."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import torch
from torch import Tensor, nn

from attention_lab.locales import say
from attention_lab.model import InputError

from .arguments import PADDING_NAME
from .call import Call
from .inputs import Input
from .sites import axes_of_tokens
from .survey import Layout

WRITER_NAME = re.compile(r"GPT|Gpt|Causal|Decoder|LanguageModel|Autoregressive|Llama|LM$")
READER_NAME = re.compile(r"BERT|Bert|Masked|MLM|Bidirectional")


OutputKind = Literal["sigmoid", "numbers"]


class Told(NamedTuple):
    """What the user has said of the output, which the module itself cannot show."""

    labels: Sequence[str] | None
    outputs: OutputKind | None
    writes: bool | None
    """Whether a model with one input predicts each next token."""


@dataclass(frozen=True)
class Output:
    answers: str
    """The type of answer, as `can.answers` names it."""
    token_axis: int | None
    """None where there is one row for the whole input: a classifier's, or the last position's logits alone."""
    width: int
    over_words: bool
    """Whether it has a number for each word of the vocabulary."""
    squashed: str
    """It is "softmax" or "sigmoid" if that has been applied already."""
    independent: bool
    """Whether each label has a probability of its own."""

    @property
    def writes(self) -> bool:
        return self.answers in ("text", "continuation")

    def rows(self, output: Tensor) -> Tensor:
        """Return [token or 1, width]."""
        return output.movedim(self.token_axis or 0, 0).reshape(-1, self.width).float()

    def logits(self, output: Tensor) -> Tensor:
        """Return [token or 1, choice]. A single number or logit gets a rival of 0."""
        rows = self.rows(output)
        if self.answers == "number":
            return nn.functional.pad(rows, (0, 1))
        if self.squashed:
            rows = rows.logit(eps=1e-7) if self.squashed == "sigmoid" else rows.clamp(min=1e-30).log()
        return nn.functional.pad(rows, (1, 0)) if self.width == 1 else rows


def read_output(call: Call, layout: Layout, last: Input, told: Told, writes: bool) -> Output:
    """Work out what the output means. `last` is the target, or the only input."""
    labels = told.labels
    first = layout.trace.output
    extra = layout.extra if call.inputs == 1 else 0
    length = call.fixed[-1] if call.fixed else layout.trace.inputs[-1].size(1)
    sizes = (length, length + extra)
    other = layout.other_trace.output.shape
    axes = axes_of_tokens(first.shape[:-1], other, sizes) if call.fixed else axes_of_tokens(first.shape, other)
    if len(axes) > 1 or any(first.size(axis) not in sizes for axis in axes):
        raise InputError(say("wrap.output_shape", shape=list(first.shape), length=length))
    axis = axes[0] if axes else None
    width = first.numel() // (1 if axis is None else first.size(axis))
    if labels is not None and len(labels) not in (width, max(width, 2)):
        raise InputError(say("wrap.label_count", count=len(labels), width=width))
    rows = first.movedim(axis or 0, 0).reshape(-1, width).float()
    sums_to_one = width > 1 and (rows >= 0).all() and ((rows.sum(dim=-1) - 1).abs() < 1e-2).all()
    squashed = "sigmoid" if layout.trace.last_of(first, "sigmoid") else "softmax" if sums_to_one else ""
    named = bool(labels or told.outputs)
    over_words = not named and width in (last.size, last.vocabulary.size) and call.takes != "pictures"
    d_model = last.width or next((each.step.result.size(-1) for each in layout.linears.values()), None)
    hidden = not named and not over_words and width == d_model
    answers = "nothing" if hidden else "label" if axis is None else "blanks"
    if call.inputs == 2:
        if hidden or not (over_words or axes):
            raise InputError(say("wrap.no_logits", shape=list(first.shape), size=last.size))
        answers = "text"
    elif over_words and writes and (axes or not call.fixed):
        # The last row of a fixed length comes after the padding, so it is not for the text's next token.
        answers = "continuation"
    elif width == 1 and (len(labels) == 1 if labels else not (squashed or told.outputs)):
        answers = "number" if axis is None else "nothing"
    if told.outputs and (call.inputs == 2 or (told.outputs == "numbers" and axis is not None)):
        raise InputError(say("wrap.outputs", outputs=told.outputs, shape=list(first.shape)))
    answers = "number" if told.outputs == "numbers" else answers
    independent = width > 1 and "sigmoid" in (squashed, told.outputs)
    return Output(answers, axis, width, over_words, squashed, independent)


def is_causal(mask: Tensor) -> bool:
    return not mask.triu(1).any()


def keeps_a_triangle(module: nn.Module) -> bool:
    """Say whether a part of the module holds a causal mask, used or not."""
    held = (each for part in module.modules() for each in (*vars(part).values(), *part.buffers(recurse=False)))
    squares = (each.squeeze()[:8, :8] for each in held if isinstance(each, Tensor) and each.squeeze().ndim == 2)
    return any(len(x) == x.size(1) > 2 and x[0, -1] != x[-1, 0] and len(x.unique()) == 2 for x in squares)


def meant_to_write(call: Call, layout: Layout, source: Input, masks: Sequence[Tensor]) -> bool:
    """Say whether a model with one input is meant to predict each next token. `masks` are its layers'.

    A GPT that has lost its causal mask computes what a BERT does, so the rest is evidence of what its author meant.
    """
    if any(map(is_causal, masks)):
        return True
    if READER_NAME.search(call.name):
        return False
    if WRITER_NAME.search(call.name) or hasattr(call.module, "generate") or keeps_a_triangle(call.module):
        return True
    windowed = any(not mask.all() and torch.equal(mask, mask.mT) for mask in masks)
    signs = (
        layout.trace.triangle and not windowed,
        all(trace.output.shape[:-1] == (1, 1) for trace in (layout.trace, layout.other_trace)),
        any(re.search("Causal|Decoder", type(each).__name__) for each in call.module.modules()),
        any(not PADDING_NAME.search(slot.name) for slot in call.masks) and "Encoder" not in call.name,
    )
    return any(signs) and "mask" not in source.vocabulary.roles
