"""Cuts what a model was given into passages that a reply may rest on: its sentences, or else its words."""

import re
from bisect import bisect_right
from dataclasses import dataclass

from attention_lab.runs.sentence import Sentence, Turn

from .words import words_of

_SHORTENED = r"(?<!\b[A-Z])(?<!\b(?:Mr|Ms|Dr|St|vs))(?<!\b(?:Mrs|e\.g|i\.e))(?<!\bProf)"
_BETWEEN = re.compile(rf"""(?:{_SHORTENED}\.|[!?…])["'”’»)]*(\s+)(?![a-zа-яіїєґ])|[。！？]()|(\s*\n\s*)""")
LONGEST_INSTRUCTION = 200
"""A last paragraph of up to this many characters is taken for what is being asked."""


@dataclass(frozen=True)
class Passage:
    text: str
    start: int
    end: int
    """It is `run.source.text[start:end]`. For a conversation, that text has the template in it."""
    tokens: range
    message: int | None
    """In a conversation, the number of its message."""
    offset: int
    """Where it starts in that message, after any leading space, or in a plain text."""


def _turns(source: Sentence) -> tuple[Turn, ...]:
    return source.turns or (Turn(0, "user", 0, len(source.text)),)


def _passages(source: Sentence, spans: list[tuple[Turn, int, int]]) -> list[Passage]:
    """A token belongs to the passage that has its last character, since it may begin with the space before."""
    starts, owned = [start for _, start, _ in spans], [list[int]() for _ in spans]
    for position, piece in enumerate(source.pieces):
        last = max(piece.start, piece.end - 1)
        if not piece.special and (at := bisect_right(starts, last) - 1) >= 0 and piece.start < spans[at][2]:
            owned[at].append(position)
    return [
        Passage(
            source.text[start:end],
            start,
            end,
            range(tokens[0], tokens[-1] + 1),
            turn.message if source.turns else None,
            start - turn.start,
        )
        for (turn, start, end), tokens in zip(spans, owned, strict=True)
        if tokens
    ]


def sentences_of(source: Sentence) -> list[Passage]:
    """Return the sentences and lines of the text, or of each message of a conversation."""
    spans = []
    for turn in _turns(source):
        gaps = [gap.span(gap.lastindex or 0) for gap in _BETWEEN.finditer(source.text, turn.start, turn.end)]
        edges = [turn.start, *(edge for gap in gaps for edge in gap), turn.end]
        spans += [(turn, start, end) for start, end in zip(edges[::2], edges[1::2], strict=True) if start < end]
    return _passages(source, spans)


def single_words(source: Sentence) -> list[Passage]:
    spans = []
    for word in (each for each in words_of(source) if not each.special):
        end = source.pieces[word.pieces[-1]].end
        start = source.text.rfind(word.label, source.pieces[word.pieces[0]].start, end)
        spans += [(turn, start, start + len(word.label)) for turn in _turns(source) if turn.start <= start < turn.end]
    return _passages(source, spans)


def question_in(source: Sentence, sentences: list[Passage]) -> list[Passage]:
    """Return the sentences that ask for the reply. Every reply depends on those, so they are not its sources.

    They are in the last message: its last or its first paragraph, or its last sentence if that is a question or is
    left unfinished.
    """
    turn = _turns(source)[-1]
    last = [each for each in sentences if each.start >= turn.start]
    if not last or turn.role != "user":
        return []
    breaks = [gap.end() for gap in re.compile(r"\n\s*\n").finditer(source.text, last[0].end, last[-1].start)]
    if breaks:
        first, final = [s for s in last if s.start < breaks[0]], [s for s in last if s.start >= breaks[-1]]
        short = [each for each in (final, first) if each[-1].end - each[0].start <= LONGEST_INSTRUCTION]
        asking = [each for each in short if any(sentence.text.endswith(("?", "？")) for sentence in each)]
        if asking or (final in short and source.turns):
            return (asking or short)[0]
    unfinished = not re.search(r"""[.!…。！]["'”’»)]*\s*$""", last[-1].text)
    return last[-1:] if unfinished or (len(last) == 1 and len(sentences) > 1) else []
