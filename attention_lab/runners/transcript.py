"""Keeps what goes by the tap while a model writes, so that its Run needs no second pass."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from attention_lab.model import Site
from attention_lab.runs.run import Task

from .recording import Recorder

BY_ROW = ("q", "weights", "mask", "logits", "tokens")
"""Each step adds rows to these. Of all the others, such as the keys, the last step has the whole."""


class Transcript:
    """A listener that joins the steps of writing into what one pass along the answer would have recorded.

    With no `names` it keeps nothing, and a pass has to be made.
    """

    def __init__(self, names: Sequence[str]) -> None:
        self.names = {*names, "q", "logits", "tokens", "fused"} if names else set()
        self._steps: defaultdict[tuple[str, int | None, str], list[Any]] = defaultdict(list)
        self._cache: Any = None

    def __call__(self, site: Site, x: Any) -> Any:
        if site.name in BY_ROW:
            self._steps[site].append(x)
        elif site.name == "fused":
            return x and "weights" not in self.names
        else:
            x = self._cache if site.name == "cache" and self._cache is not None else x
            self._steps[site] = [x]
        return x

    def resume(self, earlier: Recorder, rows: int, cache: Any) -> "Transcript":
        """Start from the first `rows` of an earlier recording. The model is handed `cache`, which holds as many."""
        self._cache, cut = cache, dict[int, Tensor]()
        for site, x in earlier.seen.items():
            if site[2] == "q":
                self._steps[site].append(x[:, :, :rows])
            elif site[2] == "mask":
                self._steps[site].append(cut.setdefault(id(x), x[..., :rows, :rows]))
        return self

    def joined(self, task: Task, row: int | None = None) -> Recorder | None:
        """Return the recording of `task`, or None if that is not what the model read, token by token.

        `row` picks the task out of a batch, whose other rows may be longer.
        """
        if not task.target or ("output", None, "logits") not in self._steps:
            return None
        recorder, masks, at = Recorder(), dict[tuple[int, ...], Tensor](), slice(row or 0, (row or 0) + 1)
        x: Any
        shapes = task.shapes
        rows = {site[0]: [q.size(2) for q in steps] for site, steps in self._steps.items() if site[1:] == (0, "q")}
        for (place, layer, name), steps in self._steps.items():
            shape = shapes.get(place)
            if name == "logits":
                x, wanted = torch.cat(steps, dim=1), len(task.target) - 1 - task.first_step
                if x.size(1) < wanted or (row is None and x.shape[:2] != (1, wanted)):
                    return None
                x = x[at, :wanted]
            elif name not in BY_ROW or not shape:
                x = steps[-1]
            elif name == "tokens":
                x, read = torch.cat(steps, dim=1)[at][0].tolist(), task.axes[place][0].ids
                if (x if row is None else x[: len(read)]) != read:
                    return None
            else:
                counts = rows[place]
                if sum(counts) < shape.query or (row is None and sum(counts) > shape.query):
                    return None
                if name == "q":
                    x = steps[0] if len(steps) == 1 else torch.cat(steps, dim=2)
                elif name == "weights":
                    x = _stacked_rows(steps, counts)
                elif (x := masks.get(same := tuple(map(id, steps)))) is None:
                    # Layers that were given the same masks go on sharing one.
                    x = masks[same] = _stacked_rows(steps, counts)
                if row is not None:
                    x = x[at if len(x) > 1 else slice(None), :, : shape.query, : None if name == "q" else shape.key]
            recorder.seen[place, layer, name] = x
        return recorder


def _stacked_rows(steps: Sequence[Tensor], counts: Sequence[int]) -> Tensor:
    """Return [copy, head, query, key] from each step's rows. A step has zeros for the keys that came after it."""
    steps = [each if each.ndim == 4 else each[(None,) * (4 - each.ndim)] for each in steps]
    if len(steps) == 1:
        return steps[0]
    if all(each.shape == steps[0].shape and each.size(2) == count for each, count in zip(steps, counts, strict=True)):
        return torch.cat(steps, dim=2)
    copies, heads = (max(each.size(axis) for each in steps) for axis in (0, 1))
    rows, first = steps[0].new_zeros(copies, heads, sum(counts), steps[-1].size(-1)), 0
    for each, count in zip(steps, counts, strict=True):
        rows[:, :, first : first + count, : each.size(-1)] = each
        first += count
    return rows
