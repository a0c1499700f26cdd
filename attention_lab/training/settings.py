"""What a user may choose about a training run, the presets that fill in the rest, and the recipe that results."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Any, Literal, TypeVar

import torch

from attention_lab.bounds import in_range, one_of
from attention_lab.locales import say
from attention_lab.model import MAX_POSITIONS, Config, InputError

Optimiser = Literal["muon", "adamw"]
Precision = Literal["auto", "float32", "bfloat16"]
Defaults = TypeVar("Defaults", bound="Config | Recipe")

DROPOUT = 0.1
FEWEST_MIXED = 2_000_000
"""A CPU compiles bfloat16 code for each new shape of batch. With fewer weights, that costs more than it saves."""


def has_bfloat16(device: torch.device) -> bool:
    """Whether the hardware has bfloat16. Emulated, it is many times slower than float32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return device.type == "cpu" and bool(torch.cpu.get_capabilities().get("avx512_bf16"))


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """All that the loop is told. `rate` is the peak learning rate."""

    steps: int
    batch_tokens: int = 6000
    optimiser: Optimiser = "muon"
    rate: float = 2.2e-3
    warm_up: int = 150
    decay_share: float = 0.7
    weight_decay: float = 0.05
    label_smoothing: float = 0.1
    precision: Precision = "auto"
    seed: int = 0
    save_every: int = 100

    def rate_at(self, step: int) -> float:
        """The learning rate rises in a straight line, holds, and falls over the last `decay_share` of the steps."""
        return self.rate * min((step + 1) / self.warm_up, 1, (self.steps - step) / (self.decay_share * self.steps))

    def mixed_precision(self, model: torch.nn.Module) -> bool:
        weights = list(model.parameters())
        gains = not weights[0].is_cpu or sum(map(torch.numel, weights)) >= FEWEST_MIXED
        return gains and has_bfloat16(weights[0].device) if self.precision == "auto" else self.precision == "bfloat16"


@dataclass(frozen=True, kw_only=True)
class Schedule:
    """A preset's way to train. The default length is `epochs`, kept between the two counts of steps."""

    batch_tokens: int
    rate: float
    epochs: int
    most_steps: int
    fewest_steps: int = 200
    optimiser: Optimiser = "muon"


def preset(d_model: int, n_heads: int, layers: int, vocab_size: int, **schedule: Any) -> tuple[Config, Schedule]:
    sizes: dict[str, Any] = {"d_model": d_model, "n_heads": n_heads, "encoder_layers": layers, "decoder_layers": layers}
    return Config(vocab_size=vocab_size, d_ff=4 * d_model, max_length=100, **sizes), Schedule(**schedule)


PRESETS = {
    "tiny": preset(96, 4, 2, 2000, batch_tokens=2000, rate=4e-3, epochs=10, most_steps=1500),
    "small": preset(256, 8, 3, 8000, batch_tokens=6000, rate=2.2e-3, epochs=10, most_steps=8000),
    "base": preset(256, 8, 6, 16000, batch_tokens=12000, rate=1.5e-3, epochs=30, most_steps=50000),
}


def _between(low: float, high: float, default: int | None = None) -> Any:
    return field(default=default, metadata={"low": low, "high": high})


@dataclass(frozen=True, kw_only=True)
class Settings:
    """The user's choices. None leaves one to the preset, or to the model that the run starts from."""

    task: Literal["translator", "classifier"]
    preset: str | None = None
    start: str | None = None
    languages: Sequence[str] = ()
    vocab_size: int | None = _between(300, 100_000)
    max_length: int | None = _between(8, MAX_POSITIONS)
    dropout: float | None = _between(0, 0.9)
    steps: int | None = _between(1, 10**8)
    epochs: float | None = _between(0.001, 10**6)
    batch_tokens: int | None = _between(16, 10**6)
    optimiser: Optimiser | None = None
    rate: float | None = _between(1e-9, 1)
    warm_up: int | None = _between(1, 10**8)
    label_smoothing: float | None = _between(0, 0.9)
    precision: Precision = "auto"
    seed: int = _between(0, 2**32 - 1, default=0)
    save_every: int = _between(1, 10**8, default=100)

    def __post_init__(self) -> None:
        for each in fields(self):
            if each.metadata and (value := getattr(self, each.name)) is not None:
                in_range(flag(each.name), value, **each.metadata)
        one_of("--preset", self.preset or "tiny", PRESETS)
        codes = "[a-z]{2,3} [a-z]{2,3}" if self.task == "translator" else "[a-z]{2,3}"
        if self.languages and not re.fullmatch(codes, " ".join(self.languages)):
            raise InputError(say(f"train.languages_{self.task}"))
        for name in ("preset", "vocab_size"):
            if self.start and getattr(self, name):
                raise InputError(say("train.from_fixes", flag=flag(name)))

    def over(self, defaults: Defaults) -> Defaults:
        """Return `defaults`, with the user's choice in each field that has one of the same name."""
        chosen = {name: value for name, value in vars(self).items() if value not in (None, ())}
        return replace(defaults, **{name: chosen[name] for name in chosen.keys() & vars(defaults)})

    def recipe(self, usual: Schedule, an_epoch: int) -> Recipe:
        """Return the recipe for data of which one pass takes `an_epoch` steps."""
        steps = self.steps or min(max(usual.epochs * an_epoch, usual.fewest_steps), usual.most_steps)
        steps = math.ceil(self.epochs * an_epoch) if self.epochs else steps
        # At Muon's rate, AdamW can wreck a post-norm model.
        rate = usual.rate * (0.4 if (usual.optimiser, self.optimiser) == ("muon", "adamw") else 1)
        warm_up = max(1, min(steps // 10, 1000))
        return self.over(
            Recipe(steps=steps, batch_tokens=usual.batch_tokens, optimiser=usual.optimiser, rate=rate, warm_up=warm_up)
        )


def flag(name: str) -> str:
    return {"start": "--from", "task": "train"}.get(name, f"--{name.replace('_', '-')}")
