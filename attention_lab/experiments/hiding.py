"""What each word really does to a model's answer."""

from dataclasses import dataclass
from typing import Any

import torch

from attention_lab.analysis.words import Group, words_of
from attention_lab.locales import say
from attention_lab.model import InputError
from attention_lab.runners.answers import Written
from attention_lab.runners.base import BaseRunner
from attention_lab.runs.intervention import UNEDITED, Intervention

from .hiding_trials import hiding_trials

MOST_WORDS = 128
"""Each word is a forward pass."""


@dataclass(frozen=True)
class HidingEffects:
    label: str
    """The answer."""
    probability: float | None
    """Of the answer, if it is a label."""
    words: list[Group]
    change: list[float]
    """For each word: how the answer's log-odds change when it is hidden. For a number, how that changes."""


@torch.no_grad()
def hiding_effects(model: BaseRunner, text: Any, intervention: Intervention = UNEDITED, **given: Any) -> HidingEffects:
    """Hides each word in turn from every head, on top of `intervention`."""
    if model.can.reads != "text" or isinstance(model.answers, Written):
        raise InputError(say("error.classifier_only"))
    task = model.prepare(text, **given)
    model.answer_rows(task)

    words = [word for word in words_of(task.source) if not word.special]
    if len(words) > MOST_WORDS:
        raise InputError(say("error.hiding_words", count=len(words), limit=MOST_WORDS))
    run = model.run(text, intervention, **given)
    logits = torch.cat(list(hiding_trials(model, run, [[], *(word.pieces for word in words)])))
    before, *after = model.answers.strength(logits, model.answers.chosen(task, logits[0])).tolist()
    return HidingEffects(run.output, run.probabilities.get(run.output), words, [each - before for each in after])
