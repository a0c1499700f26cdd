"""Exercises 5 and 6: a stack of the student's own blocks, right or wrong, which may hold the embedding too."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

import torch
from torch import Tensor, nn

from ..answers import Answer, Unlike
from ..comparing.anatomy import BLOCKS, inside, kind_of, matrices
from ..comparing.building import Build, parameters, randomised
from ..comparing.calling import MASK_ROLES, Way, assignments, padding, ways
from ..comparing.layers import backward
from ..comparing.versions import RIGHT, Faults, call, close
from ..report import Mistake, Unsure
from ..source.names import INPUTS, role_of
from ..source.sizes import D_MODEL, LAYERS
from .blocks import DECODER_OPTIONS, DECODER_SHAPES

LENGTH = 5
OPTIONS = {**DECODER_OPTIONS, "self_mask": ["causal", "mask"]}


@dataclass(frozen=True)
class Call:
    """One run of a block inside its stack."""

    block: nn.Module
    arguments: dict[str, Any]
    output: Tensor

    @property
    def sequences(self) -> dict[str, Tensor]:
        return {name: each for name, each in self.arguments.items() if _is_sequence(each)}


def _is_sequence(value: object) -> bool:
    return isinstance(value, Tensor) and value.is_floating_point() and value.shape[-1:] == (D_MODEL,)


def check_encoder(answer: Answer) -> Faults:
    return answer.first_right("stack", partial(_check, answer, BLOCKS[0]))


def check_decoder(answer: Answer) -> Faults:
    return answer.first_right("stack", partial(_check, answer, BLOCKS[1]))


def _check(answer: Answer, kind: str, build: Build) -> Faults:
    stack = build.make()
    if not (blocks := [each for each in inside(stack, *BLOCKS) if kind_of(each) == kind]):
        raise Unlike
    if build.unlisted:
        raise Mistake("plain_list")
    way, given = _way_that_runs(randomised(stack))
    with torch.enable_grad():
        calls, result = _watch(blocks, partial(way.run, stack, given))
        results = (
            result.values() if isinstance(result, dict) else result if isinstance(result, tuple | list) else [result]
        )
        backward(torch.cat([each.flatten() for each in results if isinstance(each, Tensor)]))
    listed = {block for each in stack.modules() if isinstance(each, nn.ModuleList | nn.Sequential) for block in each}
    if any(called.block in listed for called in calls):
        # The block from which the others were copied is often kept, and never runs.
        blocks = [each for each in blocks if each in listed or any(called.block is each for called in calls)]
    if len(calls) > len(blocks) or len(set(map(id, (matrices(each)[0] for each in blocks)))) < len(blocks):
        raise Mistake("stack_shared")
    if len(calls) < len(blocks):
        raise Mistake("stack_first_only")
    if len(blocks) != LAYERS and (answer.strict or [*build.plan.values()].count("n_layers") == 1 == len(blocks)):
        raise Mistake("stack_count", got=len(blocks), expected=LAYERS)
    reached = [any(each.grad is not None for each in matrices(called.block)) for called in calls]
    if not all(reached):
        raise Mistake("stack_not_chained" if any(reached) else "stack_unused")
    if not all(map(_follows, calls, calls[1:])):
        raise Mistake("differs", "hint.stack")
    if kind == BLOCKS[1] and len(calls[0].sequences) > 1 and not all(map(_same_memory, calls, calls[1:])):
        raise Mistake("stack_memory")
    if _takes_masks(stack) and _takes_masks(blocks[0]) and way.forms and not all(map(_has_mask, calls)):
        raise Mistake("mask_ignored")
    if not _takes_masks(stack) and not given["x"].is_floating_point():
        _check_whole_model(stack, blocks[0], way, kind)
    return RIGHT


def _way_that_runs(stack: nn.Module) -> tuple[Way, dict[str, Tensor]]:
    """Return a way in which it runs, on vectors or on ids, or raise the first error if there is none."""
    masks = {"mask": padding(2, LENGTH, LENGTH), "causal": torch.ones(2, 1, LENGTH, LENGTH, dtype=torch.bool).tril()}
    vectors, ids = torch.randn(2, 2, LENGTH, D_MODEL), torch.randint(4, 20, (2, 2, LENGTH))
    inputs = [(vectors[0], vectors[1]), (ids[0], vectors[1]), (ids[0], ids[1])]
    inputs = inputs[::-1] if any(isinstance(each, nn.Embedding) for each in stack.modules()) else inputs
    errors: list[Exception] = []
    for way in ways(assignments(stack, OPTIONS, ["causal", "mask"]), DECODER_SHAPES):
        # Whether it runs depends on a mask's type, and not on its convention.
        for x, context in inputs if {form[1] for form in way.forms.values()} in ({"look"}, {"add"}, set()) else ():
            try:
                way.run(stack, given := masks | {"x": x, "context": context})
            except Exception as error:
                errors.append(error)
            else:
                return way, given
    raise errors[0] if errors else Unsure("cannot_call", reason="")


def _watch(blocks: Sequence[nn.Module], run: Callable[[], Any]) -> tuple[list[Call], Any]:
    calls: list[Call] = []

    def record(block: nn.Module, forward: Callable[..., Any], *arguments: Any, **named: Any) -> Any:
        given = dict(zip(parameters(forward), arguments, strict=False)) | named
        kept = {name: each.detach().clone() if isinstance(each, Tensor) else each for name, each in given.items()}
        output = forward(*arguments, **named)
        calls.append(Call(block, kept, _sequence_in(output).detach().clone()))
        return output

    with ExitStack() as watching:
        # A hook would miss the stacks that call `block.forward` themselves.
        for block in blocks:
            block.forward = partial(record, block, block.forward)
            watching.callback(delattr, block, "forward")
        return calls, run()


def _sequence_in(output: Any) -> Tensor:
    return output if isinstance(output, Tensor) else next(filter(_is_sequence, output))


def _follows(first: Call, second: Call) -> bool:
    return any(close(each.nan_to_num(), first.output.nan_to_num()) for each in second.sequences.values())


def _same_memory(first: Call, second: Call) -> bool:
    return any(close(each.nan_to_num(), first.sequences[name].nan_to_num()) for name, each in second.sequences.items())


def _takes_masks(module: nn.Module) -> bool:
    return any(role_of(name, INPUTS) in MASK_ROLES for name in parameters(module))


def _has_mask(called: Call) -> bool:
    return any(isinstance(each, Tensor) and not _is_sequence(each) for each in called.arguments.values())


def _has_sine_table(model: nn.Module) -> bool:
    """Whether it holds a table whose first row is that of the positional encoding."""
    row = torch.tensor([0.0, 1.0]).repeat(D_MODEL // 2)
    return any(_is_sequence(each) and close(each.reshape(-1, D_MODEL)[0], row) for each in model.buffers())


def _check_whole_model(model: nn.Module, block: nn.Module, way: Way, kind: str) -> None:
    """A model that makes its own masks shows whether they suit its blocks: see what each token of a sentence reads."""
    sees = None
    with suppress(Exception):
        ids = torch.full((1, LENGTH), 5)
        first = _watch([block], partial(way.run, model, {"x": ids, "context": ids}))[0][0]
        name, x = next(iter(first.sequences.items()))
        names = [other for other, each in first.sequences.items() if torch.equal(each, x)]
        x, rows = x + torch.randn_like(x), torch.eye(LENGTH)[:, :, None] * torch.randn(D_MODEL)
        inputs = [x, *(x + each.view_as(x) for each in rows)]
        plain, *changed = (_sequence_in(call(block, **first.arguments | dict.fromkeys(names, each))) for each in inputs)
        sees = torch.stack([(each - plain).abs().view(LENGTH, -1).amax(1) > 1e-5 for each in changed], 1)
    if sees is None:
        return
    earlier, tokens = torch.ones_like(sees).tril(), first.sequences[name].view(LENGTH, -1)
    if torch.equal(sees, earlier & earlier.T):
        # Each token stands alone. That is right if the model took them for five sentences, and gave them one position.
        if not close(tokens[0], tokens[-1]):
            raise Mistake("batch_order")
    elif close(tokens[0], tokens[-1]) and _has_sine_table(model):
        raise Mistake("positions_on_batch")
    elif not plain.isfinite().all() or (sees[0, -1] and not sees[-2, 0]):
        raise Mistake("mask_disagrees")
    elif torch.equal(sees, torch.ones_like(sees).tril(1)):
        raise Mistake("causal_one_ahead")
    elif kind == BLOCKS[1] and sees.all():
        raise Mistake("no_causal")
