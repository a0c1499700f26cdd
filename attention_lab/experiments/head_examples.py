"""Where one head is strongest over a set of texts. That describes a head whose role has no name.

head_examples.json holds model-written English, with the repeats, names and brackets that many heads look for.
"""

import json
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from attention_lab.analysis.sinks import find_sinks
from attention_lab.bounds import listed, whole
from attention_lab.locales import say
from attention_lab.model import InputError
from attention_lab.progress import Progress
from attention_lab.runners.base import BaseRunner
from attention_lab.runs.attention import Floats
from attention_lab.runs.intervention import Head
from attention_lab.runs.run import Run
from attention_lab.runs.sentence import Sentence

from .many import each_input
from .survey import survey_runs

TEXTS = Path(__file__).with_suffix(".json")
FEWEST_KEYS = 4
"""A row with fewer to choose from has a large weight whatever the head does."""


@dataclass(frozen=True, eq=False)
class HeadExample:
    """The head's strongest cell in one text."""

    text: str
    query: int
    key: int
    weight: float
    queries: Sentence
    keys: Sentence
    row: Floats
    """The query's weights on every key."""

    @property
    def query_token(self) -> str:
        return self.queries.pieces[self.query].label

    @property
    def key_token(self) -> str:
        return self.keys.pieces[self.key].label

    def __repr__(self) -> str:
        return f"{self.query_token!r} → {self.key_token!r} ({self.weight:.2f}) in {self.text[:80]!r}"


def head_examples(
    model: BaseRunner,
    head: Head,
    texts: Iterable[Any] | None = None,
    *,
    count: int = 8,
    progress: Progress | None = None,
) -> list[HeadExample]:
    """Return the head's strongest cell in each of `count` texts, the strongest first.

    Special tokens and sinks are left out: a head rests on those when it has nothing to read.
    """
    if not isinstance(head, Head) or head.head is None:
        raise InputError(say("examples.one_head"))
    if whole("count", count) < 1:
        raise InputError(say("error.range", name="count", value=count, low=1, high="∞"))
    inputs = () if texts is None else each_input(listed("texts", texts), {}, progress)
    runs = _bundled(model, progress) if texts is None else (model.run(text) for text, _ in inputs)
    found = (_strongest(run, head.kind, head.layer, head.head) for run in runs)
    return sorted(filter(None, found), key=lambda each: -each.weight)[:count]


def _bundled(model: BaseRunner, progress: Progress | None) -> Iterator[Run]:
    if model.examples or model.can.reads != "text":
        yield from (run for run, _ in survey_runs(model))
        return
    for text, _ in each_input(json.loads(TEXTS.read_bytes()), {}, progress):
        # The user cannot shorten a text that is over the model's limit.
        with suppress(InputError):
            yield model.run((model.can.german_prompt or "") + text)


def _strongest(run: Run, kind: str, layer: int, head: int) -> HeadExample | None:
    attention = run.pick(kind, layer=layer, head=head)
    weights, queries, keys = attention.head(layer, head), attention.queries, attention.keys
    rows = np.array([not each.special for each in queries.pieces]) & ((weights > 0).sum(axis=1) >= FEWEST_KEYS)
    columns = np.array([not each.special for each in keys.pieces])
    columns[find_sinks(attention)] = False
    if not (counted := weights * rows[:, None] * columns).any():
        return None
    query, key = divmod(int(counted.argmax()), len(keys))
    return HeadExample(run.source.text, query, key, float(weights[query, key]), queries, keys, weights[query].copy())
