"""An experiment takes one text, or a list of them."""

from collections.abc import Iterator, Mapping, Sequence
from numbers import Integral
from typing import Any

import numpy as np

from attention_lab.locales import say
from attention_lab.model import InputError
from attention_lab.progress import Progress
from attention_lab.runs.run import Floats

FOR_EACH = ("target", "pair", "answer", "rival", "step")
"""The keywords that may be lists, with an entry for each text."""


def are_many(text: Any) -> bool:
    """Whether this is a list of texts. A list of ids is one text, and so is a list of messages."""
    return isinstance(text, list | tuple) and not any(isinstance(each, Integral | Mapping) for each in text)


def each_input(
    text: Any, given: Mapping[str, Any], progress: Progress | None, sweep: tuple[int, int] = (0, 1)
) -> Iterator[tuple[Any, Mapping[str, Any]]]:
    """Yield each text with its keywords. Work that goes over them several times gives `sweep` as (this, of all)."""
    texts = text if are_many(text) else [text]
    if not texts:
        raise InputError(say("error.no_sentences"))
    lists = {name: given[name] for name in FOR_EACH if are_many(text) and isinstance(given.get(name), list | tuple)}
    for name, values in lists.items():
        if len(values) != len(texts):
            raise InputError(say("error.for_each", name=name, count=len(values), texts=len(texts)))
    for number, one in enumerate(texts):
        yield one, {**given, **{name: values[number] for name, values in lists.items()}}
        if progress:
            progress(sweep[0] * len(texts) + number + 1, sweep[1] * len(texts))


def mean_by_kind(found: Sequence[Mapping[str, Floats]]) -> dict[str, Floats]:
    return {kind: np.mean([each[kind] for each in found], axis=0) for kind in found[0]}
