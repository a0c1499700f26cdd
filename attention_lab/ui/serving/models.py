"""The models on offer: those that are always there, and those that are loaded when first asked for."""

import gc
import json
import logging
import threading
import time
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from attention_lab.locales import language, say, speaking
from attention_lab.model import InputError
from attention_lab.runners.base import BaseRunner
from attention_lab.runners.loading import load, locate
from attention_lab.runners.wrapped.building import ModelFile

from .devices import device_turn, serving_device
from .loaded_presets import LoadedPresets, expected_bytes, weight_bytes
from .memory import is_out_of_memory

PRESETS: dict[str, dict[str, Any]] = json.loads(Path(__file__).with_name("presets.json").read_bytes())
"""By id: its `name` on Hugging Face, its `family`, its `task` and what it `can` do."""

YOURS = "yours"
"""The id of a model that was handed over in memory."""

WAITING_SECONDS = 3
"""Whoever waits for a model asks for it more often than this."""


@dataclass
class Loading(Exception):
    """Raised while a model is not ready. The browser shows its progress, and asks again."""

    model: str
    done: int = 0
    total: int = 0
    """The size of the download, in bytes."""


class Unavailable(InputError):
    """A model could not be had this time. Asking for it again is a new try."""


@dataclass
class _Attempt:
    done: int = 0
    total: int = 0
    asked_at: float = field(default_factory=time.monotonic)
    failure: InputError | None = None

    def report(self, done: int, total: int) -> None:
        self.done, self.total = done, total


class OfferedModels:
    """`presets` are downloaded, and those that are loaded share `most_bytes`. `deferred` names bundled models."""

    def __init__(
        self,
        resident: Mapping[str, BaseRunner],
        presets: Mapping[str, Mapping[str, Any]] | None = None,
        device: str = "auto",
        most_bytes: float = 2e9,
        deferred: Sequence[str] = (),
        files: Mapping[str, ModelFile] | None = None,
    ) -> None:
        self.resident, self.presets, self.deferred = dict(resident), presets or {}, deferred
        self.files = files or {}
        """The file of each resident model that is built again when it is saved."""
        self._device, self.turn = serving_device(device), device_turn(device, resident.values())
        self._presets = LoadedPresets(most_bytes)
        self._deferred: dict[str, BaseRunner] = {}
        self._attempts: dict[str, _Attempt] = {}
        self._lock, self._deferring, self._one_at_a_time = threading.Lock(), threading.Lock(), threading.Lock()

    @property
    def textbook_ids(self) -> list[str]:
        return [*(id for id, model in self.resident.items() if model.can.textbook), *self.deferred]

    def refresh(self) -> None:
        """Put the model of each file that has been saved in the old one's place."""
        for id, file in self.files.items():
            file.refresh()
            self.resident[id] = file.model

    def model(self, name: str) -> BaseRunner:
        """Visitors name a model by its id, never by a path. A preset raises Loading until it is ready."""
        if name in self.resident:
            return self.resident[name]
        if name in self.deferred:
            return self._deferred_model(name)
        if name in self.presets:
            return self._preset(name)
        offered = ", ".join([*self.resident, *self.deferred, *self.presets])
        raise InputError(say("error.choice", name="model", value=repr(name), choices=offered))

    def choose(self, visitor: Hashable, name: str) -> BaseRunner | None:
        """Note which model a visitor is on, and return it. This never blocks, so a deferred model may be None."""
        with self._lock:
            self._presets.choose(visitor, name)
        return self._deferred.get(name) if name in self.deferred else self.model(name)

    def _deferred_model(self, name: str) -> BaseRunner:
        """Checking the accelerator takes longer than reading the weights, so `model/` itself answers meanwhile."""

        def accelerate() -> None:
            with self.turn:
                self._deferred[name] = load(name, self._device, accelerate=True)

        with self.turn, self._deferring:
            if name not in self._deferred:
                self._deferred[name] = load(name, self._device)
                threading.Thread(target=accelerate, name=f"accelerate {name}").start()
            return self._deferred[name]

    def _preset(self, name: str) -> BaseRunner:
        with self._lock:
            if model := self._presets.find(name):
                return model
            attempt = self._attempts.get(name)
            if attempt and attempt.failure:
                del self._attempts[name]
                # It is news only to someone who is still waiting. Whoever comes later means a new try.
                if time.monotonic() - attempt.asked_at < WAITING_SECONDS:
                    raise attempt.failure
            if name not in self._attempts:
                self._attempts[name] = _Attempt()
                # A daemon, so that Ctrl-C need not wait for a download.
                threading.Thread(target=self._try, args=(name, self._attempts[name], language()), daemon=True).start()
            attempt = self._attempts[name]
            attempt.asked_at = time.monotonic()
            raise Loading(name, attempt.done, attempt.total)

    def _try(self, name: str, attempt: _Attempt, spoken: str) -> None:
        with speaking(spoken):
            try:
                # Downloads go side by side, so that a slow one holds up no other. Reading takes memory, and turns.
                folder = locate(self.presets[name]["name"], attempt.report)
                with self.turn, self._one_at_a_time:
                    self._load_preset(name, folder, attempt)
            except Exception as error:
                attempt.failure = Unavailable(_reason(name, error))

    def _load_preset(self, name: str, folder: Path, attempt: _Attempt) -> None:
        """Room is made first, so that two models' weights never stand where there is room for one."""
        most_bytes = self._presets.most_bytes
        # The files may hold more than the model keeps, so only the model itself can be too large for good.
        self._make_room(name, int(min(expected_bytes(folder), most_bytes)))
        model = load(self.presets[name]["name"], self._device, accelerate=True)
        if (size := weight_bytes(model)) > most_bytes:
            attempt.failure = InputError(say("error.model_memory", name=name, size=f"{size / 1e9:.1f}"))
            return
        self._make_room(name, size)
        with self._lock:
            self._presets.keep(name, model)
            del self._attempts[name]

    def _make_room(self, name: str, size: int) -> None:
        with self._lock:
            if not self._presets.make_room(size):
                raise InputError(
                    say("error.presets_in_use", name=name, others=", ".join(sorted(self._presets.in_use())))
                )
        # A model that was put away refers to itself, so only the collector frees it.
        gc.collect()


def _reason(name: str, error: Exception) -> str:
    if is_out_of_memory(error):
        return say("error.out_of_memory")
    if isinstance(error, InputError):
        return str(error)
    logging.getLogger("attention_lab").error(name, exc_info=error)
    return say("error.model_failed", name=name)
