"""Which presets stay in memory. One that somebody is using is never put away for somebody else's."""

import math
import time
from collections.abc import Hashable
from pathlib import Path

from safetensors import safe_open

from attention_lab.runners.base import BaseRunner

IN_USE_SECONDS = 60


def weight_bytes(model: BaseRunner) -> int:
    return sum(parameter.nbytes for parameter in model.module.parameters())


def expected_bytes(folder: Path) -> int:
    """Return the size of a model from its files' headers. Weights are loaded as float32, however they are stored."""
    count = 0
    for path in folder.glob("*.safetensors"):
        with safe_open(path, "pt") as file:
            count += sum(math.prod(file.get_slice(name).get_shape()) for name in file.keys())  # noqa: SIM118
    return 4 * count


class LoadedPresets:
    """The presets that are in memory. Its owner holds a lock around each call."""

    def __init__(self, most_bytes: float) -> None:
        self.most_bytes = most_bytes
        self._models: dict[str, tuple[BaseRunner, int]] = {}
        """Each loaded model with its size. The one used longest ago is first."""
        self._choices: dict[Hashable, tuple[str, float]] = {}

    def find(self, name: str) -> BaseRunner | None:
        if name not in self._models:
            return None
        self._models[name] = self._models.pop(name)
        return self._models[name][0]

    def choose(self, visitor: Hashable, name: str) -> None:
        """Note that the visitor now uses this model and no other, so that their last one may be put away."""
        self._choices.pop(visitor, None)
        self._choices[visitor] = name, time.monotonic()
        self._forget_idle_visitors()

    def in_use(self) -> list[str]:
        self._forget_idle_visitors()
        chosen = {name for name, _ in self._choices.values()}
        return [name for name in self._models if name in chosen]

    def make_room(self, size: int) -> bool:
        """Put away idle models until `size` more bytes fit. If they cannot fit, put none away and return False."""
        in_use = self.in_use()
        if size + sum(self._models[name][1] for name in in_use) > self.most_bytes:
            return False
        for name in [name for name in self._models if name not in in_use]:
            if size + sum(each for _, each in self._models.values()) > self.most_bytes:
                del self._models[name]
        return True

    def keep(self, name: str, model: BaseRunner) -> None:
        self._models[name] = model, weight_bytes(model)

    def _forget_idle_visitors(self) -> None:
        since = time.monotonic() - IN_USE_SECONDS
        while self._choices and self._choices[oldest := next(iter(self._choices))][1] < since:
            del self._choices[oldest]
