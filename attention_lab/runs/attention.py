"""One kind of attention in a Run: every head's weights, and the arithmetic behind them."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from attention_lab.bounds import listed, whole_in_range
from attention_lab.locales import say
from attention_lab.model import InputError

from .ranges import Shape
from .sentence import Sentence

Floats = NDArray[np.float32]
Flags = NDArray[np.bool_]


@dataclass(frozen=True, eq=False)
class Details:
    """The arithmetic behind one kind of attention. Every array starts [layer, head]."""

    q: Floats
    k: Floats
    v: Floats
    divisor: float
    """√d_k, unless the scaling or the temperature was edited."""
    scores: Floats
    """[layer, head, query, key]: q · k / divisor, before the mask."""
    heads: Floats
    """[layer, head, query, d_k]: the weighted sum of values, or what an edit put in its place."""
    w_o: Floats
    """[layer, head, d_k, d_model]: each head's slice of W_O."""
    bias: Floats
    """[layer, d_model]: the bias of W_O, which belongs to no head."""
    position_bias: Floats | None = None
    """[layer, head, query, key]: what T5 adds to q · k / divisor. `scores` has it added."""


class RowDetails(NamedTuple):
    """The arithmetic behind one query's row of one head. All but `q`, `output` and `divisor` are by key."""

    q: Floats
    k: Floats
    v: Floats
    scores: Floats
    mask: Flags
    weights: Floats
    output: Floats
    divisor: float
    position_bias: Floats | None


@dataclass(frozen=True, eq=False)
class Attention:
    weights: Floats
    """[layer, head, query, key]"""
    mask: Flags
    """The same shape. True means "may look"."""
    on: Flags
    """[layer, head]. A head that is off still has weights, but nothing reads its output."""
    queries: Sentence
    keys: Sentence
    details: Details | None = field(default=None, repr=False)

    @property
    def query_tokens(self) -> list[str]:
        return self.queries.labels

    @property
    def key_tokens(self) -> list[str]:
        return self.keys.labels

    @property
    def shape(self) -> Shape:
        return Shape(*self.weights.shape)

    @property
    def has_blind_row(self) -> bool:
        """Whether some query may look at no key at all."""
        return not self.compact_mask.any(axis=-1).all()

    def rows(self, queries: Iterable[int]) -> Floats:
        """Return every head's weights for the queries at these positions: [layer, head, row, key]."""
        return self.weights[:, :, self._checked_rows(queries)]

    def head(self, layer: int, head: int) -> Floats:
        """Return one head's weights: [query, key]."""
        self._check(layer=layer, head=head)
        return self.weights[layer, head]

    def row_details(self, layer: int, head: int, query: int) -> RowDetails:
        found, row = self.arithmetic, (layer, head, query)
        q, k, v = found.q[row], found.k[layer, head], found.v[layer, head]
        bias = None if found.position_bias is None else found.position_bias[row]
        return RowDetails(
            q, k, v, found.scores[row], self.mask[row], self.weights[row], found.heads[row], found.divisor, bias
        )

    def _checked_rows(self, queries: Iterable[int]) -> list[int]:
        rows = listed("queries", queries, called="int")
        return [whole_in_range("query", query, 0, self.shape.query - 1) for query in rows]

    def _check(self, **indices: int) -> None:
        for axis, index in indices.items():
            whole_in_range(axis, index, 0, getattr(self.shape, axis) - 1)

    @property
    def compact_mask(self) -> Flags:
        """`mask`, with a size of 1 along each axis that it only repeats along. Far less to compute with."""
        return self.mask[tuple(slice(None if stride else 1) for stride in self.mask.strides)]

    def layers(self, part: slice) -> "Attention":
        details = None
        if self.details:
            fields: dict[str, Any] = vars(self.details)
            details = Details(**{name: each[part] if np.ndim(each) else each for name, each in fields.items()})
        return Attention(self.weights[part], self.mask[part], self.on[part], self.queries, self.keys, details)

    @property
    def arithmetic(self) -> Details:
        """`details`, or an error that says how to get them."""
        if self.details is None:
            raise InputError(say("error.no_details"))
        return self.details
