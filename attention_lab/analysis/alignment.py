"""Which source word each word of the translation comes from."""

from dataclasses import dataclass
from typing import Literal

from attention_lab.bounds import one_of
from attention_lab.runs.run import Floats, Run

from .flow import layer_mean
from .words import Group, merge, words_of

Rows = Literal["read", "predicted"]
"""Whether a target token gets the row of the step that reads it, or of the step before, which predicts it."""

ROWS: tuple[Rows, ...] = ("read", "predicted")


@dataclass(frozen=True, eq=False)
class Alignment:
    layer: int
    rows: Rows
    target: list[Group]
    source: list[Group]
    weights: Floats
    """[target word, source word]"""

    @property
    def links(self) -> list[tuple[int, int]]:
        """Return each target word with the source word that it reads most, if it may read any."""
        return [(index, int(row.argmax())) for index, row in enumerate(self.weights) if row.any()]

    @property
    def pairs(self) -> list[tuple[str, str]]:
        return [(self.target[target].label, self.source[source].label) for target, source in self.links]


def word_alignment(run: Run, layer: int | None = None, rows: Rows = "read") -> Alignment:
    """Return which source word each target word translates.

    That is the cross attention at the step that reads the word, averaged over one layer's heads (Chen et al. 2020).
    The paper takes the third layer of six, so the default is the last of the lower half. A shallow model
    may align far better with `rows="predicted"` and its top layer: `alignment_accuracy` measures that.
    """
    cross = run.pick("cross", layer=layer)
    one_of("rows", rows, ROWS)
    layer = max(len(cross.weights) // 2 - 1, 0) if layer is None else layer
    queries = run.target[1:] if run.target and rows == "predicted" else cross.queries
    target, source = ([word for word in words_of(side) if not word.special] for side in (queries, cross.keys))
    return Alignment(layer, rows, target, source, merge(layer_mean(cross.weights, cross)[layer], target, source))
