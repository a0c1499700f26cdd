"""What BERT and ViT share as classifiers: the config says what the logits mean, as in transformers' pipelines."""

from abc import abstractmethod
from dataclasses import replace
from typing import Any

from torch import Tensor

from attention_lab.runners.answers import Label, Numbers
from attention_lab.runs.run import Task

from .runner import HubRunner


class HubClassifier(HubRunner):
    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        problem = self.module.config.problem_type
        if problem == "regression" or len(self.labels) == 1:
            self.answers = Numbers(self.labels, sigmoid=problem != "regression")
            self.can = replace(self.can, answers="number")
        else:
            self.answers = Label(self.labels, independent=problem == "multi_label_classification")

    def _forward(self, task: Task, copies: int) -> Tensor:
        outputs = self._outputs(task, copies)
        return outputs[:, None] if self.answers.chooses else Numbers.as_logits(outputs)

    @abstractmethod
    def _outputs(self, task: Task, copies: int) -> Tensor:
        """Return [copy, label]."""
