"""What a saved file holds of a conversation or a long text: the rows that wrote the reply, which are few."""

from collections.abc import Sequence

import numpy as np
from typing_extensions import TypedDict

from attention_lab.analysis.shading import reply_rows, rows_of
from attention_lab.analysis.sinks import find_sinks
from attention_lab.payloads.packing import PackedHalves, encoded
from attention_lab.payloads.text import TextRun, text_run
from attention_lab.runs.run import Run

MOST_CELLS = 600_000
"""Every layer, and then every head, goes into the file only while it stays within this many weights."""

HeadsShown = tuple[int | None, int | None]
"""A layer and a head. With no head, the layer's mean, and with no layer the mean of all."""


class SavedText(TypedDict):
    run: TextRun
    places: Sequence[HeadsShown]
    shown: int
    """Which of the places it opens on."""
    rows: PackedHalves
    """[place, token of the reply, key]"""


def saved_text(run: Run, shown: HeadsShown = (None, None)) -> SavedText:
    attention = run.attention["decoder"]
    layers, heads, _, keys = attention.shape
    places: list[HeadsShown] = [(None, None), (shown[0], None), shown]
    every_layer: list[HeadsShown] = [(layer, None) for layer in range(layers)]
    for more in (every_layer, [(layer, head) for layer in range(layers) for head in range(heads)]):
        if len({*places, *more}) * len(rows_of(run)) * keys <= MOST_CELLS:
            places += more
    places = sorted(set(places), key=lambda place: [-1 if index is None else index for index in place])
    rows = reply_rows(run, places).astype(np.dtype("<f2"))
    return {
        "run": text_run(run, find_sinks(attention)),
        "places": places,
        "shown": places.index(shown),
        "rows": {"shape": rows.shape, "float16": encoded(rows.tobytes())},
    }
