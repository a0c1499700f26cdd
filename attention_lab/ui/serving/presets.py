"""The Hugging Face presets. Each is downloaded and loaded when first asked for, and those in memory share a limit."""

import gc
import logging
import math
import threading
import time
from collections.abc import Hashable, Mapping
from contextlib import AbstractContextManager
from contextvars import copy_context
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from cachetools import TTLCache
from safetensors import safe_open

from attention_lab.locales import say
from attention_lab.model import InputError
from attention_lab.runners.base import BaseRunner
from attention_lab.runners.loading import load, locate
from attention_lab.ui.refusals import Download, Loading, Unavailable

from .memory import is_out_of_memory

IN_USE_SECONDS, MOST_VISITORS = 60, 10_000
WAITING_SECONDS = 3
"""Whoever waits for a model asks for it more often than this."""


def weight_bytes(model: BaseRunner) -> int:
    return sum(parameter.nbytes for parameter in model.module.parameters())


def expected_bytes(folder: Path) -> int:
    """Return the size of a model from its files' headers. Weights are loaded as float32, however they are stored."""
    count = 0
    for path in folder.glob("*.safetensors"):
        with safe_open(path, "pt") as file:
            count += sum(math.prod(file.get_slice(name).get_shape()) for name in file.keys())  # noqa: SIM118
    return 4 * count


@dataclass
class _Attempt:
    """One try at downloading and loading a preset."""

    download: Download
    asked_at: float = 0
    failure: InputError | None = None

    def report(self, done: int, total: int) -> None:
        self.download = Download(model=self.download["model"], done=done, total=total)


class Presets:
    """Loads the presets that are `listed`. One that somebody is using is never put away for somebody else's."""

    def __init__(
        self, listed: Mapping[str, Mapping[str, Any]], most_bytes: float, device: str, turn: AbstractContextManager[Any]
    ) -> None:
        self.listed, self._most_bytes, self._device, self._turn = listed, most_bytes, device, turn
        self._loaded: dict[str, BaseRunner] = {}
        """The one that was used longest ago comes first."""
        self._chosen = TTLCache[Hashable, str](MOST_VISITORS, IN_USE_SECONDS, time.monotonic)
        self._attempts: dict[str, _Attempt] = {}
        self._lock, self._one_at_a_time = threading.Lock(), threading.Lock()

    def choose(self, visitor: Hashable, id: str) -> None:
        """Note that the visitor now uses this model and no other, so that their last one may be put away."""
        with self._lock:
            self._chosen[visitor] = id

    def model(self, id: str) -> BaseRunner:
        """Return the preset, or raise Loading at once while another thread gets it."""
        with self._lock:
            if id in self._loaded:
                self._loaded[id] = self._loaded.pop(id)
                return self._loaded[id]
            attempt = self._attempts.get(id)
            # A failure is news only to someone who is still waiting. Whoever comes later means a new try.
            if attempt and attempt.failure and time.monotonic() - attempt.asked_at < WAITING_SECONDS:
                del self._attempts[id]
                raise attempt.failure
            if not attempt or attempt.failure:
                attempt = self._attempts[id] = _Attempt(Download(model=id, done=0, total=0))
                # The context has the visitor's language. As a daemon, a download does not hold up Ctrl-C.
                work = partial(copy_context().run, self._try, id, attempt)
                threading.Thread(target=work, name=f"load {id}", daemon=True).start()
            attempt.asked_at = time.monotonic()
            raise Loading(attempt.download)

    def _try(self, id: str, attempt: _Attempt) -> None:
        try:
            # Downloads go side by side, so that a slow one holds up no other. Reading takes memory, and turns.
            folder = locate(self.listed[id]["name"], attempt.report)
            with self._turn, self._one_at_a_time:
                self._load(id, folder, attempt)
        except InputError as error:
            attempt.failure = Unavailable(str(error))
        except Exception as error:
            logging.getLogger("attention_lab").exception(id)
            words = "error.out_of_memory" if is_out_of_memory(error) else "error.model_failed"
            attempt.failure = Unavailable(say(words, name=id))

    def _load(self, id: str, folder: Path, attempt: _Attempt) -> None:
        # The files may hold more than the model keeps, so only the model itself can be too large for good.
        self._make_room(id, min(expected_bytes(folder), self._most_bytes))
        model = load(self.listed[id]["name"], self._device, accelerate=True)
        if (size := weight_bytes(model)) > self._most_bytes:
            attempt.failure = InputError(say("error.model_memory", name=id, size=f"{size / 1e9:.1f}"))
            return
        self._make_room(id, size)
        with self._lock:
            self._loaded[id] = model
            del self._attempts[id]

    def _make_room(self, id: str, size: float) -> None:
        """Put away idle models until `size` more bytes fit. If they cannot fit, put none away and refuse."""

        def fits_beside(ids: list[str]) -> bool:
            return size + sum(weight_bytes(self._loaded[each]) for each in ids) <= self._most_bytes

        with self._lock:
            in_use = sorted(self._loaded.keys() & map(self._chosen.get, self._chosen))
            if not fits_beside(in_use):
                raise InputError(say("error.presets_in_use", name=id, others=", ".join(in_use)))
            while not fits_beside(list(self._loaded)):
                del self._loaded[next(each for each in self._loaded if each not in in_use)]
        # A model that was put away refers to itself, so only the collector frees it.
        gc.collect()
