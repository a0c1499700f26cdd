"""One kind of attention, as a View asks to see it."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from attention_lab.analysis.flow import layer_mean, norm_weighted, rollout
from attention_lab.analysis.words import Group, merge, merge_mask, pieces_of, words_of
from attention_lab.locales import say
from attention_lab.model import InputError
from attention_lab.runners.ranges import Shape, check_place
from attention_lab.runners.run import Flags, Floats, Run
from attention_lab.runners.sentence import Sentence

from .host import Payload
from .packing import pack_flags, pack_floats, pack_maps
from .scene import Measure, View


@dataclass(frozen=True, eq=False)
class Maps:
    """Arrays are [layer, column, query, key]. The columns are the heads and then their mean, which is None."""

    kind: str
    shape: Shape
    """The model's own, before any merging or mean."""
    measure: Measure
    columns: list[int | None]
    queries: Payload
    keys: Payload
    values: Floats
    mask: Flags
    difference: Floats | None
    """After the edits, less before."""

    def packed(self) -> Payload:
        return self._packed(pack_maps, (slice(None), slice(None))) | {"columns": self.columns}

    def packed_head(self, layer: int, head: int | None) -> Payload:
        check_place({self.kind: self.shape}, self.kind, layer=layer, head=head)
        if head not in self.columns:
            raise InputError(say("error.no_head", layer=layer, head=head))
        return self._packed(pack_floats, (layer, self.columns.index(head)))

    def _packed(self, pack: Callable[[Floats], Payload], part: tuple[int | slice, int | slice]) -> Payload:
        return {
            "measure": self.measure,
            "queries": self.queries,
            "keys": self.keys,
            "values": pack(self.values[part]),
            "mask": pack_flags(self.mask[part]),
            "difference": None if self.difference is None else pack(self.difference[part]),
        }


def needs_details(view: View) -> bool:
    return view.measure in ("scores", "norms")


def axis(groups: list[Group], side: str, shift: int = 0) -> Payload:
    """Row or column i of the model stands for token i + `shift` of the source or the target."""
    return {"side": side, "shift": shift, "groups": [{"label": g.label, "pieces": g.pieces} for g in groups]}


def maps(run: Run, kind: str, view: View) -> Maps:
    attention = run.pick(kind)
    measure: Measure = "weights" if view.measure == "rollout" and kind != "encoder" else view.measure

    def groups(sentence: Sentence) -> list[Group]:
        # Scores cannot be added up into words: only weights can.
        every = words_of(sentence) if view.words and measure != "scores" else pieces_of(sentence)
        return [group for group in every if not (view.hide_special and group.special)] or every

    shift = int(kind == "cross" and view.rows == "predicted")
    queries, keys = groups(run.target[1:] if shift and run.target else attention.queries), groups(attention.keys)
    values = merge(_values(run, kind, measure), queries, keys)
    columns: list[int | None]
    if measure == "rollout":
        columns, mask = [None], np.ones(values.shape, dtype=bool)
    else:
        allowed = with_mean(run, kind, attention.mask.astype(np.float32)) > 0
        columns, mask = [*range(attention.on.shape[1]), None], merge_mask(allowed, queries, keys)
    return Maps(
        kind,
        Shape(*attention.weights.shape),
        measure,
        columns,
        axis(queries, "source" if kind == "encoder" else "target", shift),
        axis(keys, "target" if kind == "decoder" else "source"),
        values,
        mask,
        values - merge(_values(run.before, kind, measure), queries, keys) if run.before else None,
    )


def with_mean(run: Run, kind: str, values: Floats) -> Floats:
    return np.concatenate([values, layer_mean(values, run.attention[kind])[:, None]], axis=1)


def _values(run: Run, kind: str, measure: Measure) -> Floats:
    attention = run.attention[kind]
    if measure == "rollout":
        return rollout(run)[:, None]
    if measure == "scores":
        return with_mean(run, kind, attention.arithmetic.scores)
    return with_mean(run, kind, norm_weighted(attention) if measure == "norms" else attention.weights)
