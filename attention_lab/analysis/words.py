"""Whole words from pieces, by character offsets."""

import re
import unicodedata
from bisect import bisect_right
from dataclasses import dataclass
from itertools import groupby, pairwise

import numpy as np

from attention_lab.runs.attention import Attention, Flags, Floats
from attention_lab.runs.sentence import SPACE, Piece, Sentence

PUNCTUATION = ".,;:!?…،؛؟।"
UNSPACED = (
    "\u0e00-\u109f\u1780-\u17ff"  # Thai, Lao, Tibetan, Myanmar and Khmer
    "\u3001-\u312f\u31f0-\u31ff\uff66-\uff9f"  # Chinese and Japanese punctuation, kana and Bopomofo
    "\u3400-\u9fff\uf900-\ufaff\U00020000-\U000323af"  # Chinese characters
    "\uff01-\uff0f\uff1a-\uff20\uff3b-\uff40\uff5b-\uff65"  # full-width punctuation
)
"""The ranges of the scripts that put no space between words."""

# Sentence punctuation that ends a word stands apart: heads often rest on it, which says nothing of the word.
_TRAILING = re.compile(rf"(?<=[^\s\u200b{PUNCTUATION}])[{PUNCTUATION}]+(?=[\s\u200b]|$)")
_UNSPACED_EDGE = re.compile(rf"(?<=\S)(?=[{UNSPACED}])|(?<=[{UNSPACED}])")
_CHUNK = re.compile(r"[^\s\u200b]+")


@dataclass(frozen=True)
class Group:
    """One row or column of a picture: a word, or a single piece."""

    label: str
    pieces: tuple[int, ...]
    special: bool


def pieces_of(sentence: Sentence) -> list[Group]:
    return [Group(piece.label, (index,), piece.special) for index, piece in enumerate(sentence.pieces)]


def _own_start(piece: Piece, text: str) -> int:
    """Return where a piece's own text starts. One that begins a word also spans the gap before it."""
    if piece.label == SPACE:
        return piece.end
    return max((chunk.start() for chunk in _CHUNK.finditer(text, piece.start, piece.end)), default=piece.start)


def _unspaced_ends(sentence: Sentence) -> set[int]:
    """Return where words end in a script with no spaces: after each token that completes a character."""
    text = sentence.text
    edges = {edge.start() for edge in _UNSPACED_EDGE.finditer(text)}
    within = {at for piece in sentence.pieces for at in range(piece.start + 1, piece.end)}
    return {at for at in edges - within if at < len(text) and not unicodedata.category(text[at]).startswith("M")}


def words_of(sentence: Sentence) -> list[Group]:
    """Group the pieces into words. Each piece is in exactly one, and a special token is a word by itself."""
    text = sentence.text
    # A message ends where the next special token starts, with no space before it.
    cuts = sorted({0, len(text), *(piece.start for piece in sentence.pieces if piece.special)})
    marks = {mark.start() for start, end in pairwise(cuts) for mark in _TRAILING.finditer(text, start, end)}
    spaced = marks | {chunk.end() for chunk in _CHUNK.finditer(text)}
    ends = sorted(spaced if text.isascii() else spaced | _unspaced_ends(sentence))

    def word_index(index: int) -> int:
        piece = sentence.pieces[index]
        return -1 - index if piece.special else bisect_right(ends, _own_start(piece, text))

    words = []
    for _, members in groupby(range(len(sentence)), word_index):
        indices = tuple(members)
        first, last = sentence.pieces[indices[0]], sentence.pieces[indices[-1]]
        label = text[_own_start(first, text) : last.end].replace("\u200b", "").strip()
        words.append(Group(label or first.label, indices, first.special))
    return words


def _membership(groups: list[Group], pieces: int) -> Floats:
    members = np.zeros((len(groups), pieces), dtype=np.float32)
    for row, group in zip(members, groups, strict=True):
        row[list(group.pieces)] = 1
    return members


def merge(weights: Floats, queries: list[Group], keys: list[Group]) -> Floats:
    """Return weights by word: summed over a key's pieces, and averaged over a query's (Clark et al. 2019)."""
    if all(len(group.pieces) == 1 for group in (*queries, *keys)):
        if (len(queries), len(keys)) == weights.shape[-2:]:
            return weights
        return weights[..., [group.pieces[0] for group in queries], :][..., [group.pieces[0] for group in keys]]
    rows, columns = _membership(queries, weights.shape[-2]), _membership(keys, weights.shape[-1])
    return rows / rows.sum(axis=1, keepdims=True) @ weights @ columns.T


def merge_mask(mask: Flags, queries: list[Group], keys: list[Group]) -> Flags:
    """Return the mask by word. A word may look at another if any of their pieces may."""
    return merge(mask, queries, keys) > 0  # type: ignore[arg-type]


def by_word(attention: Attention) -> tuple[Floats, list[str], list[str]]:
    """Return the weights as [layer, head, query word, key word], the query words and the key words."""
    queries, keys = words_of(attention.queries), words_of(attention.keys)
    return merge(attention.weights, queries, keys), [word.label for word in queries], [word.label for word in keys]
