"""Tagging: the model gives each token a label, such as a part of speech or a kind of name."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any
from unicodedata import category

from torch import Tensor

from attention_lab.analysis.words import words_of
from attention_lab.runners.answers import Label, with_notice
from attention_lab.runners.capabilities import Capabilities
from attention_lab.runs.run import Mark, Run, Task
from attention_lab.runs.sentence import Sentence

from .bert import Bert, is_encoder
from .runner import unique

UNTAGGED = "O"


def choose(config: Any, architecture: str) -> type["Tagger"] | None:
    return Tagger if is_encoder(config) and architecture.endswith("ForTokenClassification") else None


class Tags(Label):
    """A step for each token of the text. A word takes its first token's tag, and I-X carries on the X before it."""

    def rows(self, task: Task) -> Sequence[int]:
        return [at for at, piece in enumerate(task.source.pieces) if not piece.special]

    def telling_steps(self, chosen: Sequence[int]) -> Sequence[int]:
        """Return the tagged tokens' steps. Most have no tag, and would drown them out."""
        return [step for step, choice in enumerate(chosen) if self.names[choice] != UNTAGGED] or range(len(chosen))

    def fill(self, run: Run, task: Task, logits: Tensor) -> Run:
        steps, text = self._steps(task, logits, self.chosen(task, logits)), task.source.text
        marks: list[Mark] = []
        inner = _inner_pieces(task.source)
        for number, (step, row) in enumerate(zip(steps, self.rows(task), strict=True)):
            piece = task.source.pieces[row]
            tag = re.sub(r"^[BIESLU]-", "", step.token)
            if marks and (row in inner or (step.token[:2] in ("I-", "E-", "L-") and marks[-1].label == tag)):
                marks[-1] = replace(marks[-1], end=piece.end)
            else:
                marks.append(Mark(piece.start, piece.end, tag, step.probability, number))
        tagged = tuple(mark for mark in marks if mark.label != UNTAGGED)
        output = ", ".join(f"{text[mark.start : mark.end].strip()} ({mark.label})" for mark in tagged)
        return with_notice(replace(run, output=output, steps=steps, marks=tagged), "no_tags", not tagged)


def _inner_pieces(source: Sentence) -> set[int]:
    """Return the places of the pieces that carry on a word. One after a hyphen or a bracket starts its own."""
    inner = set()
    for word in words_of(source):
        for row in word.pieces[1:]:
            before, piece = source.pieces[row - 1 : row + 1]
            # The bytes of one character share its place. L, N and M are letters, digits and marks such as accents.
            around = source.text[piece.start - 1 : piece.start + 1]
            if piece.start < before.end or all(category(each)[0] in "LNM" for each in around):
                inner.add(row)
    return inner


class Tagger(Bert):
    maker = "AutoModelForTokenClassification"
    can = Capabilities(purpose="tagger", answers="tags")

    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        config = self.module.config
        self.labels = unique([config.id2label[index] for index in range(config.num_labels)])
        self.answers = Tags(self.labels)

    def _forward(self, task: Task, copies: int) -> Tensor:
        return self._encoded(task, copies).logits
