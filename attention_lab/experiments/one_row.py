"""Spares a model the logits of every row but one. With a large vocabulary, they are much of the work."""

from dataclasses import dataclass
from typing import Any

from torch import Tensor

from attention_lab.model import Site


@dataclass
class OneRow:
    """A listener that hands the output matrix only that row, in a model that taps "last_state"."""

    row: int
    cut: bool = False

    def __call__(self, site: Site, x: Any) -> Any:
        if site.name != "last_state":
            return x
        self.cut = True
        return x[:, self.row : self.row + 1]

    def of(self, logits: Tensor) -> Tensor:
        """Return [copy, choice] from the pass's logits, whether or not the model has cut them."""
        return logits[:, 0 if self.cut else self.row]
