"""Runs one input many times over, each time with other tokens hidden."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import torch
from torch import Tensor

from attention_lab.model import Site, listening
from attention_lab.progress import Progress
from attention_lab.runners.base import BaseRunner
from attention_lab.runners.hf.gpt import Gpt
from attention_lab.runners.recording import Recorder
from attention_lab.runs.run import SIDES, Run

TOKENS_AT_ONCE = 512


def hiding_trials(
    model: BaseRunner, run: Run, hidden: Sequence[Sequence[int]], first_row: int = 0, progress: Progress | None = None
) -> Iterator[Tensor]:
    """Yield [trial, step, choice], a few trials at a time, along the run's answer and under its edits.

    In trial n, the source's tokens at `hidden[n]` cannot be read by the rows from `first_row` on.
    """
    assert run.task
    length = max(shape.key for shape in run.task.shapes.values())
    visible = torch.ones(len(hidden), length, dtype=torch.bool, device=model.device)
    for row, positions in zip(visible, hidden, strict=True):
        row[list(positions)] = False
    trials, done = None, 0
    if isinstance(model, Gpt) and first_row and not run.intervention.replaces_heads:
        trials = _after_the_text(model, run, visible, first_row)
    for logits in trials or _whole_passes(model, run, visible, first_row):
        yield logits
        if progress:
            progress(done := done + len(logits), len(hidden))


def _whole_passes(model: BaseRunner, run: Run, visible: Tensor, first_row: int) -> Iterator[Tensor]:
    assert run.task
    task, editor = run.task, model.editor(run.task, run.intervention)
    kinds = [kind for kind in task.axes if SIDES[kind].keys == "source"] or ["decoder"]

    def hide(site: Site, mask: Any) -> Any:
        if site.name != "mask" or site.place not in kinds:
            return mask
        earlier = torch.arange(task.shapes[site.place].query, device=mask.device)[:, None] < first_row
        keys = some[:, None, None, : mask.size(-1)]
        return mask & (keys | earlier[: mask.size(-2)] if first_row else keys)

    for some in visible.split(max(1, TOKENS_AT_ONCE // visible.size(1))):
        yield model.step_logits(task, editor, hide, copies=len(some))


def _after_the_text(model: Gpt, run: Run, visible: Tensor, first_row: int) -> Iterator[Tensor] | None:
    """The rows before `first_row` are the same in every trial, so their keys and values are worked out once.

    The trials' remaining tokens stand one after another in one sequence, each at its own positions and blind to the
    others. So they share that cache, where a batch would copy it. Returns None if the model has no cache to cut.
    """
    task = run.task
    assert task and task.target and task.answer
    if not (recorder := model.kept_recording(run)):
        recorder = Recorder("mask", "cache")
        give = lambda site, x: model.new_cache() if site.name == "cache" else x  # noqa: E731
        model.logits(
            replace(task, first_step=len(task.source) - 1), give, model.editor(task, run.intervention), recorder
        )
    cache, steps = recorder.seen.get(("decoder", None, "cache")), len(task.answer)
    if model.cut_cache(cache, 1) is None:
        return None
    tail = torch.tensor([task.target.ids[first_row:-1]], device=model.device)
    # The recorded masks have the other edits' cells in them already.
    editor = model.editor(task, replace(run.intervention, hidden=(), blocked=(), masks=()))

    def trial(some: Tensor) -> Tensor:
        count, masks = len(some), dict[int, Tensor]()

        def arrange(site: Site, x: Any) -> Any:
            if site.name == "last_state":
                return x.unflatten(1, (count, -1))[:, :, -steps:].flatten(1, 2)
            if site.name != "mask":
                return x
            if id(own := recorder.seen[site]) not in masks:
                rows = own[0, :, None, first_row:] & some[:, None, :]
                apart = torch.eye(count, dtype=torch.bool, device=x.device)[:, None, :, None]
                tails = (rows[..., None, first_row:] & apart).flatten(-2)
                masks[id(own)] = torch.cat([rows[..., :first_row], tails], dim=-1).flatten(1, 2)[None]
            return masks[id(own)]

        positions = torch.arange(first_row, first_row + tail.size(1), device=model.device).repeat(1, count)
        tokens = torch.cat([tail.new_zeros(1, first_row), tail.repeat(1, count)], dim=1)
        with listening(editor, arrange):
            logits = model.read_on(tokens, model.cut_cache(cache, first_row), positions.size(1), position_ids=positions)
        return logits[0].unflatten(0, (count, -1))[:, -steps:]

    return map(trial, visible.split(max(1, TOKENS_AT_ONCE // tail.size(1))))
