"""Which source word each word of the translation comes from."""

from dataclasses import dataclass

from attention_lab.runners.run import Floats, Run

from .flow import layer_mean
from .words import Group, merge, words_of


@dataclass(frozen=True, eq=False)
class Alignment:
    layer: int
    target: list[Group]
    source: list[Group]
    weights: Floats
    """[target word, source word]"""

    @property
    def links(self) -> list[tuple[int, int]]:
        """Each target word with the source word that it reads most, if it may read any."""
        return [(index, int(row.argmax())) for index, row in enumerate(self.weights) if row.any()]

    @property
    def pairs(self) -> list[tuple[str, str]]:
        return [(self.target[target].label, self.source[source].label) for target, source in self.links]


def word_alignment(run: Run, layer: int | None = None) -> Alignment:
    """Cross attention at the step that *reads* a target word, averaged over one layer (Chen et al. 2020).

    The paper takes the third layer of six; the default here is likewise the middle one.
    """
    cross = run.pick("cross", layer=layer)
    layer = (len(cross.weights) - 1) // 2 if layer is None else layer
    target, source = ([word for word in words_of(side) if not word.special] for side in (cross.queries, cross.keys))
    return Alignment(layer, target, source, merge(layer_mean(cross.weights, cross)[layer], target, source))
