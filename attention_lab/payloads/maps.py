"""One kind of attention, as a View asks to see it."""

import math
from collections.abc import Callable

import numpy as np
from typing_extensions import TypedDict

from attention_lab.analysis.flow import layer_mean, norm_weighted, rollout
from attention_lab.analysis.words import Group, merge, merge_mask, pieces_of, words_of
from attention_lab.locales import say
from attention_lab.model import InputError
from attention_lab.runs.attention import Attention, Flags, Floats
from attention_lab.runs.run import SIDES, Run
from attention_lab.runs.sentence import Sentence

from .axes import Axis, axis
from .packing import EXACT_CELLS, Packed, PackedFlags, pack_flags, pack_floats, pack_maps, pooled
from .view import Measure, View

MOST_CELLS = 2_600_000
"""A kind's maps travel whole up to this many cells, as BERT-base has at 128 tokens. Then they are thumbnails."""
THUMBNAIL = 64


class HeadMap(TypedDict):
    measure: Measure
    queries: Axis
    keys: Axis
    without_first: bool
    values: Packed
    mask: PackedFlags
    difference: Packed | None
    partly: PackedFlags | None
    """True where an edit blocks some, but not all, of the pieces or heads that a cell joins."""


class KindMaps(HeadMap):
    columns: list[int | None]
    pooled: bool


def with_mean(attention: Attention, values: Floats) -> Floats:
    return np.concatenate([values, layer_mean(values, attention)[:, None]], axis=1)


class Maps:
    """The maps of one kind of attention, as [layer, column, query, key]. A column is a head, or last their mean."""

    def __init__(self, run: Run, kind: str, view: View) -> None:
        self.run, self.kind, attention = run, kind, run.pick(kind)
        self.measure: Measure = "weights" if view.measure == "rollout" and kind != "encoder" else view.measure
        self.columns: list[int | None] = [None] if self.measure == "rollout" else [*range(attention.on.shape[1]), None]
        self.by_words = view.words and self.measure != "scores"
        """Only weights can be added up into words, and scores cannot."""
        self.without_first = view.hide_first and list(run.attention) == ["decoder"] and len(attention.keys) > 1

        def groups(sentence: Sentence) -> list[Group]:
            every = words_of(sentence) if self.by_words else pieces_of(sentence)
            kept = every[1:] if self.without_first else every
            return [group for group in kept if not (view.hide_special and group.special)] or every

        self.shift = int(kind == "cross" and view.rows == "predicted" and run.target is not None)
        self.queries = groups(run.target[1:] if self.shift and run.target else attention.queries)
        self.keys = groups(attention.keys)
        self._rollouts = {each: rollout(each) for each in (run, run.before) if each and self.measure == "rollout"}
        self._blocks_partly = self._may_block_partly()

    def packed(self, most_cells: int = MOST_CELLS, exact_cells: int = EXACT_CELLS) -> KindMaps:
        layers, longest = range(len(self.run.attention[self.kind].on)), max(len(self.queries), len(self.keys))
        cells = len(layers) * len(self.columns) * len(self.queries) * len(self.keys)
        side = math.ceil(longest / THUMBNAIL) if cells > most_cells else 1
        # A long input's maps go layer by layer, and so are never all copied at once.
        chunks = [slice(layer, layer + 1) for layer in layers] if side > 1 else [slice(None)]
        parts = zip(*([pooled(each, side) for each in self._layers(chunk)] for chunk in chunks), strict=True)
        packed = self._packed(lambda values: pack_maps(values, exact_cells), *map(np.concatenate, parts))
        return {**packed, "columns": self.columns, "pooled": side > 1}

    def head(self, layer: int, head: int | None) -> list[np.ndarray]:
        """Return a head's values and mask. After an edit, add their change, and the cells that are partly blocked."""
        self.run.pick(self.kind, layer=layer, head=head)
        if head not in self.columns:
            raise InputError(say("error.no_head", layer=layer, head=head))
        return [each[0, self.columns.index(head)] for each in self._layers(slice(layer, layer + 1))]

    def packed_head(self, layer: int, head: int | None) -> HeadMap:
        return self._packed(pack_floats, *self.head(layer, head))

    def _packed(
        self,
        pack: Callable[[Floats], Packed],
        values: Floats,
        mask: Flags,
        difference: Floats | None = None,
        partly: Flags | None = None,
    ) -> HeadMap:
        return {
            "measure": self.measure,
            "queries": axis(self.queries, SIDES[self.kind].queries, self.shift),
            "keys": axis(self.keys, SIDES[self.kind].keys),
            "without_first": self.without_first,
            "values": pack(values),
            "mask": pack_flags(mask),
            "difference": None if difference is None else pack(difference),
            "partly": None if partly is None else pack_flags(partly),
        }

    def _layers(self, part: slice) -> list[np.ndarray]:
        values = self._values(self.run, part)
        attention = self.run.attention[self.kind].layers(part)
        everywhere = self.measure == "rollout" or attention.compact_mask.all()
        mask = np.broadcast_to(everywhere or self._anywhere(attention, attention.compact_mask), values.shape)
        if not (before := self.run.before):
            return [values, mask]
        layers = [values, mask, values - self._values(before, part)]
        if self._blocks_partly:
            lost = before.attention[self.kind].layers(part).compact_mask & ~attention.compact_mask
            layers.append(mask & self._anywhere(attention, lost))
        return layers

    def _anywhere(self, attention: Attention, flags: Flags) -> Flags:
        """Return True for each drawn cell in which any of the pieces or heads that it joins has its flag set."""
        if flags.shape[1] > 1:
            flags = with_mean(attention, np.broadcast_to(flags, attention.mask.shape).astype(np.float32)) > 0
        return merge_mask(np.broadcast_to(flags, flags.shape[:2] + attention.mask.shape[2:]), self.queries, self.keys)

    def _may_block_partly(self) -> bool:
        edits = self.run.intervention
        joins_pieces = any(len(group.pieces) > 1 for group in (*self.queries, *self.keys))
        in_one_head = any(cell.kind == self.kind and cell.head is not None for cell in edits.blocked)
        return self.measure != "rollout" and (in_one_head or (joins_pieces and bool(edits.blocked or edits.hidden)))

    def _values(self, run: Run, part: slice) -> Floats:
        if self.measure == "rollout":
            return merge(self._rollouts[run][part, None], self.queries, self.keys)
        attention = run.attention[self.kind].layers(part)
        if self.measure == "scores":
            values = attention.arithmetic.scores
        else:
            values = norm_weighted(attention) if self.measure == "norms" else attention.weights
        return merge(with_mean(attention, values), self.queries, self.keys)
