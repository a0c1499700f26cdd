"""The arithmetic behind one cell of one head."""

from dataclasses import dataclass

import numpy as np

from attention_lab.bounds import whole
from attention_lab.locales import say
from attention_lab.model import InputError
from attention_lab.runs.attention import Flags, Floats
from attention_lab.runs.run import Run

from .words import merge, words_of


@dataclass(frozen=True, eq=False)
class Inside:
    """The arithmetic of one cell. `products`, `dot` and the properties are worked out here, from the pass's numbers."""

    q: Floats
    k: Floats
    products: Floats
    dot: float
    divisor: float
    position_bias: float
    """T5 adds this after dividing. It is 0 in other models."""
    scores: Floats
    """For each key of the query's row, as are `mask`, `weights` and `values`."""
    mask: Flags
    weights: Floats
    values: Floats
    output: Floats
    """weights @ values, or zeros if the head is off."""
    on: bool

    @property
    def divided(self) -> float:
        return self.dot / self.divisor

    @property
    def blind(self) -> bool:
        """Whether every key of the row is blocked."""
        return not self.mask.any()

    @property
    def top(self) -> float:
        """The highest score that is not blocked. Taking it from each score changes no weight, and nothing overflows."""
        return 0.0 if self.blind else float(self.scores[self.mask].max())

    @property
    def powers(self) -> Floats:
        """exp(score - top), and 0 where blocked. A weight is its power divided by `total`."""
        return np.exp(np.where(self.mask, self.scores - self.top, -np.inf), dtype=np.float32)

    @property
    def total(self) -> float:
        return float(self.powers.sum())

    @property
    def parts(self) -> Floats:
        """[key, d_k]: each value times its weight. They sum to the output of a head that is on."""
        return self.weights[:, None] * self.values


@dataclass(frozen=True, eq=False)
class WordCell:
    """How the pieces' weights make up the weight of one word on another."""

    weights: Floats
    """[piece of the query's word, piece of the key's word]"""
    weight: float


def inside(run: Run, kind: str, layer: int, head: int, query: int, key: int) -> Inside:
    """Return the arithmetic of one cell. The run must have `details=True`, or be a long one."""
    # To `pick`, None means "any"; to NumPy it would mean a new axis.
    place = {"layer": layer, "head": head, "query": query, "key": key}
    attention = run.pick(kind, **{axis: whole(axis, index) for axis, index in place.items()})
    if run.intervention.replaces_heads and not attention.details:
        raise InputError(say("error.no_details"))
    row = attention.row_details(layer, head, query)
    q, k = row.q, row.k[key]
    return Inside(
        q=q,
        k=k,
        products=q * k,
        dot=float(q @ k),
        divisor=row.divisor,
        position_bias=0.0 if row.position_bias is None else float(row.position_bias[key]),
        scores=row.scores,
        mask=row.mask,
        weights=row.weights,
        values=row.v,
        output=row.output,
        on=bool(attention.on[layer, head]),
    )


def word_cell(run: Run, kind: str, layer: int, head: int, query: int, key: int, shift: int = 0) -> WordCell:
    """Return the weights between the words that hold two pieces. With `shift` 1, a row is the token predicted."""
    attention = run.pick(kind, layer=layer, head=head, query=query, key=key)
    queries = run.target[shift:] if shift and run.target else attention.queries
    row = next(word for word in words_of(queries) if query in word.pieces)
    column = next(word for word in words_of(attention.keys) if key in word.pieces)
    weights = attention.head(layer, head)
    return WordCell(weights[np.ix_(row.pieces, column.pieces)], merge(weights, [row], [column]).item())
