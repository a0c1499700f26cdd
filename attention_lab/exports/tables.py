"""Weights as CSV and NPZ."""

import io
from collections.abc import Sequence
from math import prod

import numpy as np

from attention_lab.analysis.shading import is_continuation, mean_row, reply_rows, rows_of
from attention_lab.locales import say
from attention_lab.model import InputError
from attention_lab.runners.long_attention import fits
from attention_lab.runs.run import Run

from .spreadsheet import to_csv, without_formula

NPZ_VERSION, LONG_NPZ_VERSION = 1, 2
MOST_CSV_ROWS = 1_000_000
"""About all that a spreadsheet opens."""


def _shortest(values: np.ndarray) -> list[float]:
    """Round each value to the fewest digits that give the same float32 back."""
    return [float(str(value)) for value in values]


def map_csv(values: np.ndarray, queries: Sequence[str], keys: Sequence[str], caption: str = "") -> bytes:
    """Return one map as it is drawn, with a row for each query, a column for each key and the caption in its corner."""
    rows = ([query, *_shortest(row)] for query, row in zip(queries, values, strict=True))
    corner = " | ".join(filter(None, ("query \\ key", caption)))
    return to_csv([[corner, *keys], *rows], without_formula)


def weight_count(run: Run) -> int:
    return sum(prod(each.shape) for each in run.attention.values())


def reply_csv(run: Run, layer: int | None = None, head: int | None = None, caption: str = "") -> bytes:
    """Return a row for each token of a GPT's text, with its weight from the reply and from each token of that."""
    assert run.target
    weights, labels = reply_rows(run, [(layer, head)])[0], run.target.labels
    heading = [" | ".join(filter(None, ("key", caption))), "key_token", "whole reply"]
    columns = np.concatenate([weights.mean(axis=0, keepdims=True), weights]).T
    rows = ([key, labels[key], *_shortest(column)] for key, column in enumerate(columns))
    return to_csv([[*heading, *labels[len(run.source) :]], *rows], without_formula)


def run_csv(run: Run) -> bytes:
    """Return a CSV file with a row for each weight. Where a GPT has too many, it has what the reply reads."""
    if (count := weight_count(run)) > MOST_CSV_ROWS:
        if is_continuation(run):
            return reply_csv(run, caption=say("text.all_heads"))
        raise InputError(say("error.csv_size", count=count, limit=MOST_CSV_ROWS))
    rows: list[Sequence[object]] = [["kind", "layer", "head", "query", "key", "query_token", "key_token", "weight"]]
    for kind, attention in run.attention.items():
        queries, keys = attention.query_tokens, attention.key_tokens
        cells = zip(np.ndindex(attention.weights.shape), _shortest(attention.weights.ravel()), strict=True)
        rows += ([kind, *at, queries[at[2]], keys[at[3]], weight] for at, weight in cells)
    return to_csv(rows, without_formula)


def run_npz(run: Run, reply_only: bool = False) -> bytes:
    """Return an .npz file of the Run's weights, masks and tokens. No array in it needs pickle.

    With `reply_only`, or where a GPT's weights are too many to hold, it has what the reply reads.
    """
    arrays: dict[str, object] = {"format_version": NPZ_VERSION, "output": run.output}
    for kind, attention in run.attention.items():
        names = ["on", "query_tokens", "key_tokens"]
        if is_continuation(run) and (reply_only or not fits(attention.shape)):
            arrays |= {
                "format_version": LONG_NPZ_VERSION,
                "reply_rows": rows_of(run),
                "reply_by_head": mean_row(attention, rows_of(run)),
                "reply_by_row": reply_rows(run, [(None, None)])[0],
            }
        else:
            names += ["weights", "mask"]
        arrays |= {f"{kind}_{name}": getattr(attention, name) for name in names}
    if run.painting:
        arrays |= {"painting_codes": run.painting.codes, "painting_pixels": run.painting.pixels}
    written = io.BytesIO()
    np.savez_compressed(written, **arrays)  # type: ignore[arg-type]
    return written.getvalue()
