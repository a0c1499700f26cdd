"""The training loop. Stopped at any point, it goes on from its last save as if it had never stopped."""

import io
import os
import random
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from dataclasses import dataclass
from itertools import count, islice
from pathlib import Path
from typing import Any

import torch

from attention_lab.model import (
    CheckpointError,
    Classifier,
    InputError,
    Tokenizer,
    Transformer,
    Translator,
    load_checkpoint,
    save_checkpoint,
    write_atomically,
)

from .batches import Batch, Example, make_batches
from .losses import predictions, summed_loss
from .muon import Muon

STATE, STATE_VERSION = "training-state.pt", 1
START_AGAIN = "Train into another folder, or delete that file to start again."

Epoch = Callable[[random.Random], Sequence[Example]]
"""Makes one pass's examples, using no randomness but the generator that it is given."""


@dataclass(frozen=True, kw_only=True)
class Recipe:
    steps: int
    batch_tokens: int = 6000
    peak_rate: float = 2.2e-3
    warm_up: int = 150
    decay_share: float = 0.7
    weight_decay: float = 0.05
    label_smoothing: float = 0.1
    seed: int = 0
    save_every: int = 100

    def rate(self, step: int) -> float:
        """Up in a straight line, level, then down towards 0 over the last `decay_share` of the steps."""
        return self.peak_rate * min((step + 1) / self.warm_up, 1, (self.steps - step) / (self.decay_share * self.steps))


@dataclass(frozen=True)
class Progress:
    step: int
    loss: float
    tokens_a_second: float


def train(
    model: Translator | Classifier, tokenizer: Tokenizer, epoch: Epoch, recipe: Recipe, folder: Path
) -> Iterator[Progress]:
    """Yields after each step, with the model in evaluation mode. `folder` gets a checkpoint and the state."""
    # With one thread an operation, cores take a batch each and never wait on one another, even when other
    # programs run. Dropout rules it out: threads would draw random numbers in no fixed order.
    side_by_side = torch.get_num_threads() == 1 and not model.config.dropout
    with ThreadPoolExecutor(os.cpu_count() if side_by_side else 1) as pool:
        optimisers = _optimisers(model, recipe, pool)
        torch.manual_seed(recipe.seed)
        done = _resume(folder / STATE, model, tokenizer, optimisers)
        model.eval()
        for step, batches in islice(enumerate(_steps(epoch, recipe)), done, recipe.steps):
            started = time.perf_counter()
            model.train()
            total = _backward(model, batches, recipe.label_smoothing, pool)
            torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0, error_if_nonfinite=True)
            for optimiser in optimisers:
                for group in optimiser.param_groups:
                    group["lr"] = recipe.rate(step)
                optimiser.step()
            model.eval()
            tokens = sum(example.tokens for batch in batches for example in batch)
            progress = Progress(step + 1, total, tokens / (time.perf_counter() - started))
            if progress.step % recipe.save_every == 0 or progress.step == recipe.steps:
                save_checkpoint(folder, model, tokenizer)
                _save(folder / STATE, progress.step, model, optimisers)
            yield progress


def _backward(model: Translator | Classifier, batches: list[Batch], smoothing: float, pool: Executor) -> float:
    """Sets every gradient, and returns the mean loss."""
    parameters, terms = list(model.parameters()), sum(map(predictions, batches))

    def differentiate(batch: Batch) -> tuple[float, tuple[torch.Tensor, ...]]:
        loss = summed_loss(model, batch, smoothing) / terms
        return loss.item(), torch.autograd.grad(loss, parameters)

    losses, gradients = zip(*pool.map(differentiate, batches), strict=True)
    for parameter, (first, *others) in zip(parameters, zip(*gradients, strict=True), strict=True):
        parameter.grad = first.contiguous()
        for other in others:
            parameter.grad += other
    return float(sum(losses))


def _steps(epoch: Epoch, recipe: Recipe) -> Iterator[list[Batch]]:
    for number in count():
        rng = random.Random(f"{recipe.seed}/{number}")
        examples = epoch(rng)
        if not examples:
            raise InputError("There are no examples to train on.")
        yield from make_batches(examples, recipe.batch_tokens, rng)


def _optimisers(model: torch.nn.Module, recipe: Recipe, pool: Executor) -> list[torch.optim.Optimizer]:
    """Muon for the layers' matrices; AdamW for the embedding, the classifier's output, biases and norms."""
    in_muon = {name: ".layers." in name and tensor.ndim == 2 for name, tensor in model.named_parameters()}
    matrices = [tensor for name, tensor in model.named_parameters() if in_muon[name]]
    rest = [tensor for name, tensor in model.named_parameters() if not in_muon[name]]
    return [
        Muon(matrices, pool, recipe.peak_rate, weight_decay=recipe.weight_decay),
        torch.optim.AdamW(rest, recipe.peak_rate, betas=(0.9, 0.98), weight_decay=0.0, fused=True),
    ]


def _save(path: Path, step: int, model: torch.nn.Module, optimisers: list[torch.optim.Optimizer]) -> None:
    state = {
        "format_version": STATE_VERSION,
        "step": step,
        "model": model.state_dict(),
        "optimisers": [optimiser.state_dict() for optimiser in optimisers],
        "rng": torch.get_rng_state(),
    }
    written = io.BytesIO()
    torch.save(state, written)
    write_atomically(path, written.getvalue())


def _resume(path: Path, model: Transformer, tokenizer: Tokenizer, optimisers: list[torch.optim.Optimizer]) -> int:
    """The number of steps already done."""
    if not path.exists():
        return 0
    state = _read_state(path)
    _require_same_model(path, model, tokenizer)
    try:
        model.load_state_dict(state["model"])
        for optimiser, saved in zip(optimisers, state["optimisers"], strict=True):
            optimiser.load_state_dict(saved)
        torch.set_rng_state(state["rng"])
        return int(state["step"])
    except (KeyError, RuntimeError, TypeError, ValueError) as error:
        raise CheckpointError(f"{path} is incomplete or belongs to another model. {START_AGAIN}") from error


def _read_state(path: Path) -> dict[str, Any]:
    try:
        state = dict(torch.load(path, map_location="cpu", weights_only=True))
    except Exception as error:  # What a damaged pickle raises depends on where the damage is.
        raise CheckpointError(f"{path} is truncated or is not a training state. {START_AGAIN}") from error
    if (version := state.get("format_version")) != STATE_VERSION:
        raise CheckpointError(f"{path} has format_version {version}; this Attention Lab reads {STATE_VERSION}.")
    return state


def _require_same_model(path: Path, model: Transformer, tokenizer: Tokenizer) -> None:
    """The state's shapes would fit another tokenizer or head count, so ask the checkpoint saved beside it."""
    saved, saved_tokenizer = load_checkpoint(path.parent, torch.device("cpu"))
    if saved_tokenizer.to_bytes() != tokenizer.to_bytes():
        raise CheckpointError(f"{path} was trained with another tokenizer. {START_AGAIN}")
    for name in ("vocab_size", "d_model", "n_heads", "d_ff", "encoder_layers", "decoder_layers", "labels"):
        before, now = getattr(saved.config, name), getattr(model.config, name)
        if before != now:
            raise CheckpointError(f"{path} was trained with {name} {before}, not {now}. {START_AGAIN}")
