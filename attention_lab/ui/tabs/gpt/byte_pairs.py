"""Byte-pair encoding, one merge at a time, by the rules of a model's own tokenizer."""

import json
import re
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, cast

from pydantic import Field
from typing_extensions import TypedDict

from attention_lab.locales import say
from attention_lab.model import InputError
from attention_lab.runners.base import BaseRunner
from attention_lab.runners.hf.gpt import Gpt
from attention_lab.runners.reading import typed_text
from attention_lab.runs.sentence import SPACE
from attention_lab.ui.scene import Scene
from attention_lab.ui.serving.host import Host

from .reading import read_scene

MOST_CHARACTERS = 200

Ranks = dict[tuple[str, str], int]


class TokensScene(Scene):
    text: str = Field(max_length=MOST_CHARACTERS)
    other: str = Field(default="", max_length=MOST_CHARACTERS)
    """A second text, such as the first in another language."""


class MergedPiece(TypedDict):
    """Some bytes of a text. They stand as one piece from `made` merges on, until `joined` merges are done."""

    label: str
    start: int
    made: int
    joined: int | None
    """None for a piece that no rule joins to another: that is a token."""
    id: int | None


class MergeRule(TypedDict):
    number: int
    """Its place in the tokenizer's list, from 1."""
    left: str
    right: str


class MergedText(TypedDict):
    characters: int
    pieces: list[MergedPiece]


class Merges(TypedDict):
    texts: list[MergedText]
    rules: list[MergeRule]
    """Those that apply to these texts, in the order in which they do."""
    all_rules: int


@dataclass
class _Piece:
    spelling: str
    """As the tokenizer writes it, with one character for each byte."""
    content: bytes
    shown: MergedPiece


def byte_pairs(host: Host, scene: TokensScene) -> Merges:
    tokenizer = read_scene(host, scene, 4 * MOST_CHARACTERS)[0].reader.tokenizer.backend_tokenizer
    ranks = host.measured(_ranks, scene.model)
    texts = [scene.text, *([scene.other] if scene.other.strip() else [])]
    for text in texts:
        typed_text(text, MOST_CHARACTERS, "source")
    split = [_words_in_bytes(tokenizer, text) for text in texts]
    history = [[piece.shown for word in words for piece in word] for words in split]
    rules: list[MergeRule] = []
    while pair := _first_rule(split, ranks):
        left, right = pair
        number = ranks[left.spelling, right.spelling] + 1
        rules.append({"number": number, "left": _label(left.content), "right": _label(right.content)})
        for words, pieces in zip(split, history, strict=True):
            pieces += [made for word in words for made in _join(word, left.spelling, right.spelling, len(rules))]
    for text, words in zip(texts, split, strict=True):
        _number_tokens(tokenizer, text, [piece for word in words for piece in word])
    return {
        "texts": [
            {"characters": len(text), "pieces": sorted(pieces, key=lambda piece: piece["start"])}
            for text, pieces in zip(texts, history, strict=True)
        ],
        "rules": rules,
        "all_rules": len(ranks),
    }


def _ranks(model: BaseRunner) -> Ranks:
    """Return each pair's place in the tokenizer's list of merges."""
    tokenizer = cast(Gpt, model).reader.tokenizer.backend_tokenizer
    description = json.loads(tokenizer.to_str())["model"]
    if description["type"] != "BPE" or tokenizer.pre_tokenizer is None:
        raise InputError(say("tokens.no_merges"))
    return {(left, right): rank for rank, (left, right) in enumerate(description["merges"])}


def _words_in_bytes(tokenizer: Any, text: str) -> list[list[_Piece]]:
    """Cut a text where its tokenizer does, since no merge crosses such a cut, and then into single bytes."""
    content, words = text.encode(), [word for word, _ in tokenizer.pre_tokenizer.pre_tokenize_str(text)]
    if sum(map(len, words)) != len(content):
        raise InputError(say("tokens.no_merges"))
    places = iter(range(len(content)))
    return [
        [_piece(each, content[at : at + 1], at, 0) for each, at in zip(word, places, strict=False)] for word in words
    ]


def _piece(spelling: str, content: bytes, start: int, made: int) -> _Piece:
    return _Piece(
        spelling, content, {"label": _label(content), "start": start, "made": made, "joined": None, "id": None}
    )


def _label(content: bytes) -> str:
    """Return the bytes as text. One that is only part of a character is written in hexadecimal, as ‹D0›."""
    text = content.decode(errors="surrogateescape").replace(" ", SPACE).replace("\n", "↵")
    return re.sub("[\udc80-\udcff]", lambda byte: f"‹{ord(byte[0]) - 0xDC00:02X}›", text)


def _first_rule(texts: list[list[list[_Piece]]], ranks: Ranks) -> tuple[_Piece, _Piece] | None:
    """Return the two neighbours that come first in the list of merges, if the list has any."""
    neighbours = {(a.spelling, b.spelling): (a, b) for words in texts for word in words for a, b in pairwise(word)}
    known = neighbours.keys() & ranks.keys()
    return neighbours[min(known, key=ranks.__getitem__)] if known else None


def _join(word: list[_Piece], left: str, right: str, step: int) -> list[MergedPiece]:
    """Join that pair wherever it stands in the word, from left to right, and return the new pieces."""
    made, at = [], 0
    while at < len(word) - 1:
        first, second = word[at : at + 2]
        if (first.spelling, second.spelling) == (left, right):
            first.shown["joined"] = second.shown["joined"] = step
            word[at : at + 2] = [_piece(left + right, first.content + second.content, first.shown["start"], step)]
            made.append(word[at].shown)
        at += 1
    return made


def _number_tokens(tokenizer: Any, text: str, pieces: list[_Piece]) -> None:
    """Give each token its id. A text that the tokenizer itself cuts in another way is refused, not drawn wrong."""
    real = tokenizer.encode(text, add_special_tokens=False)
    if real.tokens != [piece.spelling for piece in pieces]:
        raise InputError(say("tokens.not_by_merges"))
    for piece, number in zip(pieces, real.ids, strict=True):
        piece.shown["id"] = number
