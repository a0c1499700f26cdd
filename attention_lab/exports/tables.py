"""Weights as CSV and NPZ."""

import csv
import io
from collections.abc import Sequence

import numpy as np

from attention_lab.locales import say
from attention_lab.model import InputError
from attention_lab.runs.run import Run

NPZ_VERSION = 1
MOST_CSV_ROWS = 1_000_000
"""About all that a spreadsheet opens."""


def as_text(label: str) -> str:
    """A spreadsheet would run a cell that starts like a formula. An apostrophe in front keeps it text."""
    return f"'{label}" if label.lstrip().startswith(("=", "+", "-", "@", "＝", "＋", "－", "＠", "'")) else label


def rows_csv(rows: Sequence[Sequence[object]]) -> bytes:
    written = io.StringIO()
    csv.writer(written, quoting=csv.QUOTE_NONNUMERIC).writerows(rows)
    # Without the byte-order mark, Excel misreads every letter outside ASCII.
    return written.getvalue().encode("utf-8-sig")


def _shortest(values: np.ndarray) -> list[float]:
    """Round each value to the fewest digits that give the same float32 back."""
    return [float(str(value)) for value in values]


def map_csv(values: np.ndarray, queries: Sequence[str], keys: Sequence[str], caption: str = "") -> bytes:
    """One map as it is drawn: a row for each query, and a column for each key. Its corner has the caption."""
    rows = ([as_text(query), *_shortest(row)] for query, row in zip(queries, values, strict=True))
    corner = " | ".join(filter(None, ("query \\ key", caption)))
    return rows_csv([[corner, *map(as_text, keys)], *rows])


def run_csv(run: Run) -> bytes:
    """Return a CSV file with a row for each weight."""
    if (count := sum(each.weights.size for each in run.attention.values())) > MOST_CSV_ROWS:
        raise InputError(say("error.csv_size", count=count, limit=MOST_CSV_ROWS))
    rows: list[Sequence[object]] = [["kind", "layer", "head", "query", "key", "query_token", "key_token", "weight"]]
    for kind, attention in run.attention.items():
        queries, keys = (list(map(as_text, labels)) for labels in (attention.query_tokens, attention.key_tokens))
        cells = zip(np.ndindex(attention.weights.shape), _shortest(attention.weights.ravel()), strict=True)
        rows += ([kind, *at, queries[at[2]], keys[at[3]], weight] for at, weight in cells)
    return rows_csv(rows)


def run_npz(run: Run) -> bytes:
    """Return an .npz file of the Run's weights, masks and tokens. No array in it needs pickle."""
    arrays: dict[str, object] = {"format_version": NPZ_VERSION, "output": run.output}
    for kind, attention in run.attention.items():
        names = ("weights", "mask", "on", "query_tokens", "key_tokens")
        arrays |= {f"{kind}_{name}": getattr(attention, name) for name in names}
    if run.painting:
        arrays |= {"painting_codes": run.painting.codes, "painting_pixels": run.painting.pixels}
    written = io.BytesIO()
    np.savez_compressed(written, **arrays)  # type: ignore[arg-type]
    return written.getvalue()
