"""The types of answer. Each says what a model's logits mean, so that Runs and measures need not know the model.

Logits are [row, choice]. Some rows are the *steps* of the answer, and at each step the model makes one choice: a token,
a label, or a place in the text. A new type of answer is a subclass of AnswerType, which may live in its family's file.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import torch
from torch import Tensor
from torch.nn.functional import logsigmoid, pad

from attention_lab.locales import say
from attention_lab.runs.run import Run, Step, Task

CANDIDATES = 5
IMPOSSIBLE = -1e4
"""The logit of a choice that cannot be the answer. -∞ would put NaN into gradients."""


def with_notice(run: Run, name: str, holds: bool = True, **values: object) -> Run:
    return replace(run, notices={**run.notices, name: say(f"notice.{name}", **values)}) if holds else run


class AnswerType:
    """This one is a model's that has no output layer, and so no answer."""

    chooses = True
    """False where the logits are the answer themselves, and no probabilities."""
    lacking = "no_head"
    """The notice that says why, where an input gets no answer."""

    def rows(self, task: Task) -> Sequence[int]:
        """Return the row of the logits for each step of the answer."""
        return []

    def row_labels(self, task: Task) -> list[str]:
        """Return a name for each row of the logits: by default, the token that is read there."""
        return task.axes[task.stack][0].labels

    def label(self, task: Task, choice: int) -> str:
        """Return what that column of the logits stands for."""
        raise NotImplementedError

    def log_probabilities(self, logits: Tensor) -> Tensor:
        return logits.log_softmax(dim=-1)

    def chosen(self, task: Task, logits: Tensor) -> Sequence[int]:
        """Return the model's choice at each of the last steps, from the steps' logits."""
        return logits.argmax(dim=-1).tolist()

    def rival(self, logits: Tensor) -> int | None:
        """Return the choice that the answer is measured against, or None for the runner-up."""
        return None

    def telling_steps(self, chosen: Sequence[int]) -> Sequence[int]:
        """Return the steps whose choices say what the answer is."""
        return range(len(chosen))

    def log_odds(self, logits: Tensor, chosen: Sequence[int]) -> Tensor:
        """Return log(p / (1 - p)) of each chosen, from [..., step, choice]. Unlike p, it never saturates."""
        logits = logits[..., -len(chosen) :, :]
        index = torch.tensor(chosen, device=logits.device).expand(logits.shape[:-1])[..., None]
        return logits.gather(-1, index)[..., 0] - self._others(logits, index)

    def strength(self, logits: Tensor, chosen: Sequence[int]) -> Tensor:
        """Return one number for how firmly the model gives that answer. An edit's effect is its change."""
        return self.log_odds(logits, chosen)[..., list(self.telling_steps(chosen))].mean(dim=-1)

    def fill(self, run: Run, task: Task, logits: Tensor) -> Run:
        """Return `run` with its answer, from the logits of its steps, if it has any."""
        raise NotImplementedError

    def _others(self, logits: Tensor, index: Tensor) -> Tensor | float:
        return logits.scatter(-1, index, -torch.inf).logsumexp(dim=-1)

    def _steps(
        self, task: Task, logits: Tensor, chosen: Sequence[int], names: Sequence[str] | None = None
    ) -> tuple[Step, ...]:
        """Return a Step for each choice. `names` are the choices' labels, where the text spells them its own way."""
        log_p = self.log_probabilities(logits)
        top = log_p.topk(min(CANDIDATES, log_p.size(-1)))
        own = log_p[range(len(chosen)), list(chosen)].exp().tolist()
        names = names or [self.label(task, choice) for choice in chosen]
        steps = []
        for choice, name, p, ids, values in zip(
            chosen, names, own, top.indices.tolist(), top.values.exp().tolist(), strict=True
        ):
            labels = [name if each == choice else self.label(task, each) for each in ids]
            steps.append(Step(name, p, tuple(zip(labels, values, strict=True))))
        return tuple(steps)


