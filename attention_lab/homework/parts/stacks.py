"""Exercises 5 and 6: a stack of the student's own blocks, right or wrong, which may hold the embedding too."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise, product
from typing import Any, TypeGuard

import torch
from torch import Tensor, nn

from ..answers import Answer
from ..comparing.anatomy import BLOCKS, kind_of, matrices, parts_inside
from ..comparing.building import Build, parameters
from ..comparing.calling import MASK_ROLES, Given, Way, ways
from ..comparing.layers import randomised, unreached
from ..comparing.results import call, members, successes
from ..comparing.trials import padding
from ..comparing.versions import close
from ..report import Mistake, Unexplained, Unlike
from ..source.names import INPUTS, role_of
from ..source.sizes import D_MODEL, LAYERS
from .blocks import DECODER_OFFERS, DECODER_SHAPES

LENGTH = 5
OFFERS = {**DECODER_OFFERS, "self_mask": ["causal", "mask"]}


@dataclass(frozen=True)
class BlockRun:
    """One run of a block inside its stack."""

    block: nn.Module
    arguments: dict[str, Any]
    output: Tensor

    @property
    def sequences(self) -> dict[str, Tensor]:
        return {name: each for name, each in self.arguments.items() if _is_sequence(each)}

    def reads(self, sequence: Tensor) -> bool:
        return any(close(each.nan_to_num(), sequence.nan_to_num()) for each in self.sequences.values())

    def has_mask(self) -> bool:
        return any(isinstance(each, Tensor) and not _is_sequence(each) for each in self.arguments.values())


def check(kind: str, answer: Answer, build: Build) -> None:
    """Check how it joins its blocks of this kind."""
    stack = randomised(build.make())
    if not (blocks := [each for each in parts_inside(stack, *BLOCKS) if kind_of(each) == kind]):
        raise Unlike
    if build.unlisted:
        raise Mistake("plain_list")
    way, given = _way_that_runs(stack)
    runs = _record(blocks)
    unreached(stack, lambda: torch.cat([each.flatten() for each in way.run(stack, given) if _is_real(each)]))
    listed = {block for each in stack.modules() if isinstance(each, nn.ModuleList | nn.Sequential) for block in each}
    if listed & (ran := {run.block for run in runs}):
        # The block from which the others were copied is often kept, and never runs.
        blocks = [each for each in blocks if each in listed | ran]
    if len(runs) > len(blocks) or len({matrices(each)[0] for each in blocks}) < len(blocks):
        raise Mistake("stack_shared")
    if len(runs) < len(blocks):
        raise Mistake("stack_first_only")
    if len(blocks) != LAYERS and (answer.strict or [*build.plan.values()].count("n_layers") == 1 == len(blocks)):
        raise Mistake("stack_count", got=len(blocks), expected=LAYERS)
    reached = [any(each.grad is not None for each in matrices(run.block)) for run in runs]
    if not all(reached):
        raise Mistake("stack_not_chained" if any(reached) else "stack_unused")
    if not all(second.reads(first.output) for first, second in pairwise(runs)):
        raise Unexplained("differs", "hint.stack")
    same_memory = all(any(map(second.reads, first.sequences.values())) for first, second in pairwise(runs))
    if kind == "decoder_block" and len(runs[0].sequences) > 1 and not same_memory:
        raise Mistake("stack_memory")
    if _takes_masks(stack) and _takes_masks(blocks[0]) and way.forms and not all(run.has_mask() for run in runs):
        raise Mistake("mask_ignored")
    if not _takes_masks(stack) and not given["x"].is_floating_point():
        _check_whole_model(stack, way, runs, kind)


def _is_real(value: object) -> TypeGuard[Tensor]:
    return isinstance(value, Tensor) and value.is_floating_point()


def _is_sequence(value: object) -> bool:
    return _is_real(value) and value.shape[-1:] == (D_MODEL,)


def _sequence_in(output: object) -> Tensor:
    return next(filter(_is_sequence, members(output)))


def _takes_masks(module: nn.Module) -> bool:
    return any(role_of(name, INPUTS) in MASK_ROLES for name in parameters(type(module).forward))


def _way_that_runs(stack: nn.Module) -> tuple[Way, Given]:
    """Return a way in which it runs, on vectors or on ids, or raise the first error if there is none."""
    masks = {"mask": padding(2, LENGTH, LENGTH), "causal": torch.ones(2, 1, LENGTH, LENGTH, dtype=torch.bool).tril()}
    vectors, ids = torch.randn(2, 2, LENGTH, D_MODEL), torch.randint(4, 20, (2, 2, LENGTH))
    inputs = [masks | {"x": x, "context": context} for x, context in (vectors, (ids[0], vectors[1]), ids)]
    if any(isinstance(each, nn.Embedding) for each in stack.modules()):
        inputs.reverse()
    # Whether it runs depends on a mask's type, and not on its convention.
    every = ways(stack, OFFERS, DECODER_SHAPES)
    tried = [way for way in every if {encoding for _, encoding in way.forms.values()} in ({"look"}, {"add"}, set())]

    def attempt(option: tuple[Way, Given]) -> tuple[Way, Given]:
        way, given = option
        way.run(stack, given)
        return option

    return next(successes(attempt, product(tried, inputs)))


def _record(blocks: Sequence[nn.Module]) -> list[BlockRun]:
    """Return a list to which each run of these blocks is added. A hook would miss a call of `block.forward`."""
    runs: list[BlockRun] = []

    def record(block: nn.Module, forward: Callable[..., Any], /, *arguments: Any, **named: Any) -> Any:
        given = dict(zip(parameters(forward), arguments, strict=False)) | named
        kept = {name: each.detach().clone() if isinstance(each, Tensor) else each for name, each in given.items()}
        output = forward(*arguments, **named)
        runs.append(BlockRun(block, kept, _sequence_in(output).detach().clone()))
        return output

    for block in set(blocks):
        block.forward = partial(record, block, block.forward)
    return runs


def _check_whole_model(model: nn.Module, way: Way, runs: list[BlockRun], kind: str) -> None:
    """A model that makes its own masks shows whether they suit its blocks: see what each token of a sentence reads."""
    runs.clear()
    try:
        way.run(model, dict.fromkeys(("x", "context"), torch.full((1, LENGTH), 5)))
        first = runs[0]
        x = next(iter(first.sequences.values()))
        names = [name for name, each in first.sequences.items() if torch.equal(each, x)]
        noisy, nudges = x + torch.randn_like(x), torch.eye(LENGTH)[:, :, None] * torch.randn(D_MODEL)
        inputs = [dict.fromkeys(names, each) for each in (noisy, *(noisy + nudge.view_as(x) for nudge in nudges))]
        plain, *changed = (_sequence_in(call(first.block, **first.arguments | each)) for each in inputs)
        sees = torch.stack([(each - plain).abs().view(LENGTH, -1).amax(1) > 1e-5 for each in changed], 1)
    except Exception:
        return
    one_position = close(x.view(LENGTH, -1)[0], x.view(LENGTH, -1)[-1])
    first_row = torch.tensor([0.0, 1.0]).repeat(D_MODEL // 2)
    has_sines = any(_is_sequence(each) and close(each.reshape(-1, D_MODEL)[0], first_row) for each in model.buffers())
    if torch.equal(sees, torch.eye(LENGTH, dtype=torch.bool)):
        # Each token stands alone. That is right if the model took them for five sentences, and gave them one position.
        if not one_position:
            raise Mistake("batch_order")
    elif one_position and has_sines:
        raise Mistake("positions_on_batch")
    elif not plain.isfinite().all() or (sees[0, -1] and not sees[-2, 0]):
        raise Mistake("mask_disagrees")
    elif torch.equal(sees, torch.ones_like(sees).tril(1)):
        raise Mistake("causal_one_ahead")
    elif kind == "decoder_block" and sees.all():
        raise Mistake("no_causal")
