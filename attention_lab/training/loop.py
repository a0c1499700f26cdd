"""The training loop. Stopped at any point, it goes on from its last save as if it had never stopped."""

import os
import time
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from functools import partial
from itertools import count, islice
from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np
import torch

from attention_lab.locales import say
from attention_lab.model import InputError

from .data.batches import BATCHES_A_STEP, Example, ExampleBatch, Integers, plan_steps
from .dropout import batch_generator
from .folder import STATE, finish_save, one_save
from .learners.learner import Learner
from .muon import Muon
from .replay import Journal
from .resuming import restore_state, save_state
from .settings import Recipe

Epoch = Callable[[Random], Sequence[Example]]
"""Makes one pass's examples, using no randomness but the generator that it is given."""


class StepReport(NamedTuple):
    step: int
    loss: float
    tokens_a_second: float
    saved: bool


def train(
    learner: Learner,
    epoch: Epoch,
    recipe: Recipe,
    folder: Path,
    journal: Journal | None = None,
    stop: Callable[[], bool] = bool,
    resume: bool = True,
) -> Generator[StepReport]:
    """Train, save in `folder`, and yield after each step. Once `stop()` is true, save and end.

    Without `resume` the run starts at step 0, and what the folder holds stays until the first save replaces it.
    """
    finish_save(folder)
    learner.model.eval()
    # Cores that take a batch each never wait on one another, as threads in one operation do when other programs run.
    side_by_side = learner.side_by_side and learner.device.type == "cpu"
    workers = min((os.cpu_count() or 1) // torch.get_num_threads(), BATCHES_A_STEP) if side_by_side else 1
    with ThreadPoolExecutor(workers or 1) as pool:
        optimisers = make_optimisers(learner, recipe, pool)
        torch.manual_seed(recipe.seed)
        done = restore_state(folder / STATE, learner, optimisers) if resume and (folder / STATE).exists() else 0
        if journal:
            journal.start(folder, done)
        for step, (examples, rows) in islice(enumerate(_planned(epoch, recipe), start=1), done, recipe.steps):
            started = time.perf_counter()
            batches = [[examples[row] for row in batch.tolist()] for batch in rows]
            loss = take_step(learner, batches, recipe, step, optimisers, pool)
            speed = sum(example.tokens for batch in batches for example in batch) / (time.perf_counter() - started)
            last = stop() or step == recipe.steps
            if journal:
                journal.note(step, loss)
            if saving := last or step % recipe.save_every == 0:
                with one_save(folder) as draft:
                    (journal or learner).save(draft)
                    save_state(draft / STATE, step, learner, optimisers)
            yield StepReport(step, loss, speed, saving)
            if last:
                return


def take_step(
    learner: Learner,
    batches: list[ExampleBatch],
    recipe: Recipe,
    step: int,
    optimisers: Sequence[torch.optim.Optimizer],
    pool: Executor,
) -> float:
    """Move the weights once, down the gradient of the batches' mean loss, and return that loss."""
    parameters, mixed = list(learner.model.parameters()), recipe.mixed_precision(learner.model)
    terms = sum(example.predictions for batch in batches for example in batch)

    def differentiate(number: int, batch: ExampleBatch) -> tuple[float, tuple[torch.Tensor, ...]]:
        batch_generator.set(np.random.default_rng([recipe.seed, step, number]))
        with torch.autocast(learner.device.type, torch.bfloat16, enabled=mixed):
            loss = learner.summed_loss(batch, recipe.label_smoothing) / terms
        return loss.item(), torch.autograd.grad(loss, parameters, materialize_grads=True)

    learner.model.train()
    losses, gradients = zip(*pool.map(differentiate, count(), batches), strict=True)
    learner.model.eval()
    for parameter, (first, *others) in zip(parameters, zip(*gradients, strict=True), strict=True):
        parameter.grad = first.contiguous()
        for other in others:
            parameter.grad += other
    if not torch.nn.utils.clip_grad_norm_(parameters, 1.0).isfinite():
        raise InputError(say("train.diverged", step=step))
    for optimiser in optimisers:
        optimiser.param_groups[0]["lr"] = recipe.rate_at(step - 1)
        optimiser.step()
    return float(sum(losses))


def make_optimisers(learner: Learner, recipe: Recipe, pool: Executor) -> list[torch.optim.Optimizer]:
    """Return the recipe's optimiser for the layers' matrices, and AdamW with no decay for all other weights."""
    weights = dict(learner.model.named_parameters())
    matrices = {name: each for name, each in weights.items() if ".layer" in name and each.ndim == 2}
    rest = [each for name, each in weights.items() if name not in matrices]
    adamw = partial(torch.optim.AdamW, betas=(0.9, 0.98), fused=True)
    muon = partial(Muon, pool=pool, mixed=recipe.mixed_precision(learner.model))
    chosen = muon if recipe.optimiser == "muon" else adamw
    return [chosen(matrices.values(), weight_decay=recipe.weight_decay), adamw(rest, weight_decay=0.0)]


def _planned(epoch: Epoch, recipe: Recipe) -> Iterator[tuple[Sequence[Example], list[Integers]]]:
    """Yield each step without end, as its epoch's examples and the indices of its batches in them."""
    for number in count():
        rng = Random(f"{recipe.seed}/{number}")
        if not (examples := epoch(rng)):
            raise InputError(say("train.no_examples"))
        for rows in plan_steps(examples, recipe.batch_tokens, rng):
            yield examples, rows
