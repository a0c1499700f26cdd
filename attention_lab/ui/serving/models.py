"""The models on offer: those that are always there, and the presets."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from attention_lab.bounds import one_of
from attention_lab.runners.base import BaseRunner
from attention_lab.runners.wrapped.model_file import ModelFile

from .devices import device_turn, serving_device
from .presets import Presets

PRESETS: dict[str, dict[str, Any]] = json.loads(Path(__file__).with_name("presets.json").read_bytes())
"""By id: its `name` on Hugging Face, its `family`, its `runner` and what it `can` do."""

YOURS = "yours"
"""The id of a model that was handed over in memory."""


class OfferedModels:
    """Visitors name a model by its id here, never by a path."""

    def __init__(
        self,
        resident: Mapping[str, BaseRunner],
        presets: Mapping[str, Mapping[str, Any]] | None = None,
        device: str = "auto",
        most_bytes: float = 2e9,
    ) -> None:
        self.resident = dict(resident)
        self.turn = device_turn(device, resident.values())
        self.presets = Presets(presets or {}, most_bytes, serving_device(device), self.turn)
        self.folders: dict[str, Path] = {}
        """The folder of each resident model that has one, for its replay."""
        self.files: dict[str, ModelFile] = {}
        """The file of each resident model that is built again when it is saved."""

    @property
    def textbook_ids(self) -> list[str]:
        return [id for id, model in self.resident.items() if model.can.textbook]

    def refresh(self) -> None:
        """Put the model of each file that has been saved in the old one's place."""
        for id, file in self.files.items():
            file.refresh()
            self.resident[id] = file.model

    def model(self, id: str) -> BaseRunner:
        """Return that model. This never blocks: a preset raises Loading until it is ready."""
        one_of("model", id, [*self.resident, *self.presets.listed])
        return self.resident[id] if id in self.resident else self.presets.model(id)
