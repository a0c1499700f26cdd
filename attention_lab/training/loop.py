"""The training loop. Stopped at any point, it goes on from its last save as if it had never stopped."""

import os
import random
import time
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from dataclasses import dataclass
from itertools import count, islice
from pathlib import Path
from typing import Literal

import torch

from attention_lab.locales import say
from attention_lab.model import InputError

from .data.batches import Batch, Example, batches_of, plan_steps
from .learners.learner import Learner
from .losses import predictions
from .muon import Muon
from .saves import STATE, finish_save, one_save
from .state import restore_state, save_state

Epoch = Callable[[random.Random], Sequence[Example]]
"""Makes one pass's examples, using no randomness but the generator that it is given."""


def has_bfloat16(device: torch.device) -> bool:
    """Whether the hardware has bfloat16. Emulated, it is many times slower than float32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return device.type == "cpu" and bool(torch.cpu.get_capabilities().get("avx512_bf16"))


@dataclass(frozen=True, kw_only=True)
class Recipe:
    steps: int
    batch_tokens: int = 6000
    optimiser: Literal["muon", "adamw"] = "muon"
    peak_rate: float = 2.2e-3
    warm_up: int = 150
    decay_share: float = 0.7
    weight_decay: float = 0.05
    label_smoothing: float = 0.1
    precision: Literal["auto", "float32", "bfloat16"] = "auto"
    seed: int = 0
    save_every: int = 100

    def rate(self, step: int) -> float:
        """The learning rate rises in a straight line, holds, and falls over the last `decay_share` of the steps."""
        return self.peak_rate * min((step + 1) / self.warm_up, 1, (self.steps - step) / (self.decay_share * self.steps))

    def mixed_precision(self, device: torch.device) -> bool:
        return has_bfloat16(device) if self.precision == "auto" else self.precision == "bfloat16"


@dataclass(frozen=True)
class StepReport:
    step: int
    loss: float
    tokens_a_second: float
    saving: bool = False


class TrainingHooks:
    """The loop calls these as a run goes by, with the model in evaluation mode."""

    def start(self, done: int) -> None:
        """Called before the first step. `done` is 0, or the step of the save that the run goes on from."""

    def step(self, progress: StepReport) -> None:
        """Called after each step, and before its save."""

    def keeps_model(self, step: int) -> bool:
        """Whether this step's save replaces the folder's model. The training state is saved in any case."""
        return True

    def save(self, draft: Path) -> None:
        """Write further files into a save."""


def train(
    learner: Learner,
    epoch: Epoch,
    recipe: Recipe,
    folder: Path,
    hooks: TrainingHooks | None = None,
    stop: Callable[[], bool] = bool,
    resume: bool = True,
) -> Generator[StepReport]:
    """Train, save in `folder`, and yield after each step. Once `stop()` is true, save and end.

    Without `resume` the run starts at step 0, and what the folder holds stays until the first save replaces it.
    """
    finish_save(folder)
    model, hooks = learner.model, hooks or TrainingHooks()
    # With one thread an operation, cores take a batch each and never wait on one another, even when other
    # programs run. Dropout rules it out: threads would draw random numbers in no fixed order.
    side_by_side = learner.device.type == "cpu" and torch.get_num_threads() == 1 and not learner.drops_out
    with ThreadPoolExecutor(os.cpu_count() if side_by_side else 1) as pool:
        optimisers = _optimisers(model, recipe, pool)
        torch.manual_seed(recipe.seed)
        done = restore_state(folder / STATE, learner, optimisers) if resume else 0
        model.eval()
        hooks.start(done)
        for step, batches in islice(enumerate(_steps(epoch, recipe), start=1), done, recipe.steps):
            started = time.perf_counter()
            model.train()
            loss = _backward(learner, batches, recipe, pool)
            if not torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0).isfinite():
                raise InputError(say("train.diverged", step=step))
            for optimiser in optimisers:
                for group in optimiser.param_groups:
                    group["lr"] = recipe.rate(step - 1)
                optimiser.step()
            model.eval()
            tokens = sum(example.tokens for batch in batches for example in batch)
            last = stop() or step == recipe.steps
            saving = last or step % recipe.save_every == 0
            progress = StepReport(step, loss, tokens / (time.perf_counter() - started), saving)
            hooks.step(progress)
            if saving:
                with one_save(folder) as draft:
                    if hooks.keeps_model(step):
                        learner.save(draft)
                    hooks.save(draft)
                    save_state(draft / STATE, step, learner, optimisers)
            yield progress
            if last:
                return


def _backward(learner: Learner, batches: list[Batch], recipe: Recipe, pool: Executor) -> float:
    """Sets every gradient, and returns the mean loss."""
    parameters, terms = list(learner.model.parameters()), sum(map(predictions, batches))
    mixed = recipe.mixed_precision(learner.device)

    def differentiate(batch: Batch) -> tuple[float, tuple[torch.Tensor, ...]]:
        with torch.autocast(learner.device.type, torch.bfloat16, enabled=mixed):
            loss = learner.summed_loss(batch, recipe.label_smoothing) / terms
        return loss.item(), torch.autograd.grad(loss, parameters, materialize_grads=True)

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
            raise InputError(say("train.no_examples"))
        for step in plan_steps(examples, recipe.batch_tokens, rng):
            yield batches_of(examples, step)


def _optimisers(model: torch.nn.Module, recipe: Recipe, pool: Executor) -> list[torch.optim.Optimizer]:
    """Return the recipe's optimiser for the layers' matrices, and AdamW with no decay for all other weights."""
    in_layers = {name: ".layer" in name and tensor.ndim == 2 for name, tensor in model.named_parameters()}
    matrices = [tensor for name, tensor in model.named_parameters() if in_layers[name]]
    rest = [tensor for name, tensor in model.named_parameters() if not in_layers[name]]

    def adamw(tensors: list[torch.nn.Parameter], decay: float) -> torch.optim.Optimizer:
        return torch.optim.AdamW(tensors, recipe.peak_rate, betas=(0.9, 0.98), weight_decay=decay, fused=True)

    if recipe.optimiser == "muon":
        return [Muon(matrices, pool, recipe.peak_rate, weight_decay=recipe.weight_decay), adamw(rest, 0.0)]
    return [adamw(matrices, recipe.weight_decay), adamw(rest, 0.0)]
