"""Which head links this word to that one."""

from typing import cast

import numpy as np

from attention_lab.bounds import whole
from attention_lab.runs.intervention import Head, Kind
from attention_lab.runs.run import Run


def find_heads(run: Run, kind: str, query: int, key: int) -> list[tuple[Head, float]]:
    """Return every head with its weight in that cell, the strongest first."""
    query, key = whole("query", query), whole("key", key)
    weights = run.pick(kind, query=query, key=key).rows([query])[:, :, 0, key]
    found = [(Head(cast(Kind, kind), *place), float(weight)) for place, weight in np.ndenumerate(weights)]
    return sorted(found, key=lambda each: -each[1])
