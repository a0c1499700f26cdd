"""Keeps what goes by the tap while a model writes, so that its Run needs no second pass."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from attention_lab.model import Site
from attention_lab.runs.run import Task

from .recording import LOGITS, Recorder

BY_ROW = {"q", "weights", "mask", "logits", "tokens"}
"""Each step adds rows to these. Of all the others, such as the keys, the last step has the whole."""


class Transcript:
    """A listener that joins the steps of writing into what one pass along the answer would have recorded.

    With no `names` it keeps nothing, and a pass has to be made.
    """

    def __init__(self, names: Sequence[str]) -> None:
        self.names = {*names, "logits", "tokens", "fused"} if names else set()
        self._steps: defaultdict[tuple[str, int | None, str], list[Any]] = defaultdict(list)
        self._cache: Any = None
        self._stacked: dict[tuple[int, ...], Tensor] = {}
        """By the ids of its steps. Layers that were given the same masks share one, and so do a batch's rows."""

    def __call__(self, site: Site, x: Any) -> Any:
        if site.name in BY_ROW:
            self._steps[site].append(x)
        elif site.name == "fused":
            return x and "weights" not in self.names
        else:
            x = self._cache if site.name == "cache" and self._cache is not None else x
            self._steps[site] = [x]
        return x

    def resume(self, earlier: Recorder, rows: int, cache: Any) -> None:
        """Start from the first `rows` of an earlier recording. The model is handed `cache`, which holds as many."""
        self._cache, cut = cache, dict[int, Tensor]()
        for site, x in earlier.seen.items():
            if site[2] == "q":
                self._steps[site].append(x[:, :, :rows])
            elif site[2] == "mask":
                self._steps[site].append(cut.setdefault(id(x), x[..., :rows, :rows]))

    def joined(self, task: Task, row: int | None = None) -> Recorder | None:
        """Return the recording of `task`, or None if that is not what the model read, token by token.

        `row` picks the task out of a batch, whose other rows may be longer.
        """
        if not task.target or LOGITS not in self._steps:
            return None
        counted, shapes = "q" if "q" in self.names else "weights", task.shapes
        counts = {kind: [each.size(2) for each in self._steps.get((kind, 0, counted), ())] for kind in shapes}
        copies, steps = len(self._steps[LOGITS][0]), len(task.target) - 1 - task.first_step
        logits = torch.cat([each[row, None] for each in self._steps[LOGITS]] if row else self._steps[LOGITS], dim=1)
        spare = [logits.size(1) - steps, *(sum(counts[kind]) - shape.query for kind, shape in shapes.items())]
        if min(spare) < 0 or (row is None and (any(spare) or copies > 1)) or not self._has_read(task, row or 0):
            return None

        recorder = Recorder()
        for (place, layer, name), parts in self._steps.items():
            x = parts[-1]
            if name in ("q", "weights", "mask") and place in shapes:
                if (same := tuple(map(id, parts))) not in self._stacked:
                    self._stacked[same] = _stacked_rows(parts, counts[place])
                x = self._stacked[same]
                if row is not None:
                    x = x[min(row, len(x) - 1), None, :, : shapes[place].query]
                    x = x if name == "q" else x[..., : shapes[place].key]
            recorder.seen[place, layer, name] = x
        recorder.seen[LOGITS] = logits[:1, :steps]
        return recorder

    def _has_read(self, task: Task, row: int) -> bool:
        """Whether each stack that taps its tokens was given the task's."""
        for stack, (queries, _) in task.axes.items():
            parts = self._steps.get((stack, None, "tokens"))
            if parts and torch.cat(parts, dim=1)[row, : len(queries)].tolist() != queries.ids:
                return False
        return True


def _stacked_rows(steps: Sequence[Tensor], counts: Sequence[int]) -> Tensor:
    """Return [copy, head, query, key] from each step's `counts` rows. Keys that came after a step get zeros."""
    shapes = [each.shape for each in steps]
    copies, heads, rows, keys = (1, 1, 1, *shapes[-1])[-4:]
    if len(steps) == 1:
        return steps[0].reshape(copies, heads, rows, keys)
    if shapes == [(copies, heads, count, keys) for count in counts]:
        return torch.cat(list(steps), dim=2)
    if shapes == [(*shapes[-1][:-1], seen) for seen in range(1, keys + 1)] and sum(counts) == keys:
        # One row and one more key at each step: laid end to end, they are the lower triangle.
        below = torch.ones(keys, keys, dtype=torch.bool, device=steps[0].device).tril()
        return steps[0].new_zeros(copies, heads, keys, keys).masked_scatter_(below, torch.cat(list(steps), dim=-1))
    copies, heads = (max((1, 1, 1, *shape)[axis] for shape in shapes) for axis in (-4, -3))
    whole = steps[0].new_zeros(copies, heads, sum(counts), keys)
    for part, each in zip(whole.split(list(counts), dim=2), steps, strict=True):
        part[..., : each.size(-1)] = each
    return whole
