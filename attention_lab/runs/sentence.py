"""A text with its tokens, each under a label that a person can read."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from attention_lab.model import Token

SPACE = "␣"
"""The label of the piece that is only the space before a word."""

_BYTE = re.compile(r"<0x([0-9A-F]{2})>")


@dataclass(frozen=True)
class Piece:
    id: int
    label: str
    start: int
    end: int
    """It stands for `text[start:end]`. That is empty for special tokens, and for all but a character's last byte."""
    special: bool


@dataclass(frozen=True)
class Turn:
    """Where a conversation's message is in the text that the template made: `text[start:end]`."""

    message: int
    role: str
    start: int
    end: int


@dataclass(frozen=True)
class Sentence:
    text: str
    pieces: tuple[Piece, ...]
    turns: tuple[Turn, ...] = ()
    """Only a conversation has any. All the text outside them is the chat template's."""

    @classmethod
    def of(cls, text: str, tokens: Sequence["Token"]) -> "Sentence":
        labels = [piece_label(token.piece) for token in tokens]
        for index, label in _character_labels(tokens).items():
            labels[index] = label
        pieces = (Piece(t.id, label, t.start, t.end, t.special) for t, label in zip(tokens, labels, strict=True))
        return cls(text, tuple(pieces))

    @classmethod
    def of_labels(cls, labels: Sequence[str], special: int = 0) -> "Sentence":
        """Return the labels with spaces between them, each as one piece. The first `special` of them are special."""
        starts = list(accumulate((len(label) + 1 for label in labels), initial=0))
        pieces = (Piece(n, label, starts[n], starts[n + 1] - 1, n < special) for n, label in enumerate(labels))
        return cls(" ".join(labels), tuple(pieces))

    def __len__(self) -> int:
        return len(self.pieces)

    def __getitem__(self, span: slice) -> "Sentence":
        return Sentence(self.text, self.pieces[span], self.turns)

    @property
    def ids(self) -> list[int]:
        return [piece.id for piece in self.pieces]

    @property
    def labels(self) -> list[str]:
        return [piece.label for piece in self.pieces]


def piece_label(piece: str) -> str:
    """Return a piece's label: "▁cat" is "cat", and one that carries on a word, such as "ly", is "·ly"."""
    if (byte := _BYTE.fullmatch(piece)) and 0x20 < int(byte[1], 16) < 0x7F:
        piece = chr(int(byte[1], 16))
    if piece.startswith("▁"):
        return piece[1:] or SPACE
    return f"·{piece}" if piece[0].isalnum() else piece


def _character_labels(tokens: Sequence["Token"]) -> dict[int, str]:
    """Return labels such as "К 1/2" for the bytes that spell a character with no piece of its own."""
    characters: list[dict[int, int]] = []
    for index, token in enumerate(tokens):
        if (match := _BYTE.fullmatch(token.piece)) and (byte := int(match[1], 16)) >= 0x80:
            continues = byte < 0xC0 and characters and index - 1 in characters[-1]
            if not continues:
                characters.append({})
            characters[-1][index] = byte
    return {
        index: f"{bytes(spelling.values()).decode(errors='replace')[0]} {number}/{len(spelling)}"
        for spelling in characters
        for number, index in enumerate(spelling, start=1)
    }
