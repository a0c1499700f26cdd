"""What a stretch of a GPT's text reads, worked out a few rows at a time so that a long text takes little memory."""

from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise

import numpy as np

from attention_lab.runs.attention import Attention, Flags, Floats
from attention_lab.runs.run import Run
from attention_lab.runs.sentence import Sentence, Turn

from .passages import sentences_of
from .words import words_of

ROWS_AT_ONCE = 128
LONGEST_SENTENCE, MOST_SENTENCES = 64, 300
"""On the map, a longer sentence is cut into parts of this many tokens, and neighbours are joined if there are more."""

Pause = Callable[[], object]
"""Is called between two pieces of work, and may wait or raise."""


def is_continuation(run: Run) -> bool:
    """Whether the Run is of a decoder alone, whose target is the text and then what was written."""
    return list(run.attention) == ["decoder"] and run.target is not None and len(run.target) > len(run.source)


def whole_text(run: Run) -> Sentence:
    """Return the text and the reply."""
    assert run.target
    return run.target


def rows_of(run: Run, span: tuple[int, int] | None = None) -> list[int]:
    """Return the rows for the tokens from `span[0]` up to `span[1]`, or for the whole reply if there are none.

    A token of the text has its own row. A token of the reply has the row that wrote it, which is the one before.
    """
    written, end = len(run.source), len(whole_text(run))
    tokens = range(end)[slice(*span)] if span else None
    return sorted({token - (token >= written) for token in tokens or range(written, end)})


def layer_rows(attention: Attention, layer: int, rows: Sequence[int], pause: Pause | None = None) -> Iterator[Floats]:
    """Yield one layer's [head, row, key], for a few of those rows at a time."""
    one_layer = attention.layers(slice(layer, layer + 1))
    for first in range(0, len(rows), ROWS_AT_ONCE):
        if pause:
            pause()
        yield one_layer.rows(rows[first : first + ROWS_AT_ONCE])[0]


def mean_row(attention: Attention, rows: Sequence[int], pause: Pause | None = None) -> Floats:
    """Return [layer, head, key]: each head's weights, as a mean over those rows."""
    layers = range(attention.shape.layer)
    sums = [sum(part.sum(axis=1) for part in layer_rows(attention, layer, rows, pause)) for layer in layers]
    return np.divide(sums, len(rows), dtype=np.float32)


def head_shares(on: Flags, layer: int | None, head: int | None) -> Floats:
    """Return [layer, head]: each head's share in the mean for one head, for a layer, or with no layer for all.

    A mean is over the heads that are on, or over all of them where none is.
    """
    chosen = np.zeros_like(on)
    chosen[slice(None) if layer is None else layer, slice(None) if layer is None or head is None else head] = True
    counted = chosen & on if (chosen & on).any() else chosen
    return (counted / counted.sum()).astype(np.float32)


def reply_rows(run: Run, places: Sequence[tuple[int | None, int | None]]) -> Floats:
    """Return [place, row, key]: the rows that wrote the reply, for each (layer, head) as `head_shares` takes them."""
    attention, rows = run.attention["decoder"], rows_of(run)
    shares = np.array([head_shares(attention.on, *place) for place in places])
    found = np.zeros((len(places), len(rows), attention.shape.key), dtype=np.float32)
    for layer in range(attention.shape.layer):
        weights = np.concatenate(list(layer_rows(attention, layer, rows)), axis=1)
        used = shares[:, layer].any(axis=1)
        found[used] += np.tensordot(shares[used, layer], weights, axes=1)
    return found


def word_starts(run: Run, sinks: Sequence[int]) -> list[int]:
    """Return each word's first token. A sink and a line break stand alone, since their weight is no word's."""
    text = whole_text(run)
    breaks = [at for at, piece in enumerate(text.pieces) if "\n" in text.text[piece.start : piece.end]]
    alone = {edge for at in (*sinks, *breaks) for edge in (at, at + 1)}
    return sorted({*(word.pieces[0] for word in words_of(text)), len(run.source), *alone} - {len(text)})


def sentence_starts(run: Run) -> list[int]:
    """Return each sentence's first token. Each stretch of the chat template counts as a sentence."""
    text, written = whole_text(run)[:-1], len(run.source)
    reply = Turn(len(text.turns), "assistant", len(run.source.text), len(text.text))
    sentences = sentences_of(Sentence(text.text, text.pieces, text.turns and (*text.turns, reply)))
    changes = (at + 1 for at, (one, other) in enumerate(pairwise(text.pieces)) if one.special != other.special)
    edges = sorted({0, written, len(text), *changes, *(each.tokens.start for each in sentences)})
    starts = [at for first, end in pairwise(edges) for at in range(first, end, LONGEST_SENTENCE)]
    return starts[:: -(-len(starts) // MOST_SENTENCES)]


def sentence_maps(
    attention: Attention, layer: int, starts: Sequence[int], sinks: Sequence[int], pause: Pause | None = None
) -> Floats:
    """Return [head, sentence, sentence]: weights summed over a key sentence, less its sinks, and averaged over rows."""
    counted = np.ones(length := attention.shape.key, dtype=np.float32)
    counted[list(sinks)] = 0
    parts = [
        np.add.reduceat(part * counted, starts, axis=2) for part in layer_rows(attention, layer, range(length), pause)
    ]
    sums = np.add.reduceat(np.concatenate(parts, axis=1), starts, axis=1)
    return (sums / np.diff([*starts, length])[:, None]).astype(np.float32)
