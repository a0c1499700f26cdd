"""Which part of the text an answer rests on: each part is hidden in turn, and the answer's score falls."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from textwrap import shorten
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from attention_lab.analysis.passages import LONGEST_INSTRUCTION, Passage, question_in, sentences_of, single_words
from attention_lab.analysis.sinks import find_sinks
from attention_lab.locales import say
from attention_lab.model import InputError
from attention_lab.progress import Progress
from attention_lab.runners.base import BaseRunner
from attention_lab.runs.intervention import UNEDITED, Intervention
from attention_lab.runs.run import Run, Task

from .hiding_trials import hiding_trials
from .readers import answer_positions

MOST_PASSAGES, LONGEST_QUESTION = 600, 64
MANY, GROUP, NEGLIGIBLE = 64, 6, 0.05
"""Past MANY passages, they are first hidden a GROUP at a time. One whose drop is NEGLIGIBLE is not taken apart."""
SMALL_DROP, SMALL_SHARE = 2.0, 0.25
"""A drop under this many nats does not matter. For a label or a number, nor does one under this share of its own."""


@dataclass(frozen=True)
class Source(Passage):
    drop: float
    """How far the answer's log-probability falls when this is hidden, in nats. For a label, its log-odds."""
    attention: float
    """The weight that it gets from the answer, as a mean over all heads, with any sink's left out."""


class Sources(list[Source]):
    """The strongest first."""

    notice: str | None = None
    """Says so when no passage matters."""
    by_words = False


class Candidates(NamedTuple):
    """What is hidden in turn, and from which row on. The question is never hidden."""

    passages: list[Passage]
    question: Sequence[Passage] = ()
    first_row: int = 0
    by_words: bool = False


def sources(
    model: BaseRunner,
    text: Any,
    intervention: Intervention = UNEDITED,
    *,
    progress: Progress | None = None,
    **given: Any,
) -> Sources:
    """Rank the sentences of a text, or the words of one sentence, by how much the answer depends on each.

    `text` may be a conversation, or a Run that you have. A GPT's passages are hidden from the question and the reply
    only, so a fact that the text in between has already taken in can still get through.
    """
    run = text if isinstance(text, Run) else model.run(text, **given)
    if intervention or run.intervention:
        run = model.edit(run, intervention or run.intervention, along_new=True)
    task = run.task
    assert task
    if model.can.reads != "text":
        raise InputError(say("sources.picture"))
    model.answer_rows(task)
    passages, question, first_row, by_words = _candidates(task)
    if len(passages) > MOST_PASSAGES:
        raise InputError(say("sources.too_many", count=len(passages), limit=MOST_PASSAGES))
    reading, sinks = _reading(model, run, task)
    # Hiding a sink upsets every head, whatever the sentence around it says.
    hidden = [[at for at in each.tokens if at not in sinks] or list(each.tokens) for each in passages]
    whole, drops = _drops(model, run, hidden, first_row, progress)
    found = Sources(
        Source(**vars(passage), drop=drop, attention=float(reading[list(passage.tokens)].sum()))
        for passage, drop in zip(passages, drops, strict=True)
    )
    found.sort(key=lambda each: -each.drop)
    found.by_words = by_words
    if not found or found[0].drop < (SMALL_DROP if task.answer else min(SMALL_DROP, SMALL_SHARE * abs(whole))):
        untried = shorten(" ".join(each.text for each in question), LONGEST_INSTRUCTION, placeholder="…")
        found.notice = say("sources.none_besides", question=untried) if question else say("sources.none_matter")
    return found


@torch.no_grad()
def _drops(
    model: BaseRunner, run: Run, hidden: list[list[int]], first_row: int, progress: Progress | None
) -> tuple[float, list[float]]:
    """Return the answer's score, and how far it falls with each set of tokens hidden."""

    def measure(sets: list[list[int]]) -> tuple[float, list[float]]:
        assert run.task
        whole, *rest = _scores(model, run.task, hiding_trials(model, run, [[], *sets], first_row, progress))
        return whole, [whole - score for score in rest]

    if len(hidden) <= MANY:
        return measure(hidden)
    groups = [range(len(hidden))[first : first + GROUP] for first in range(0, len(hidden), GROUP)]
    _, together = measure([[token for at in group for token in hidden[at]] for group in groups])
    drops = {at: drop / len(group) for group, drop in zip(groups, together, strict=True) for at in group}
    apart = [at for group, drop in zip(groups, together, strict=True) if abs(drop) >= NEGLIGIBLE for at in group]
    whole, alone = measure([hidden[at] for at in apart])
    return whole, list((drops | dict(zip(apart, alone, strict=True))).values())


def _candidates(task: Task) -> Candidates:
    sentences, continues = sentences_of(task.source), list(task.axes) == ["decoder"]
    question = question_in(task.source, sentences) if continues else []
    if len(sentences) < 2 or len(question) == len(sentences):
        return Candidates(single_words(task.source), by_words=True)
    if not continues:
        return Candidates(sentences)
    asked = question[0] if question and question[-1] is sentences[-1] else sentences[-1]
    first_row = min(max(asked.tokens.start, len(task.source) - LONGEST_QUESTION), len(task.source) - 1)
    return Candidates([each for each in sentences if each not in question], question, first_row)


def _reading(model: BaseRunner, run: Run, task: Task) -> tuple[np.ndarray, list[int]]:
    """Return each source token's mean weight from the rows that give the answer, and the sinks, which get 0."""
    attention = run.attention["cross" if "cross" in run.attention else task.stack]
    layers, rows = attention.shape.layer, answer_positions(model, task)
    by_layer = [attention.layers(slice(at, at + 1)).rows(rows).mean(axis=(0, 1, 2)) for at in range(layers)]
    reading, sinks = np.mean(by_layer, axis=0), find_sinks(attention) if list(run.attention) == ["decoder"] else []
    reading[sinks] = 0
    return reading, sinks


def _scores(model: BaseRunner, task: Task, trials: Iterable[Tensor]) -> Iterator[float]:
    """Each of `trials` is [trial, step, choice], and the very first has nothing hidden."""
    chosen: Sequence[int] = ()
    for logits in trials:
        chosen = chosen or model.answers.chosen(task, logits[0])
        if task.answer:
            log_p = logits[:, -len(chosen) :].log_softmax(dim=-1)
            yield from log_p[:, range(len(chosen)), list(chosen)].sum(dim=-1).tolist()
        else:
            yield from model.answers.strength(logits, chosen).tolist()
