"""What a user may choose about a training run, and the presets that fill in the rest."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from attention_lab.bounds import in_range, one_of
from attention_lab.locales import say
from attention_lab.model import MAX_POSITIONS, InputError


@dataclass(frozen=True, kw_only=True)
class Schedule:
    """A preset's way to train. The default length is `epochs`, kept between the two counts of steps."""

    batch_tokens: int
    rate: float
    epochs: int
    most_steps: int
    fewest_steps: int = 200
    optimiser: Literal["muon", "adamw"] = "muon"

    def rate_for(self, optimiser: str | None) -> float:
        """Return the peak rate for that optimiser. At Muon's rate, AdamW can wreck a post-norm model."""
        return self.rate * (0.4 if (self.optimiser, optimiser) == ("muon", "adamw") else 1)


@dataclass(frozen=True)
class Preset:
    d_model: int
    n_heads: int
    layers: int
    vocab_size: int
    schedule: Schedule
    dropout: float = 0.1
    max_length: int = 100


PRESETS = {
    "tiny": Preset(96, 4, 2, 2000, Schedule(batch_tokens=2000, rate=4e-3, epochs=10, most_steps=1500)),
    "small": Preset(256, 8, 3, 8000, Schedule(batch_tokens=6000, rate=2.2e-3, epochs=10, most_steps=8000)),
    "base": Preset(256, 8, 6, 16000, Schedule(batch_tokens=12000, rate=1.5e-3, epochs=30, most_steps=50000)),
}

RANGES = {
    "vocab_size": (300, 100_000),
    "max_length": (8, MAX_POSITIONS),
    "dropout": (0, 0.9),
    "steps": (1, 10**8),
    "epochs": (0.001, 10**6),
    "batch_tokens": (16, 10**6),
    "rate": (1e-9, 1),
    "warm_up": (1, 10**8),
    "label_smoothing": (0, 0.9),
    "seed": (0, 2**32 - 1),
    "save_every": (1, 10**8),
}
_LANGUAGE = re.compile(r"[a-z]{2,3}")


@dataclass(frozen=True, kw_only=True)
class Settings:
    """The user's choices. None leaves one to the preset, or to the model that the run starts from."""

    task: Literal["translator", "classifier"]
    preset: str | None = None
    start: str | None = None
    languages: Sequence[str] = ()
    vocab_size: int | None = None
    max_length: int | None = None
    dropout: float | None = None
    steps: int | None = None
    epochs: float | None = None
    batch_tokens: int | None = None
    optimiser: Literal["muon", "adamw"] | None = None
    rate: float | None = None
    warm_up: int | None = None
    label_smoothing: float | None = None
    precision: Literal["auto", "float32", "bfloat16"] = "auto"
    seed: int = 0
    save_every: int = 100

    def __post_init__(self) -> None:
        for name, (low, high) in RANGES.items():
            if (value := getattr(self, name)) is not None:
                in_range(flag(name), value, low, high)
        one_of("--preset", self.preset or "tiny", PRESETS)
        count = 2 if self.task == "translator" else 1
        if self.languages and (len(self.languages) != count or not all(map(_LANGUAGE.fullmatch, self.languages))):
            raise InputError(say(f"train.languages_{self.task}"))
        for name in ("preset", "vocab_size"):
            if self.start and getattr(self, name):
                raise InputError(say("train.from_fixes", flag=flag(name)))


def flag(name: str) -> str:
    return {"start": "--from", "task": "train"}.get(name, f"--{name.replace('_', '-')}")
