"""`lab.watch`: the bugs in a training loop, seen from the calls that it makes. It computes nothing in their place."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from threading import get_ident
from typing import Any

import torch
from torch import Tensor, nn
from torch.optim.optimizer import Optimizer, register_optimizer_step_pre_hook

from attention_lab.locales import say
from attention_lab.model import InputError
from attention_lab.runners.base import BaseRunner
from attention_lab.runners.wrapped.lines import Line, users_line
from attention_lab.runners.wrapped.operations import Mode, Operation
from attention_lab.runners.wrapped.runner import WrappedRunner
from attention_lab.runners.wrapped.undrawable import Undrawable
from attention_lab.runners.wrapped.wrapping import wrap

from .arithmetic import probabilities_in_loss
from .findings import Diagnosis, Finding, Note
from .grid import Grid
from .parts import listed, parts_grid

LOSSES = ("cross_entropy", "nll_loss", "kl_div")


@contextmanager
def watch(model: BaseRunner | nn.Module) -> Iterator[Diagnosis]:
    """Put this around a few steps of your own training loop. The list that it gives fills with findings."""
    model = wrap(model) if isinstance(model, nn.Module) else model
    if isinstance(model, Undrawable):
        raise model.flaw
    if not isinstance(model, WrappedRunner):
        raise InputError(say("diagnosis.not_wrapped"))
    loop = _Loop(model)
    with register_optimizer_step_pre_hook(loop.before_step), loop:
        yield loop.findings
    loop.finish()


class _Loop(Mode):
    def __init__(self, model: WrappedRunner) -> None:
        super().__init__()
        self.model, self.findings, self._thread = model, Diagnosis(watched=True), get_ident()
        self._parameters = {name: each for name, each in model.callee.parameters if each.requires_grad}
        self._read: Tensor | None = None
        """The ids that the decoder, or the only stack, last read."""
        self._losses, self._steps = 0, 0
        self._stepped_with: dict[str, float] = {}
        """The size of each gradient that an optimiser has used since the last backward pass."""
        self._optimised: set[int] = set()
        self._reached: set[str] = set()
        """The parameters that have had a gradient."""
        self._step_line: Line | None = None

    def __torch_function__(self, function: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if torch.compiler.is_compiling():
            return function(*args, **(kwargs or {}))
        return super().__torch_function__(function, types, args, kwargs)

    def handle(self, operation: Operation) -> Any:
        name = operation.name
        if name == "embedding" and operation.argument(1, "weight") is self.model.inputs[-1].table:
            self._read = operation.argument(0, "input")
        elif name in LOSSES and (scores := operation.argument(0, "input")).requires_grad:
            with torch.no_grad():
                self._see_loss(name, scores, operation.argument(1, "target"))
        elif name == "backward":
            self._before_backward()
        return operation.run()

    def before_step(self, optimiser: Optimizer, args: Any, kwargs: Any) -> None:
        held = {id(each) for group in optimiser.param_groups for each in group["params"]}
        if get_ident() == self._thread and held & set(map(id, self._parameters.values())):
            self._steps, self._step_line = self._steps + 1, users_line()
            self._optimised |= held
            self._stepped_with |= {
                name: size for name, size in self._gradients().items() if id(self._parameters[name]) in held
            }
            # With a closure, the backward pass comes inside the step.
            if not self._stepped_with and self._losses and not args[1:] and not kwargs.get("closure"):
                picture = Grid.of("gradients", [[0.0]] * 3, True, [*self._parameters], [""])
                self._add(Finding("no_gradients", "empty_step", {}, self._step_line, picture))

    def finish(self) -> None:
        """A parameter counts as left out only at the end, since a loop may have several optimisers."""
        left_out = {name: each.numel() for name, each in self._parameters.items() if id(each) not in self._optimised}
        if self._steps and (left_out := {name: size for name, size in left_out.items() if name in self._reached}):
            self._add(
                Finding(
                    "not_in_optimiser", "left_out", listed(left_out), self._step_line, parts_grid("parts", left_out)
                )
            )
        unseen = {
            "no_loss": not self._losses,
            "no_steps": self._steps < 2,
            "no_ids": self._losses and self._read is None and self.model.source.table is not None,
        }
        self.findings.remarks += [Note(name) for name, holds in unseen.items() if holds]

    def _add(self, finding: Finding) -> None:
        if all(each.name != finding.name for each in self.findings):
            self.findings.append(finding)

    def _gradients(self) -> dict[str, float]:
        sizes = {name: float(each.grad.abs().sum()) for name, each in self._parameters.items() if each.grad is not None}
        self._reached |= sizes.keys()
        return {name: size for name, size in sizes.items() if size}

    def _before_backward(self) -> None:
        """Several backward passes before one step are accumulation. Gradients that outlive a step are the bug."""
        if self._stepped_with and (
            kept := [(name, size) for name, size in self._gradients().items() if name in self._stepped_with]
        ):
            names, sizes = zip(*kept, strict=True)
            picture = Grid.of("gradients", [[size] for size in sizes], True, names, [""])
            self._add(Finding("gradients_not_cleared", "kept", {"count": len(kept)}, users_line(), picture))
        self._stepped_with = {}

    def _see_loss(self, name: str, scores: Tensor, target: Tensor) -> None:
        self._losses += 1
        line, axis = users_line(), -1 if name == "kl_div" else min(1, scores.ndim - 1)
        rows = scores.movedim(axis, -1).flatten(end_dim=-2) if scores.ndim > 1 else scores[None]
        if name == "cross_entropy" and rows.min() >= 0 and (rows.float().sum(dim=-1) - 1).abs().max() < 0.02:
            self._add(probabilities_in_loss(rows[0], "loss_got_probabilities", line))
        labels = (target.argmax(dim=axis) if target.is_floating_point() else target).flatten()
        over_tokens = rows.size(1) == self.model.output.width and self.model.can.answers in (
            "text",
            "continuation",
            "blanks",
        )
        if over_tokens and self.model.can.answers != "blanks" and self._read is not None:
            self._check_shift(labels, self._read, line)
        if over_tokens and (padding := self._padding(labels)).any():
            scores.register_hook(partial(self._check_padding, padding, axis, line))

    def _check_shift(self, labels: Tensor, read: Tensor, line: Line | None) -> None:
        """The labels are the very tokens that the decoder read, in either order of the axes."""
        read = read.T if self.model.callee.tokens_first else read
        for ids in (read, read[..., :-1]) if read.ndim == 2 else ():
            for aligned in (
                (labels.view(ids.shape), labels.view(ids.T.shape).T) if labels.numel() == ids.numel() else ()
            ):
                counted = (aligned >= 0) & (aligned != self.model.vocabulary.roles.get("pad", -1))
                if (aligned == ids)[counted].all() and (ids[:, 1:] != ids[:, :-1])[counted[:, 1:]].any():
                    names = [self.model.vocabulary.label(token) for token in ids[0].tolist()]
                    picture = Grid.of("shift", same := torch.eye(len(names)), same > 0, names, names)
                    self._add(Finding("target_not_shifted", "copies", {}, line, picture))

    def _padding(self, labels: Tensor) -> Tensor:
        """Return which of the loss's rows stand for padding."""
        side, read = self.model.inputs[-1], self._read
        if len(side.pads) != 1:
            return labels < -torch.inf
        if self.model.can.answers == "blanks" and read is not None and read.numel() == labels.numel():
            return read.flatten() == side.pads[0]
        padding = labels == side.pads[0]
        # Where the end token pads as well, the first of a row of them is a real label.
        return (
            padding & padding.roll(1) & padding.roll(2) if side.vocabulary.roles.get("end") == side.pads[0] else padding
        )

    def _check_padding(self, padding: Tensor, axis: int, line: Line | None, gradient: Tensor) -> None:
        """However the loss is put together, a row counts exactly if a gradient comes back to it."""
        sizes = gradient.abs().sum(dim=axis).flatten()
        if (counted := padding & (sizes > 0)).any():
            first = max(0, int(counted.nonzero()[0]) - 4)
            names = ["pad" if each else "·" for each in padding[first:][:10].tolist()]
            picture = Grid.of("loss", sizes[None, first:][:, :10], counted[None, first:][:, :10], [""], names)
            values = {
                "count": int(counted.sum()),
                "total": int((sizes > 0).sum()),
                "pad": self.model.inputs[-1].pads[0],
            }
            self._add(Finding("padding_in_loss", "pad_counted", values, line, picture))
