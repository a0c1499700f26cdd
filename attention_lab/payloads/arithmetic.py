"""One cell's way from q and k to the head's output, with every number that the page prints on that way."""

import math
from typing import Literal

from typing_extensions import TypedDict

from attention_lab.analysis.inside import Inside, WordCell, inside, word_cell
from attention_lab.runs.intervention import Intervention
from attention_lab.runs.run import Run

from .axes import AxisSides, sides_of
from .maps import Maps
from .packing import PackedFloats, pack_floats
from .view import View

Scale = Literal["scale", "scale_own", "scale_edited", "unscaled"]
"""What the divisor is: √d_k, a number of the model's own, the result of an edit, or absent from the model."""


class MergedCell(TypedDict):
    """Two whole words' cell is the sum of their pieces' `weights`, over the number of `rows`."""

    weights: list[float]
    rows: int
    weight: float


class Arithmetic(TypedDict):
    head: int
    query: int
    key: int
    queries: list[str]
    keys: list[str]
    sides: AxisSides
    q: list[float]
    k: list[float]
    products: list[float]
    dot: float
    divisor: float
    divided: float
    scale: Scale
    position_bias: float | None
    scores: list[float]
    mask: list[bool]
    blind: bool
    top: float
    """The largest score that the mask allows. `powers` are exp(score − top), and `total` is their sum."""
    powers: list[float]
    total: float
    weights: list[float]
    values: PackedFloats
    parts: PackedFloats
    """Each key's value times its weight."""
    output: list[float]
    on: bool
    merged: MergedCell | None


def cell_arithmetic(
    run: Run,
    kind: str,
    layer: int,
    head: int,
    query: int,
    key: int,
    view: View,
    scaled: bool,
    listed: list[int] | None = None,
) -> Arithmetic:
    """Return a cell's numbers, with only the `listed` keys if given. `scaled` is whether the model scales at all."""
    cell, attention = inside(run, kind, layer, head, query, key), run.attention[kind]
    listed = listed or list(range(len(attention.keys)))
    maps = Maps(run, kind, view)
    words = word_cell(run, kind, layer, head, query, key, maps.shift) if maps.by_words else None
    has_bias = attention.details is not None and attention.details.position_bias is not None
    return {
        "head": head,
        "query": query,
        "key": listed.index(key),
        "queries": run.target[1:].labels if maps.shift and run.target else attention.query_tokens,
        "keys": [attention.keys.pieces[each].label for each in listed],
        "sides": sides_of(kind),
        "q": cell.q.tolist(),
        "k": cell.k.tolist(),
        "products": cell.products.tolist(),
        "dot": cell.dot,
        "divisor": cell.divisor,
        "divided": cell.divided,
        "scale": _scale(cell, run.intervention, scaled),
        "position_bias": cell.position_bias if has_bias else None,
        "scores": cell.scores[listed].tolist(),
        "mask": cell.mask[listed].tolist(),
        "blind": cell.blind,
        "top": cell.top,
        "powers": cell.powers[listed].tolist(),
        "total": cell.total,
        "weights": cell.weights[listed].tolist(),
        "values": pack_floats(cell.values[listed]),
        "parts": pack_floats(cell.parts[listed]),
        "output": cell.output.tolist(),
        "on": cell.on,
        "merged": _merged(words) if words and words.weights.size > 1 else None,
    }


def _scale(cell: Inside, edits: Intervention, scaled: bool) -> Scale:
    if edits.temperature != 1 or (scaled and not edits.scaling):
        return "scale_edited"
    if not scaled:
        return "unscaled"
    return "scale" if math.isclose(cell.divisor, math.sqrt(len(cell.q)), abs_tol=1e-4) else "scale_own"


def _merged(words: WordCell) -> MergedCell:
    return {"weights": words.weights.ravel().tolist(), "rows": len(words.weights), "weight": words.weight}
