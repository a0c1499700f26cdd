"""Lets a caller follow a long run: how far the text is read, and the answer as it grows."""

from collections.abc import Callable, Sequence
from typing import Any

from attention_lab.model import Site
from attention_lab.progress import Progress

Stream = Callable[[str], object]
"""Is told the answer so far, after each token. If it returns True, the answer ends there."""


class Live:
    """A listener for one piece of writing. `layers` is how many attentions a pass has, and `spell` makes text."""

    def __init__(
        self, layers: int, spell: Callable[[Any, Sequence[int]], str], progress: Progress | None, stream: Stream | None
    ) -> None:
        self._layers, self._spell, self._progress, self._stream = layers, spell, progress, stream
        self._done, self._written = 0, list[int]()

    def __call__(self, site: Site, x: Any) -> Any:
        if site.name == "heads" and self._progress and self._done < self._layers:
            self._done += 1
            self._progress(self._done, self._layers)
        elif site.name == "prompt":
            self._prompt, self._written = x, []
        elif site.name == "written":
            self._written.append(int(x[0]))
        elif site.name == "go_on" and self._stream:
            return self._stream(self._spell(self._prompt, self._written)) is not True and x
        return x
