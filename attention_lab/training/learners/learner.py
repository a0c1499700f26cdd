"""A model in training, with what the loop and the scores need to know of it."""

import copy
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from attention_lab.locales import say
from attention_lab.model import CheckpointError, greedy_decode, load_checkpoint, pad_batch, save_checkpoint
from attention_lab.runners.base import BaseRunner
from attention_lab.runners.own.runner import Runner
from attention_lab.training.data.batches import ExampleBatch, to_tensors
from attention_lab.training.dropout import BatchDropout
from attention_lab.training.losses import translation_loss
from attention_lab.training.settings import Schedule


class Learner:
    """One of the models of `model/`, with its tokenizer. `HubLearner` does the same for a Hugging Face model."""

    languages: tuple[str, ...] = ()
    side_by_side = True
    """Whether its batches may run at once. Threads would draw from PyTorch's generator in no fixed order."""
    tuning = Schedule(batch_tokens=3000, rate=5e-4, epochs=3, fewest_steps=30, most_steps=3000)
    """The schedule of a run that starts from this model's trained weights."""

    def __init__(self, model: Any, tokenizer: Any) -> None:
        self.model, self.tokenizer = model, tokenizer
        self.labels: tuple[str, ...] = model.config.labels
        self.max_length: int = model.config.max_length
        self.languages = model.config.languages
        for module in model.modules():
            if type(module) is torch.nn.Dropout and module.p:
                module.__class__ = BatchDropout

    @property
    def device(self) -> torch.device:
        return next(self.model.parameters()).device

    def encode(self, text: str) -> list[int]:
        """Return the text's token ids, special ones included, however long it is."""
        return self.tokenizer.encode(text)

    def shortened(self, ids: list[int]) -> list[int]:
        """Cut the ids to the model's limit, keeping the start and the special token at the end."""
        return ids if len(ids) <= self.max_length else [*ids[: self.max_length - 1], ids[-1]]

    def summed_loss(self, batch: ExampleBatch, smoothing: float = 0.0) -> Tensor:
        if self.labels:
            wanted = torch.tensor([example.probabilities for example in batch], device=self.device).float()
            logits = self.label_logits([example.source for example in batch])
            return cross_entropy(logits, wanted, reduction="sum", label_smoothing=smoothing)
        source, target = to_tensors(batch, self.device)
        return translation_loss(self.model, source, self.read_back(target[:, :-1]), target[:, 1:], smoothing)

    def read_back(self, tokens: Tensor) -> Tensor:
        """Return what the decoder is given in training, from the right tokens before each that it predicts."""
        return tokens

    def answers(self, sources: Sequence[list[int]]) -> list[str]:
        """Return each source's label or greedy translation."""
        if self.labels:
            return [self.labels[index] for index in self.label_logits(sources).argmax(dim=-1).tolist()]
        return [self.tokenizer.decode(ids) for ids in greedy_decode(self.model, pad_batch(sources).to(self.device))]

    def label_logits(self, sources: Sequence[list[int]]) -> Tensor:
        return self.model(pad_batch(sources).to(self.device))

    def save(self, folder: Path) -> None:
        save_checkpoint(folder, self.model, self.tokenizer)

    def runner(self) -> BaseRunner:
        """Return a runner on a copy of the model, because a Runner freezes what it is given."""
        return Runner(copy.deepcopy(self.model), self.tokenizer)

    def tapped(self) -> BaseRunner:
        """Return a runner, and from now on let `answers` reach the tap, so that an edit can be scored."""
        return self.runner()

    def require_same(self, state: Path) -> None:
        """Refuse the training state at that path if the checkpoint beside it is another model of the same shapes."""
        saved, tokenizer = load_checkpoint(state.parent, torch.device("cpu"))
        if tokenizer.to_bytes() != self.tokenizer.to_bytes():
            raise CheckpointError(say("state.tokenizer", path=state))
        for name in ("vocab_size", "d_model", "n_heads", "d_ff", "encoder_layers", "decoder_layers", "labels"):
            before, now = getattr(saved.config, name), getattr(self.model.config, name)
            if before != now:
                raise CheckpointError(say("state.differs", path=state, name=name, before=before, now=now))
