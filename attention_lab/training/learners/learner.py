"""A model in training, with what the loop needs to know of it."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import AbstractContextManager
from pathlib import Path

import torch
from torch import Tensor, nn

from attention_lab.locales import say
from attention_lab.model import (
    CheckpointError,
    Classifier,
    Listener,
    Tokenizer,
    Translator,
    listening,
    load_checkpoint,
    pad_batch,
    save_checkpoint,
)
from attention_lab.runners.base import BaseRunner
from attention_lab.runners.own.runner import Runner
from attention_lab.training.data.batches import Batch
from attention_lab.training.losses import summed_loss
from attention_lab.training.settings import Schedule


class Learner(ABC):
    model: nn.Module
    labels: tuple[str, ...]
    """Empty for a translator."""
    languages: tuple[str, ...] = ()
    max_length: int
    drops_out = False
    """Whether a training step draws random numbers."""
    tuning = Schedule(batch_tokens=3000, rate=5e-4, epochs=3, fewest_steps=30, most_steps=3000)
    """The schedule of a run that starts from this model's trained weights."""

    @property
    def device(self) -> torch.device:
        return next(self.model.parameters()).device

    @abstractmethod
    def encode(self, text: str) -> list[int]:
        """Return the text's token ids, special ones included, however long it is."""

    @abstractmethod
    def summed_loss(self, batch: Batch, smoothing: float = 0.0) -> Tensor: ...

    @abstractmethod
    def label_logits(self, sources: Sequence[list[int]]) -> Tensor: ...

    def edited(self, editor: Listener) -> AbstractContextManager[None]:
        """Inside, the model's passes go through `editor`."""
        return listening(editor)

    @abstractmethod
    def save(self, folder: Path) -> None: ...

    @abstractmethod
    def runner(self) -> BaseRunner:
        """Return a runner on a copy of the model, because a Runner freezes what it is given."""

    def require_same(self, state: Path) -> None:  # noqa: B027
        """Raises if the training state at that path belongs to another model of the same shapes."""

    def shortened(self, ids: list[int]) -> list[int]:
        """Cut the ids to the model's limit, keeping the start and the special token at the end."""
        return ids if len(ids) <= self.max_length else [*ids[: self.max_length - 1], ids[-1]]


class OwnLearner(Learner):
    """One of the models of `model/`."""

    model: Translator | Classifier

    def __init__(self, model: Translator | Classifier, tokenizer: Tokenizer) -> None:
        self.model, self.tokenizer = model, tokenizer
        self.labels, self.max_length = model.config.labels, model.config.max_length
        self.languages = model.config.languages
        self.drops_out |= model.config.dropout > 0

    def encode(self, text: str) -> list[int]:
        return self.tokenizer.encode(text)

    def summed_loss(self, batch: Batch, smoothing: float = 0.0) -> Tensor:
        return summed_loss(self.model, batch, smoothing)

    def label_logits(self, sources: Sequence[list[int]]) -> Tensor:
        return self.model(pad_batch(sources).to(self.device))

    def save(self, folder: Path) -> None:
        save_checkpoint(folder, self.model, self.tokenizer)

    def runner(self) -> Runner:
        return Runner(copy.deepcopy(self.model), self.tokenizer)

    def require_same(self, state: Path) -> None:
        """Compare with the checkpoint beside the state, whose shapes alone would fit another tokenizer too."""
        saved, tokenizer = load_checkpoint(state.parent, torch.device("cpu"))
        if tokenizer.to_bytes() != self.tokenizer.to_bytes():
            raise CheckpointError(say("state.tokenizer", path=state))
        for name in ("vocab_size", "d_model", "n_heads", "d_ff", "encoder_layers", "decoder_layers", "labels"):
            before, now = getattr(saved.config, name), getattr(self.model.config, name)
            if before != now:
                raise CheckpointError(say("state.differs", path=state, name=name, before=before, now=now))
