"""A Hugging Face classifier in training."""

import copy
import errno
from collections.abc import Sequence
from pathlib import Path

import torch
import transformers
from torch import Tensor

from attention_lab.bounds import in_range
from attention_lab.locales import say
from attention_lab.model import InputError
from attention_lab.runners.hf.bert import Bert, BertClassifier, label_names
from attention_lab.runners.hf.loading import family_of, load_weights, read_part
from attention_lab.runners.hf.quiet import quietly
from attention_lab.runners.hf.runner import token_limit
from attention_lab.training.data.labels import same_labels
from attention_lab.training.settings import Schedule

from .learner import Learner

USUAL_LENGTH = 256


class HubLearner(Learner):
    side_by_side = False
    tuning = Schedule(batch_tokens=2000, rate=2e-5, epochs=2, fewest_steps=30, most_steps=10_000, optimiser="adamw")

    def __init__(self, folder: Path, name: str, labels: tuple[str, ...] = (), max_length: int | None = None) -> None:
        """Load the model. Given `labels` to train on, it keeps its output layer only if they are its own."""
        config = read_part(transformers.AutoConfig, folder, name)
        family = family_of(config, name)
        if not issubclass(family, Bert if labels else BertClassifier):
            raise InputError(say("train.not_an_encoder" if labels else "evaluate.not_a_classifier", name=name))
        if not labels and (config.num_labels == 1 or config.problem_type == "regression"):
            raise InputError(say("evaluate.gives_scores", name=name))
        own = label_names(config) if family is BertClassifier else []
        kept = not labels or same_labels(labels, own)
        self.labels = tuple(own) if kept else labels
        config.id2label, config.problem_type = dict(enumerate(self.labels)), "single_label_classification"
        config.label2id = {label: index for index, label in enumerate(self.labels)}
        maker = transformers.AutoModelForSequenceClassification
        options = {"config": config, "ignore_mismatched_sizes": True, "attn_implementation": None}
        self.model, missing = load_weights(maker, folder, name, **options)
        self._call = self.model
        body = f"{self.model.base_model_prefix}."
        if lacking := sorted(key for key in missing if kept or (key.startswith(body) and "pooler" not in key)):
            raise InputError(say("hf.incomplete", name=name, weight=lacking[0]))
        for path, module in self.model.named_modules():
            if not kept and not path.startswith(body) and isinstance(module, torch.nn.Linear):
                torch.nn.init.normal_(module.weight, std=0.02)
                torch.nn.init.zeros_(module.bias)
        self.tokenizer, self.name = read_part(transformers.AutoTokenizer, folder, name), name
        limit = token_limit(config, self.tokenizer, self.model)
        if max_length:
            in_range("--max-length", max_length, 8, limit)
        # Saved with the model, so that resuming and scoring shorten a text as training did.
        usual = min(limit, USUAL_LENGTH) if labels else getattr(config, "trained_length", limit)
        self.max_length = self.model.config.trained_length = max_length or usual

    def encode(self, text: str) -> list[int]:
        return list(self.tokenizer(text, verbose=False)["input_ids"])

    def label_logits(self, sources: Sequence[list[int]]) -> Tensor:
        return self._call(**self.tokenizer.pad({"input_ids": sources}, return_tensors="pt").to(self.device)).logits

    def tapped(self) -> BertClassifier:
        runner = self.runner()
        self._call = runner.call
        return runner

    def save(self, folder: Path) -> None:
        try:
            with quietly():
                self.model.save_pretrained(folder)
                self.tokenizer.save_pretrained(folder)
        except OSError:
            raise
        except Exception as error:  # The Rust writers report a full disk with classes of their own.
            raise OSError(errno.EIO, str(error)) from error

    def runner(self) -> BertClassifier:
        return BertClassifier(copy.deepcopy(self.model), self.tokenizer, None, self.name)

    def require_same(self, state: Path) -> None:
        """Accept any state: a run resumes from the model that was saved beside it."""
