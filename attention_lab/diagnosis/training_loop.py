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
        self._logged: Tensor | None = None
        """What log_softmax was last given, if that was already probabilities."""
        self._losses, self._steps = 0, 0
        self._pad_seen: int | None = None
        self._may_pad = False
        """Whether the rows of some batch ended in what may be padding."""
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
        elif name == "log_softmax" and (scores := operation.argument(0, "input")).requires_grad:
            axis = operation.argument(1, "dim")
            self._logged = scores.detach() if _are_probabilities(scores, -1 if axis is None else axis) else None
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
            "no_pad": self._may_pad and self._pad_seen is None,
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
        logged, self._logged = self._logged, None
        if (name == "cross_entropy" and _are_probabilities(rows, -1)) or (
            logged is not None and logged.numel() == scores.numel()
        ):
            self._add(probabilities_in_loss(rows[0], "loss_got_probabilities", line))
        labels = (target.argmax(dim=axis) if target.is_floating_point() else target).flatten()
        answers = self.model.can.answers
        if rows.size(1) != self.model.output.width or answers not in ("text", "continuation", "blanks"):
            return
        if answers != "blanks" and self._read is not None:
            self._check_shift(labels, self._read, line)
        if (pad := self._pad()) is not None and (padding := self._padding(labels, pad)).any():
            scores.register_hook(partial(self._check_padding, padding, pad, axis, line))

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

    def _pad(self) -> int | None:
        """Return the id of padding. A model that is handed its masks does not show it, but a batch may."""
        if len(pads := self.model.inputs[-1].pads) == 1:
            return pads[0]
        if self._pad_seen is not None or self._read is None or self._read.ndim != 2:
            return self._pad_seen
        rows = (self._read.T if self.model.callee.tokens_first else self._read).tolist()
        fillers = {row[-1] for row in rows if row[-2:-1] == row[-1:]}
        fillers = {each for each in fillers if all({*row[row.index(each) :]} == {each} for row in rows if each in row)}
        self._pad_seen = next((each for each in fillers if _follows_an_end(each, rows)), None)
        self._may_pad |= bool(fillers)
        return self._pad_seen

    def _padding(self, labels: Tensor, pad: int) -> Tensor:
        """Return which of the loss's rows stand for padding."""
        if self.model.can.answers == "blanks" and self._read is not None and self._read.numel() == labels.numel():
            return self._read.flatten() == pad
        padding = labels == pad
        # Where the end token pads as well, the first of a row of them is a real label.
        ends = self.model.inputs[-1].vocabulary.roles.get("end") == pad
        return padding & padding.roll(1) & padding.roll(2) if ends else padding

    def _check_padding(self, padding: Tensor, pad: int, axis: int, line: Line | None, gradient: Tensor) -> None:
        """However the loss is put together, a row counts exactly if a gradient comes back to it."""
        sizes = gradient.abs().sum(dim=axis).flatten()
        if (counted := padding & (sizes > 0)).any():
            first = max(0, int(counted.nonzero()[0]) - 4)
            names = ["pad" if each else "·" for each in padding[first:][:10].tolist()]
            picture = Grid.of("loss", sizes[None, first:][:, :10], counted[None, first:][:, :10], [""], names)
            values = {"count": int(counted.sum()), "total": int((sizes > 0).sum()), "pad": pad}
            self._add(Finding("padding_in_loss", "pad_counted", values, line, picture))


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
