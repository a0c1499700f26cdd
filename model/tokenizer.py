"""Text to token ids and back, with SentencePiece."""

import io
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import sentencepiece
import torch
from jaxtyping import Int
from torch import Tensor

from .errors import InputError

PAD, UNK, BOS, EOS = 0, 1, 2, 3

# Phones type curly quotes, and corpora mostly have straight ones. One for one, so offsets hold.
_STRAIGHT_QUOTES = str.maketrans("\u2018\u2019\u201a\u201c\u201d\u201e", "'''\"\"\"")


@dataclass(frozen=True)
class Token:
    """One piece, and the characters `text[start:end]` that it stands for."""

    id: int
    piece: str
    """As SentencePiece spells it: "▁cat" starts a word, and "<0xF0>" is one byte of a rare character."""
    start: int
    end: int

    @property
    def special(self) -> bool:
        return self.id in (PAD, BOS, EOS)


class Tokenizer:
    def __init__(self, serialised: bytes) -> None:
        self._serialised = serialised
        self._pieces = sentencepiece.SentencePieceProcessor.from_proto(serialised)

    @classmethod
    def train(cls, sentences: Iterable[str], vocab_size: int, method: str = "unigram", **options: Any) -> "Tokenizer":
        """Learn the pieces, by "unigram", "bpe" or "word". `options` go to SentencePiece's trainer.

        By default a character with no piece is spelled in bytes, so nothing is unknown.
        """
        written = io.BytesIO()
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=(_prepare(sentence) for sentence in sentences),
            model_writer=written,
            model_type=method,
            vocab_size=vocab_size,
            pad_id=PAD,
            unk_id=UNK,
            bos_id=BOS,
            eos_id=EOS,
            minloglevel=2,
            **{"hard_vocab_limit": False, "byte_fallback": True, **options},
        )
        return cls(written.getvalue())

    def __len__(self) -> int:
        return len(self._pieces)

    def to_bytes(self) -> bytes:
        return self._serialised

    def encode(self, text: str) -> list[int]:
        """Return the ids of <s>, the text's pieces and </s>."""
        return [BOS, *self._pieces.encode(_prepare(text)), EOS]

    def decode(self, ids: Sequence[int]) -> str:
        return self._pieces.decode(list(ids))

    def read(self, text: str) -> list[Token]:
        """Do as `encode` does, and give each token its place in the text."""
        found = self._pieces.encode_as_offset_mapping(_prepare(text))
        return self._tokens([BOS, *found["ids"], EOS], [(0, 0), *found["offsets"], (len(text), len(text))])

    def write(self, ids: Sequence[int]) -> tuple[str, list[Token]]:
        """Do as `decode` does, and give each token its place in the text."""
        found = self._pieces.decode(list(ids), return_type="offset_mapping")
        return found["text"], self._tokens(ids, found["offsets"])

    def piece(self, token_id: int) -> str:
        return self._pieces.id_to_piece(token_id)

    def _tokens(self, ids: Sequence[int], offsets: Sequence[tuple[int, int]]) -> list[Token]:
        return [Token(i, self.piece(i), start, end) for i, (start, end) in zip(ids, offsets, strict=True)]


def _prepare(text: str) -> str:
    """Straighten the quotes, and refuse what SentencePiece cannot take: invalid Unicode, such as half an emoji."""
    try:
        text.encode()
    except UnicodeEncodeError as error:
        raise InputError(f"Character {error.start + 1} is not valid Unicode. Delete it or type it again.") from error
    return text.translate(_STRAIGHT_QUOTES)


def pad_batch(rows: Sequence[Sequence[int]]) -> Int[Tensor, "batch length"]:
    longest = max(map(len, rows))
    return torch.tensor([[*row, *[PAD] * (longest - len(row))] for row in rows], device="cpu")
