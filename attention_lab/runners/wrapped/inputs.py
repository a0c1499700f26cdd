"""Which ids a model can be given: how many there are, how long a row may be, and which are not ordinary tokens."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import cycle, islice
from random import Random
from typing import Any

import torch

from attention_lab.locales import say
from attention_lab.model import InputError
from attention_lab.runners.reading import check_length
from attention_lab.runs.sentence import Sentence

from .lines import Line
from .pictures import KINDS_OF_PATCH, Patches
from .searching import Attempt
from .vocabulary import MOST_TOKENS, Vocabulary


@dataclass(frozen=True, eq=False)
class Input:
    """The source, or the target."""

    vocabulary: Vocabulary
    size: int
    """The number of rows in its embedding."""
    table: torch.Tensor | None
    """The embedding itself, if one was found."""
    limit: int
    pads: Sequence[int]
    """The tokenizer's padding, or failing that each id that the model treats as if it were."""
    pool: Sequence[int]
    """Ids that mean nothing special."""
    line: Line | None = None
    """Where the ids are looked up."""
    opening: Sequence[int] = ()
    """The start token, if the model reads strings and puts that token before each."""

    @property
    def width(self) -> int | None:
        return None if self.table is None else self.table.size(1)

    def ordinary(self, count: int, seed: int = 0) -> list[int]:
        """Return tokens that mean nothing special. They differ, as far as there are enough."""
        drawn = Random(seed).sample(self.pool, min(count, len(self.pool))) or [0]
        return [*self.opening, *islice(cycle(drawn), count - len(self.opening))]

    def read(self, text: Any, role: str = "source") -> Sentence:
        """Return the tokens of `text`, which may also be ids, as a list or a tensor."""
        ids = text.flatten().tolist() if isinstance(text, torch.Tensor) else text
        given_ids = isinstance(ids, list | tuple) and all(isinstance(token, int) and token >= 0 for token in ids)
        sentence = self.vocabulary.spell(ids) if given_ids else self.vocabulary.read(text, role)
        if not sentence:
            raise InputError(say(f"error.empty.{role}"))
        check_length(len(sentence), self.limit, role)
        if max(sentence.ids) >= self.size:
            raise InputError(say("wrap.id_range", id=max(sentence.ids), last=self.size - 1))
        return sentence


def plain_ids(vocabulary: Vocabulary, size: int, as_strings: bool, most: int = 200) -> list[int]:
    """Return ids with no special role. For a model that reads strings, they also survive being written and read."""
    ids = (token for token in range(min(size, vocabulary.size or size)) if token not in vocabulary.roles.values())
    return list(islice((token for token in ids if not as_strings or vocabulary.survives(token)), most))


def read_inputs(ran: Attempt, vocabularies: Sequence[Vocabulary]) -> list[Input]:
    """Describe each side from a pass that ran."""
    if isinstance(ran.callee.feed, Patches):
        return [Input(vocabularies[0], KINDS_OF_PATCH, None, ran.callee.fixed[0], (), range(KINDS_OF_PATCH))]
    return [_input(ran, side, vocabularies[side], ran.callee.takes_strings) for side in range(ran.callee.inputs)]


def _input(ran: Attempt, side: int, vocabulary: Vocabulary, as_strings: bool) -> Input:
    row, watched = ran.rows[side][0], ran.watched
    own = [each for each in watched.lookups if (each.ids == row[0]).sum() >= len(row)]
    positions = [len(each.table) for each in watched.lookups if each.ids.flatten().tolist() == list(range(len(row)))]
    if not (size := min((len(each.table) for each in own), default=vocabulary.size)):
        raise InputError(say("wrap.no_embedding"))
    roles = vocabulary.roles
    for role in ("start", "end", "pad"):
        if roles.get(role, 0) >= size:
            del roles[role]
    masked = sorted(watched.compared | {each.padding for each in own if each.padding is not None})
    return Input(
        vocabulary,
        size,
        table=own[0].table if own else None,
        limit=ran.callee.fixed[side] if ran.callee.fixed else min([MOST_TOKENS, *positions]),
        pads=[roles["pad"]] if "pad" in roles else [each for each in masked if 0 <= each < size],
        pool=[token for token in plain_ids(vocabulary, size, as_strings) if token not in masked],
        line=own[0].line if own else None,
        opening=[roles["start"]] if as_strings and side and "start" in roles else (),
    )
