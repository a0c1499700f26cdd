"""Question answering: the model points at the span of a context that answers a question."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import torch
from torch import Tensor

from attention_lab.locales import say
from attention_lab.runners.answers import IMPOSSIBLE, AnswerType
from attention_lab.runners.capabilities import Capabilities
from attention_lab.runs.run import Mark, Run, Task

from .bert import Bert, is_encoder

LONGEST_SPAN = 30


def choose(config: Any, architecture: str) -> type["QuestionAnswerer"] | None:
    return QuestionAnswerer if is_encoder(config) and architecture.endswith("ForQuestionAnswering") else None


def _context(task: Task) -> list[int]:
    """Return the positions of the context's tokens."""
    start = len(task.source.text) - len(task.keywords.get("pair", ""))
    return [at for at, piece in enumerate(task.source.pieces) if not piece.special and piece.start >= start]


class SpanAnswer(AnswerType):
    """Two steps, the span's first token and its last. Each chooses a position in the text."""

    lacking = "no_context"

    def rows(self, task: Task) -> Sequence[int]:
        return [0, 1] if "pair" in task.keywords else []

    def row_labels(self, task: Task) -> list[str]:
        return [say("answer.span_start"), say("answer.span_end")]

    def label(self, task: Task, choice: int) -> str:
        """Return the token, with its position if the context has it twice."""
        label, context = task.source.pieces[choice].label, _context(task)
        return f"{label} ({choice})" if sum(task.source.pieces[at].label == label for at in context) > 1 else label

    def chosen(self, task: Task, logits: Tensor) -> Sequence[int]:
        """Return the likeliest pair that ends after it starts, and is not too long."""
        pairs = (logits[0, :, None] + logits[1]).cpu()
        fits = torch.ones_like(pairs, dtype=torch.bool).triu().tril(LONGEST_SPAN - 1)
        return divmod(int(pairs.masked_fill(~fits, -torch.inf).argmax()), len(pairs))

    def fill(self, run: Run, task: Task, logits: Tensor) -> Run:
        first, last = chosen = self.chosen(task, logits)
        steps, pieces = self._steps(task, logits, chosen), task.source.pieces
        mark = Mark(pieces[first].start, pieces[last].end, "", steps[0].probability * steps[1].probability)
        return replace(run, output=task.source.text[mark.start : mark.end].strip(), steps=steps, marks=(mark,))


class QuestionAnswerer(Bert):
    """The text is the question, and `pair` is the context."""

    maker, answers = "AutoModelForQuestionAnswering", SpanAnswer()
    can = Capabilities(purpose="question", answers="span", accepts=("pair",))

    def _forward(self, task: Task, copies: int) -> Tensor:
        found, outside = self._encoded(task, copies), torch.ones(len(task.source), dtype=torch.bool, device=self.device)
        outside[_context(task)] = False
        return torch.stack([found.start_logits, found.end_logits], dim=1).masked_fill(outside, IMPOSSIBLE)
