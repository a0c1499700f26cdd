"""What a model is asked to write, and how it chooses its tokens."""

from dataclasses import dataclass

from attention_lab.bounds import in_range, whole

BOUNDS = {
    "new_tokens": (1, 512),
    "temperature": (0, 10),
    "top_k": (1, 1000),
    "top_p": (0.01, 1),
    "seed": (0, 2**32 - 1),
}
"""The least and the most of each keyword of `run` that says how to write."""


@dataclass(frozen=True)
class Sampling:
    """How the next token is chosen. The same seed makes the same random draws, with or without an edit."""

    temperature: float = 0.0
    """0 takes the likeliest."""
    top_k: int = 50
    top_p: float = 1.0
    seed: int = 0


@dataclass(frozen=True)
class Prompt:
    """Asks for up to `count` tokens after `start`. Any token in `ends` is the last."""

    source: tuple[int, ...]
    """What the encoder reads, if there is one."""
    start: tuple[int, ...]
    count: int
    ends: frozenset[int] = frozenset()
    sampling: Sampling = Sampling()
    first_step: int = 0
    """As a Task's."""


def read_sampling(
    new_tokens: int = 1, temperature: float = 0, top_k: int = 50, top_p: float = 1, seed: int = 0
) -> tuple[int, Sampling]:
    """Return how many tokens to write and how to choose them, or refuse a value that is out of bounds."""
    count, top_k, seed = whole("new_tokens", new_tokens), whole("top_k", top_k), whole("seed", seed)
    for (name, bounds), value in zip(BOUNDS.items(), (count, temperature, top_k, top_p, seed), strict=True):
        in_range(name, value, *bounds)
    return count, Sampling(float(temperature), top_k, float(top_p), seed)