@dataclass
class Written(AnswerType):
    """Tokens, one after another. There is a step for each row of the decoder, from the task's `first_step`."""

    token_label: Callable[[int], str]

    def rows(self, task: Task) -> Sequence[int]:
        assert task.target
        return range(len(task.target) - 1 - task.first_step)

    def row_labels(self, task: Task) -> list[str]:
        return super().row_labels(task)[task.first_step :]

    def label(self, task: Task, choice: int) -> str:
        return self.token_label(choice)

    def chosen(self, task: Task, logits: Tensor) -> Sequence[int]:
        return task.answer or ()

    def fill(self, run: Run, task: Task, logits: Tensor) -> Run:
        assert task.target
        predicted = task.target[1 + task.first_step :]
        return replace(run, output=task.target.text, steps=self._steps(task, logits, predicted.ids, predicted.labels))


@dataclass
class Label(AnswerType):
    """One of `names`. If they are `independent`, each has a sigmoid of its own in place of the softmax."""

    names: Sequence[str]
    independent: bool = False

    def rows(self, task: Task) -> Sequence[int]:
        return [0]

    def label(self, task: Task, choice: int) -> str:
        return self.names[choice]

    def log_probabilities(self, logits: Tensor) -> Tensor:
        return logsigmoid(logits) if self.independent else logits.log_softmax(dim=-1)

    def fill(self, run: Run, task: Task, logits: Tensor) -> Run:
        shares = self.log_probabilities(logits[0]).exp().tolist()
        by_label = {self.label(task, choice): share for choice, share in enumerate(shares)}
        run = replace(run, output=self.label(task, int(logits[0].argmax())), probabilities=by_label)
        return with_notice(run, "multi_label", self.independent)

    def _others(self, logits: Tensor, index: Tensor) -> Tensor | float:
        return 0.0 if self.independent else super()._others(logits, index)


@dataclass(kw_only=True)
class Blanks(Label):
    """A token for each of some places in the text. The Run's `probabilities` are the first one's."""

    places: Callable[[Task], Sequence[int]]
    separator: str = ", "
    several: str = "masks"
    """The notice that is given when there is more than one."""
    lacking = "no_mask"

    def rows(self, task: Task) -> Sequence[int]:
        return self.places(task)

    def fill(self, run: Run, task: Task, logits: Tensor) -> Run:
        steps = self._steps(task, logits, self.chosen(task, logits))
        run = replace(super().fill(run, task, logits), steps=steps)
        return with_notice(
            replace(run, output=self.separator.join(s.token for s in steps)), self.several, len(steps) > 1
        )


@dataclass
class Numbers(AnswerType):
    """A number for each of `names`. Its logits are those and then a 0, so a number is measured as its lead over 0."""

    names: Sequence[str]
    sigmoid: bool = False
    """Whether the numbers are log-odds, as a reranker's score is."""
    chooses = False

    @staticmethod
    def as_logits(numbers: Tensor) -> Tensor:
        """Return [copy, 1, number + 1] from [copy, number]."""
        return pad(numbers, (0, 1))[:, None]

    def rows(self, task: Task) -> Sequence[int]:
        return [0]

    def label(self, task: Task, choice: int) -> str:
        return [*self.names, "0"][choice]

    def log_probabilities(self, logits: Tensor) -> Tensor:
        return logsigmoid(logits) if self.sigmoid else logits

    def chosen(self, task: Task, logits: Tensor) -> Sequence[int]:
        return (0,) * len(logits)

    def rival(self, logits: Tensor) -> int | None:
        return len(self.names)

    def fill(self, run: Run, task: Task, logits: Tensor) -> Run:
        numbers = dict(zip(self.names, logits[0, :-1].tolist(), strict=True))
        output = ", ".join(f"{name} " * (len(numbers) > 1) + f"{number:.4f}" for name, number in numbers.items())
        shares = dict(zip(self.names, logits[0, :-1].sigmoid().tolist(), strict=True)) if self.sigmoid else {}
        run = replace(run, output=output, numbers=numbers, probabilities=shares)
        return with_notice(run, "score" if self.sigmoid else "regression")

    def _others(self, logits: Tensor, index: Tensor) -> Tensor | float:
        return 0.0
