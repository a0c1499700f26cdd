"""`lab.watch`: the bugs in a training loop, seen from the calls that it makes. It computes nothing in their place."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from itertools import pairwise
from threading import get_ident
from typing import Any

import torch
from torch import Tensor, nn
from torch.optim.optimizer import Optimizer, register_optimizer_step_pre_hook

from attention_lab.runners.base import BaseRunner
from attention_lab.runners.wrapped.lines import Line, users_line
from attention_lab.runners.wrapped.operations import Mode, Operation
from attention_lab.runners.wrapped.runner import Undrawable, WrappedRunner

from .arithmetic import probabilities_in_loss
from .checks import as_wrapped
from .findings import Diagnosis, Finding, Note
from .grid import Grid
from .parts import parts_finding

LOSSES = ("cross_entropy", "nll_loss", "kl_div")


@contextmanager
def watch(model: BaseRunner | nn.Module) -> Iterator[Diagnosis]:
    """Put this around a few steps of your own training loop. The list that it gives fills with findings."""
    if isinstance(model := as_wrapped(model), Undrawable):
        raise model.flaw
    findings = Diagnosis(watched=True)
    losses, steps = _Losses(model, findings), _Steps(model, findings)
    # The compiler would compile a mode's own code as well, and then reuse it for other calls, with wrong results.
    uncompiled = torch.compiler.set_stance("force_eager")
    with uncompiled, register_optimizer_step_pre_hook(steps.before_step), losses, steps:
        yield findings
    steps.finish()
    unchecked = {
        "no_loss": not losses.count,
        "no_steps": steps.count < 2,
        "no_pad": losses.may_pad and losses.pad is None,
        "no_ids": losses.count and losses.read is None and model.source.table is not None,
    }
    findings.remarks += [Note(name) for name, holds in unchecked.items() if holds]


class _Steps(Mode):
    """Checks the gradients at each backward pass and at each step of an optimiser."""

    def __init__(self, model: WrappedRunner, findings: Diagnosis) -> None:
        super().__init__()
        self.findings = findings
        self.count = 0
        self._thread = get_ident()
        self._parameters = {name: each for name, each in model.call.parameters if each.requires_grad}
        self._stepped_with: set[str] = set()
        """The parameters whose gradients an optimiser has used since the last backward pass."""
        self._optimised: set[str] = set()
        self._reached: set[str] = set()
        """The parameters that have had a gradient."""
        self._had_loss = False
        self._line: Line | None = None

    def handle(self, operation: Operation) -> Any:
        self._had_loss |= operation.name in ("backward", *LOSSES)
        # Several backward passes before one step are accumulation. Gradients that outlive a step are the bug.
        if operation.name == "backward" and self._stepped_with:
            if kept := {name: [size] for name, size in self._gradients().items() if name in self._stepped_with}:
                picture = Grid.of("gradients", [*kept.values()], True, [*kept], [""])
                self.findings.add(Finding("gradients_not_cleared", "kept", {"count": len(kept)}, users_line(), picture))
            self._stepped_with = set()
        return operation.run()

    def before_step(self, optimiser: Optimizer, args: Any, kwargs: Any) -> None:
        given = {each for group in optimiser.param_groups for each in group["params"]}
        held = {name for name, each in self._parameters.items() if each in given}
        if held and get_ident() == self._thread:
            self.count += 1
            self._line = users_line()
            self._optimised |= held
            self._stepped_with |= held & self._gradients().keys()
            # With a closure, the backward pass comes inside the step.
            if not self._stepped_with and self._had_loss and not args[1:] and not kwargs.get("closure"):
                picture = Grid.of("gradients", [[0.0]] * len(held), True, sorted(held), [""])
                self.findings.add(Finding("no_gradients", "empty_step", {}, self._line, picture))

    def finish(self) -> None:
        """A parameter counts as left out only at the end, since a loop may have several optimisers."""
        left_out = self._reached - self._optimised
        if sizes := {name: each.numel() for name, each in self._parameters.items() if name in left_out}:
            self.findings.add(parts_finding("not_in_optimiser", "left_out", sizes, self._line))

    def _gradients(self) -> dict[str, float]:
        sizes = {name: float(each.grad.abs().sum()) for name, each in self._parameters.items() if each.grad is not None}
        self._reached |= sizes.keys()
        return {name: size for name, size in sizes.items() if size}


class _Losses(Mode):
    """Checks what each loss is given."""

    def __init__(self, model: WrappedRunner, findings: Diagnosis) -> None:
        super().__init__()
        self.model, self.findings = model, findings
        self.output = model.facts.output
        self.count = 0
        self.read: Tensor | None = None
        """The ids that the decoder, or the only stack, last read."""
        self.pad = model.call.pads[-1]
        self.may_pad = False
        """Whether the rows of some batch ended in what may be padding."""
        self._logged = 0
        """How many numbers log_softmax was last given, if they were probabilities already."""

    def handle(self, operation: Operation) -> Any:
        name = operation.name
        given = operation.argument(0, "input")
        if name == "embedding" and operation.argument(1, "weight") is self.model.facts.inputs[-1].table:
            self.read = given
        elif name in LOSSES and given.requires_grad:
            with torch.no_grad():
                self._check_loss(name, given, operation.argument(1, "target"))
        elif name == "log_softmax" and given.requires_grad:
            axis = operation.argument(1, "dim")
            self._logged = given.numel() * _are_probabilities(given, -1 if axis is None else axis)
        return operation.run()

    def _check_loss(self, name: str, scores: Tensor, target: Tensor) -> None:
        line = users_line()
        axis = -1 if name == "kl_div" else min(1, scores.ndim - 1)
        if self._logged == scores.numel() or (name == "cross_entropy" and _are_probabilities(scores, axis)):
            self.findings.add(probabilities_in_loss(scores.size(axis), "loss_got_probabilities", line))
        self.count += 1
        self._logged = 0
        if scores.size(axis) != self.output.width or not (self.output.writes or self.output.token_axis is not None):
            return
        labels = (target.argmax(dim=axis) if target.is_floating_point() else target).flatten()
        if self.read is not None and self.read.ndim == 2:
            read = self.read.T if self.model.call.tokens_first else self.read
            if self.output.writes:
                self._check_shift(labels, read, line)
            if self.pad is None:
                self._find_pad(read.tolist())
        if self.pad is not None and (padding := self._padding(labels, self.pad)).any():
            scores.register_hook(partial(self._check_padding, padding, axis, line))

    def _check_shift(self, labels: Tensor, read: Tensor, line: Line | None) -> None:
        """The labels are the very tokens that the decoder read, in either order of the axes."""
        for ids in (each for each in (read, read[:, :-1]) if each.numel() == labels.numel()):
            for aligned in (labels.view(ids.shape), labels.view(ids.T.shape).T):
                counted = (aligned >= 0) & (aligned != self.model.vocabulary.roles.get("pad", -1))
                if (aligned == ids)[counted].all() and (ids[:, 1:] != ids[:, :-1])[counted[:, 1:]].any():
                    names = [self.model.vocabulary.label(token) for token in ids[0].tolist()]
                    picture = Grid.of("shift", same := torch.eye(len(names)), same > 0, names, names)
                    self.findings.add(Finding("target_not_shifted", "copies", {}, line, picture))

    def _find_pad(self, rows: list[list[int]]) -> None:
        """A model that is handed its masks does not show which id is padding, but a batch may."""
        fillers = {row[-1] for row in rows if row[-2:-1] == row[-1:]}
        fillers = {each for each in fillers if all({*row[row.index(each) :]} == {each} for row in rows if each in row)}
        self.pad = next((each for each in fillers if _follows_an_end(each, rows)), None)
        self.may_pad |= bool(fillers)

    def _padding(self, labels: Tensor, pad: int) -> Tensor:
        """Return which of the loss's rows stand for padding."""
        if not self.output.writes and self.read is not None and self.read.numel() == labels.numel():
            return self.read.flatten() == pad
        padding = labels == pad
        # Where the end token pads as well, the first of a row of them is a real label.
        ends = self.model.vocabulary.roles.get("end") == pad
        return padding & padding.roll(1) & padding.roll(2) if ends else padding

    def _check_padding(self, padding: Tensor, axis: int, line: Line | None, gradient: Tensor) -> None:
        """However the loss is put together, a row counts exactly if a gradient comes back to it."""
        sizes = gradient.abs().sum(dim=axis).flatten()
        if (counted := padding & (sizes > 0)).any():
            first = max(0, int(counted.nonzero()[0]) - 4)
            names = ["pad" if each else "·" for each in padding[first:].tolist()]
            picture = Grid.of("loss", sizes[None, first:], counted[None, first:], [""], names)
            values = {"count": int(counted.sum()), "total": int((sizes > 0).sum()), "pad": self.pad}
            self.findings.add(Finding("padding_in_loss", "pad_counted", values, line, picture))


def _are_probabilities(scores: Tensor, axis: int) -> bool:
    scores = scores.detach().float()
    return bool(scores.numel() and scores.min() >= 0 and (scores.sum(dim=axis) - 1).abs().max() < 0.02)


def _follows_an_end(filler: int, rows: list[list[int]]) -> bool:
    """Say whether the filler always comes after one and the same token, which is found nowhere else.

    The last digit of a sorted list also fills the ends of rows, and is no padding.
    """
    texts = [row[: row.index(filler)] for row in rows if filler in row]
    ends = {token for text in texts for token in text[-1:]}
    inner = {token for row in rows for token, after in pairwise(row) if after != filler}
    in_order = all(row in (sorted(row), sorted(row, reverse=True)) for row in (row[1:] for row in rows))
    return len(ends) == 1 and ends.isdisjoint(inner) and all(texts) and len(texts) > 1 and not in_order
