"""Prefix caching: a conversation's next turn, or another question about a text, starts as an earlier Run did."""

import threading
from os.path import commonprefix
from weakref import WeakKeyDictionary

from attention_lab.runners.recording import Recorder

LEAST_SHARE = 0.25
"""Of the new text. Reading on from a cache needs a slower kernel, which a shorter prefix does not pay for."""


class Prefixes:
    """Knows the tokens of each recording that some Run still holds. It keeps none of them alive itself."""

    def __init__(self) -> None:
        self._read: WeakKeyDictionary[Recorder, tuple[int, list[int]]] = WeakKeyDictionary()
        self._lock = threading.Lock()

    def add(self, version: int, recorder: Recorder, ids: list[int]) -> None:
        """Note that this recording, made by that version of the model, is of these tokens."""
        with self._lock:
            self._read[recorder] = version, ids

    def longest(self, version: int, ids: list[int]) -> tuple[Recorder | None, int]:
        """Return the recording by that version of the model that starts most like `ids`, and the tokens they share."""
        with self._lock:
            kept = [(recorder, read) for recorder, (made_by, read) in self._read.items() if made_by == version]
        shared = [(recorder, len(commonprefix([read, ids]))) for recorder, read in kept]  # noqa: RUF071
        useful = [each for each in shared if each[1] >= LEAST_SHARE * len(ids)]
        return max(useful, key=lambda each: each[1], default=(None, 0))
