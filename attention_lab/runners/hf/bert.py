"""BERT and its kin: fill in a mask, classify, or only encode."""

import re
from functools import cached_property
from typing import Any

from torch import Tensor

from attention_lab.runners.answers import Blanks
from attention_lab.runners.capabilities import Capabilities
from attention_lab.runs.run import Task, axes_of

from .classifier import HubClassifier
from .runner import HubRunner, unique


def is_encoder(config: Any) -> bool:
    from transformers import MODEL_FOR_MASKED_LM_MAPPING

    decodes = config.is_encoder_decoder or getattr(config, "is_decoder", False)
    return not decodes and type(config) in MODEL_FOR_MASKED_LM_MAPPING


def choose(config: Any, architecture: str) -> type["Bert"] | None:
    if not is_encoder(config):
        return None
    return BertClassifier if architecture.endswith("ForSequenceClassification") else BertMaskedLM


def label_names(config: Any) -> list[str]:
    """Return the labels, with "POSITIVE" as "positive". A model that we trained keeps the user's spelling."""
    names = [config.id2label[index] for index in range(config.num_labels)]
    ours = hasattr(config, "trained_length")
    return unique([name.lower() if name.isupper() and not ours else name for name in names])


class Bert(HubRunner):
    """A model with no head that we know: it has attention to show, and no answer."""

    maker = "AutoModel"
    can = Capabilities(purpose="encode", answers="nothing", accepts=("pair",))

    def _forward(self, task: Task, copies: int) -> Tensor:
        return self._encoded(task, copies)[0][:, :0]

    def _encoded(self, task: Task, copies: int) -> Any:
        inputs: dict[str, Any] = {name: self._ids(ids, copies) for name, ids in task.inputs.items()}
        return self.call(**inputs)

    def _prepare(self, text: str, pair: str | None = None) -> Task:
        source, types = self.reader.read(text, pair)
        inputs = {"input_ids": source.ids} | ({"token_type_ids": types} if types else {})
        return Task(source, None, None, axes_of(source, None), self.sizes, inputs)


class BertClassifier(HubClassifier, Bert):
    maker = "AutoModelForSequenceClassification"
    can = Capabilities(purpose="classifier", answers="label", accepts=("pair",))

    @cached_property
    def labels(self) -> list[str]:  # type: ignore[override]
        return label_names(self.module.config)

    def _outputs(self, task: Task, copies: int) -> Tensor:
        return self._encoded(task, copies).logits


class BertMaskedLM(Bert):
    """Fills in each [MASK], as one step. `probabilities` are the first one's, over the whole vocabulary."""

    maker, last_resort = "AutoModelForMaskedLM", True
    can = Capabilities(purpose="fill", answers="blanks", accepts=("pair",))

    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        self.labels = unique([self.reader.label(token) for token in range(self.module.config.vocab_size)])
        self.answers = Blanks(self.labels, places=self._masks)

    def _forward(self, task: Task, copies: int) -> Tensor:
        return self._encoded(task, copies).logits

    def _masks(self, task: Task) -> list[int]:
        return [at for at, token in enumerate(task.source.ids) if token == self.reader.tokenizer.mask_token_id]

    def _prepare(self, text: str, pair: str | None = None) -> Task:
        mask = self.reader.tokenizer.mask_token or "[MASK]"
        text, pair = (re.sub(r"(?i)\[mask]", mask, each) if isinstance(each, str) else each for each in (text, pair))  # type: ignore[assignment]
        return super()._prepare(text, pair)
