"""Copy, reverse or sort a row of digits."""

from collections.abc import Callable, Sequence
from functools import cache
from random import Random

import torch
from torch import Tensor

from attention_lab.locales import say
from attention_lab.model import BOS, EOS, PAD, InputError

Digits = tuple[int, ...]

TASKS: dict[str, Callable[[Digits], Sequence[int]]] = {"copy": tuple, "reverse": lambda row: row[::-1], "sort": sorted}
SHORTEST, LONGEST = 3, 8
WIDTH = LONGEST + 2
"""Sources and targets are all padded to this. With equal lengths a wrong axis raises no error, as in real life."""
LABELS = ("<pad>", "<unk>", "<s>", "</s>", *"0123456789")
ZERO = LABELS.index("0")


def read_digits(text: str) -> Digits:
    typed = [character for character in text if not character.isspace() and character != ","]
    if not SHORTEST <= len(typed) <= LONGEST or not set(typed) <= set(LABELS[ZERO:]):
        raise InputError(say("toy.digits", low=SHORTEST, high=LONGEST))
    return tuple(map(int, typed))


def tokens(rows: Sequence[Sequence[int]]) -> Tensor:
    """Return each row as WIDTH token ids: <s>, the digits, </s> and padding."""
    return torch.tensor([[BOS, *(ZERO + digit for digit in row), EOS, *[PAD] * (LONGEST - len(row))] for row in rows])


def _draw(rng: Random, shortest: int) -> Digits:
    return tuple(rng.choices(range(10), k=rng.randint(shortest, LONGEST)))


@cache
def unseen() -> dict[Digits, None]:
    """Return 1,000 fixed sequences that training never gets. None is of the shortest length, which has too few."""
    rng = Random("unseen")
    found: dict[Digits, None] = {}
    while len(found) < 1000:
        found[_draw(rng, SHORTEST + 1)] = None
    return found


def practice(rng: Random, count: int) -> list[Digits]:
    rows: list[Digits] = []
    while len(rows) < count:
        if (row := _draw(rng, SHORTEST)) not in unseen():
            rows.append(row)
    return rows
