"""Question answering: the model points at the span of a context that answers a question."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import torch
from torch import Tensor

from attention_lab.locales import say
from attention_lab.runners.answers import AnswerType, with_notice
from attention_lab.runners.capabilities import Capabilities
from attention_lab.runs.run import Mark, Run, Task

from .bert import Bert, is_encoder

LONGEST_SPAN = 30
OUTSIDE = -1e4
"""The logit of a token that is not in the context."""


def choose(config: Any, architecture: str) -> type["QuestionAnswerer"] | None:
    return QuestionAnswerer if is_encoder(config) and architecture.endswith("ForQuestionAnswering") else None


class SpanAnswer(AnswerType):
    """Two steps, the span's first token and its last. Each chooses a position in the text."""

    def rows(self, task: Task) -> Sequence[int]:
        return [0, 1] if "pair" in task.keywords else []

    def row_labels(self, task: Task) -> list[str]:
        return [say("answer.span_start"), say("answer.span_end")]

    def label(self, task: Task, choice: int) -> str:
        return task.source.pieces[choice].label

    def chosen(self, task: Task, logits: Tensor) -> Sequence[int]:
        """Return the likeliest pair that ends after it starts, and is not too long."""
        pairs = (logits[0, :, None] + logits[1]).cpu()
        fits = torch.ones_like(pairs, dtype=torch.bool).triu().tril(LONGEST_SPAN - 1)
        return divmod(int(pairs.masked_fill(~fits, -torch.inf).argmax()), len(pairs))

    def fill(self, run: Run, task: Task, logits: Tensor) -> Run:
        if not len(logits):
            return with_notice(run, "no_context")
        first, last = chosen = self.chosen(task, logits)
        steps, pieces = self._steps(task, logits, chosen), task.source.pieces
        mark = Mark(pieces[first].start, pieces[last].end, "", steps[0].probability * steps[1].probability)
        return replace(run, output=task.source.text[mark.start : mark.end].strip(), steps=steps, marks=(mark,))


class QuestionAnswerer(Bert):
    """The text is the question, and `pair` is the context."""

    maker, answers = "AutoModelForQuestionAnswering", SpanAnswer()
    can = Capabilities(purpose="question", answers="span", accepts=("pair",))

    def _forward(self, task: Task, copies: int) -> Tensor:
        found, asked = self._encoded(task, copies), len(task.source.text) - len(task.keywords.get("pair", ""))
        outside = torch.tensor([each.special or each.start < asked for each in task.source.pieces], device=self.device)
        return torch.stack([found.start_logits, found.end_logits], dim=1).masked_fill(outside, OUTSIDE)
