"""Which ids a model can be given: how many there are, how long a row may be, and which are not ordinary tokens."""

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass
from itertools import cycle, islice
from random import Random
from typing import Any

from numpy import ndarray
from torch import Tensor

from attention_lab.locales import say
from attention_lab.model import InputError
from attention_lab.runners.reading import check_length
from attention_lab.runs.sentence import Sentence

from .lines import Line
from .pictures import KINDS_OF_PATCH
from .search import Attempt
from .vocabulary import MOST_TOKENS, Vocabulary


@dataclass(frozen=True, eq=False)
class Input:
    """The source, or the target."""

    vocabulary: Vocabulary
    size: int
    """The number of rows in its embedding."""
    limit: int
    pool: Sequence[int]
    """Ids that mean nothing special."""
    pads: Sequence[int] = ()
    """The tokenizer's padding, or failing that each id that the model treats as if it were."""
    table: Tensor | None = None
    """The embedding itself, if one was found."""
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
        """Return the tokens of `text`, which may also be one sentence's ids, as a list or a tensor."""
        if (is_array := isinstance(text, Tensor | ndarray)) and text.squeeze().ndim > 1:
            raise InputError(say("wrap.one_sentence", shape=list(text.shape)))
        ids = text.flatten().tolist() if is_array else text
        given_ids = isinstance(ids, list | tuple) and all(isinstance(token, int) and token >= 0 for token in ids)
        sentence = self.vocabulary.spell(ids) if given_ids else self.vocabulary.read(text, role)
        if not sentence:
            raise InputError(say(f"error.empty.{role}"))
        check_length(len(sentence), self.limit, role)
        if max(sentence.ids) >= self.size:
            raise InputError(say("wrap.id_range", id=max(sentence.ids), last=self.size - 1))
        return sentence


def read_input(ran: Attempt, side: int) -> Input:
    """Describe one side from a pass that ran."""
    call = ran.call
    lookups = ran.trace.lookups
    length = ran.trace.inputs[side].size(1)
    vocabulary = copy(ran.vocabularies[side])
    if call.takes == "pictures":
        return Input(vocabulary, KINDS_OF_PATCH, length, range(KINDS_OF_PATCH))
    own = [each for each in lookups if (each.ids == ran.ids[side]).sum() >= length]
    positions = [len(each.table) for each in lookups if each.ids.flatten().tolist() == list(range(length))]
    if not (size := min((len(each.table) for each in own), default=vocabulary.size)):
        raise InputError(say("wrap.no_embedding"))
    roles = vocabulary.roles = {role: token for role, token in vocabulary.roles.items() if token < size}
    masked = sorted({*ran.trace.compared, *(each.padding for each in own if each.padding is not None)})
    return Input(
        vocabulary,
        size,
        limit=call.fixed[side] if call.fixed else min([MOST_TOKENS, *positions]),
        pool=[token for token in vocabulary.plain_ids(size, call.takes == "strings") if token not in masked],
        pads=[roles["pad"]] if "pad" in roles else [each for each in masked if 0 <= each < size],
        table=own[0].table if own else None,
        line=own[0].line if own else None,
        opening=[roles["start"]] if call.takes == "strings" and side and "start" in roles else (),
    )
